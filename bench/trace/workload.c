// Records the rays of a path tracer in a scene where every surface is diffuse.
#include "bench.h"

enum {
    WIDTH = 1280,
    HEIGHT = 720,
    TILE = 16,
    SAMPLES = 16,
    TILE_STEP = 23,       // One tile in this many is rendered.
    SLOW_TILE_STEP = 193, // The same in a slow scene, which also gets only one batch of each.
    BOUNCES = 4,
};

#define HALF_HEIGHT 0.45 // Of the picture, at a distance of 1.
// Rays leave a surface from this far off it, as a share of their coordinates: enough for both
// tracers to agree that it is behind them.
#define OFFSET 2e-5
// How far a test in floats may move a ray against an edge, as a share of their coordinates.
#define ROUNDING 0x1p-21

typedef struct {
    const Stage *stage;
    const Contender *contender;
    void *self;
    Random random;
    Workload workload;
} Recorder;

static Ray make_ray(Vec3 origin, Vec3 direction, float t_max) {
    Ray ray = {.t_max = t_max};
    vec3_store(ray.origin, origin);
    vec3_store(ray.direction, direction);
    return ray;
}

// Samples are numbered through a tile's pixels, those of one pixel together.
static Ray camera_ray(Recorder *recorder, int tile, int sample) {
    int pixel = sample / SAMPLES;
    int column = tile % (WIDTH / TILE) * TILE + pixel % TILE;
    int row = tile / (WIDTH / TILE) * TILE + pixel / TILE;
    double x = (2.0 * column + 2 * random_float(&recorder->random) - WIDTH) * HALF_HEIGHT / HEIGHT;
    double y = (HEIGHT - 2.0 * row - 2 * random_float(&recorder->random)) * HALF_HEIGHT / HEIGHT;
    Vec3 ahead = vec3_normalize(vec3_sub(recorder->stage->target, recorder->stage->eye));
    Vec3 right = vec3_normalize(vec3_cross(ahead, vec3(0, 1, 0))), up = vec3_cross(right, ahead);
    Vec3 direction = vec3_add(ahead, vec3_add(vec3_scale(right, x), vec3_scale(up, y)));
    return make_ray(recorder->stage->eye, vec3_normalize(direction), INFINITY);
}

typedef struct {
    Vec3 point, normal;
} Surface;

static Transform pose_of(const Shapes *shapes, const Hit *hit) {
    Transform pose = transform_identity();
    if (hit->instance != NO_INSTANCE)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                pose.m[row][column] =
                    shapes->keys.items[shapes->instances.items[hit->instance].first_key]
                        .m[row][column];
    return pose;
}

static void find_corners(const Shapes *shapes, const Hit *hit, Vec3 corners[3]) {
    Transform pose = pose_of(shapes, hit);
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = shapes->triangles.items[hit->primitive].vertex[k];
        corners[k] = transform_point(&pose, vec3_load(shapes->vertices.items[vertex].position));
    }
}

bool grazes_edge(const Shapes *shapes, const Ray *ray, const Hit *hit) {
    if (hit->primitive >= shapes->triangles.count)
        return false;
    Vec3 corners[3], origin = vec3_load(ray->origin);
    find_corners(shapes, hit, corners);
    for (int k = 0; k < 3; k++) {
        Vec3 edge = vec3_sub(corners[(k + 1) % 3], corners[k]);
        Vec3 across = vec3_normalize(vec3_cross(edge, vec3_load(ray->direction)));
        double gap = fabs(vec3_dot(across, vec3_sub(corners[k], origin)));
        if (gap < ROUNDING * (vec3_length(origin) + vec3_length(corners[k])))
            return true;
    }
    return false;
}

static Surface surface_at(const Shapes *shapes, const Ray *ray, const Hit *hit) {
    Transform pose = pose_of(shapes, hit);
    Vec3 direction = vec3_load(ray->direction), normal;
    Vec3 point = vec3_add(vec3_load(ray->origin), vec3_scale(direction, hit->t));
    if (hit->primitive < shapes->triangles.count) {
        Vec3 corners[3];
        find_corners(shapes, hit, corners);
        normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    } else {
        const Sphere *sphere = &shapes->spheres.items[hit->primitive - shapes->triangles.count];
        normal = vec3_sub(point, transform_point(&pose, vec3_load(sphere->center)));
    }
    normal = vec3_scale(vec3_normalize(normal), vec3_dot(normal, direction) < 0 ? 1 : -1);
    return (Surface){vec3_add(point, vec3_scale(normal, OFFSET * (vec3_length(point) + hit->t))),
                     normal};
}

static void record_call(Recorder *recorder, RayKind kind, const Ray *rays, uint32_t count) {
    Workload *workload = &recorder->workload;
    if (count > 0)
        must_push(&workload->calls, (Call){kind, workload->rays.count, count});
    for (uint32_t i = 0; i < count; i++)
        must_push(&workload->rays, rays[i]);
}

// Traces the rays, and puts in their place the next ones of the paths that go on.
static uint32_t record_bounce(Recorder *recorder, RayKind kind, Ray *rays, uint32_t count) {
    const Stage *stage = recorder->stage;
    Hit hits[BATCH_RAYS];
    Ray shadows[BATCH_RAYS];
    record_call(recorder, kind, rays, count);
    recorder->contender->trace(recorder->self, kind, rays, count, hits);
    uint32_t next_count = 0, shadow_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (hits[i].primitive == NO_PRIMITIVE)
            continue;
        Surface surface = surface_at(&stage->shapes, &rays[i], &hits[i]);
        Vec3 lamp = vec3_add(stage->lamp, random_in_cube(&recorder->random, stage->lamp_reach));
        Vec3 to_lamp = vec3_sub(lamp, surface.point);
        if (vec3_dot(to_lamp, surface.normal) > 0)
            shadows[shadow_count++] =
                make_ray(surface.point, vec3_normalize(to_lamp), (float)vec3_length(to_lamp));
        Vec3 onward = vec3_add(surface.normal, random_direction(&recorder->random));
        rays[next_count++] = make_ray(surface.point, vec3_normalize(onward), INFINITY);
    }
    record_call(recorder, RAYS_SHADOW, shadows, shadow_count);
    return next_count;
}

Workload record_workload(const Stage *stage, const Contender *contender, void *self) {
    Recorder recorder = {stage, contender, self};
    int step = stage->is_slow ? SLOW_TILE_STEP : TILE_STEP;
    int samples = stage->is_slow ? BATCH_RAYS : TILE * TILE * SAMPLES;
    for (int tile = 0; tile < (WIDTH / TILE) * (HEIGHT / TILE); tile += step) {
        for (int first = 0; first < samples; first += BATCH_RAYS) {
            Ray rays[BATCH_RAYS];
            uint32_t count = BATCH_RAYS;
            for (int i = 0; i < BATCH_RAYS; i++)
                rays[i] = camera_ray(&recorder, tile, first + i);
            for (int bounce = 0; bounce <= BOUNCES; bounce++)
                count = record_bounce(&recorder, bounce ? RAYS_BOUNCE : RAYS_CAMERA, rays, count);
        }
    }
    return recorder.workload;
}

void workload_free(Workload *workload) {
    list_free(&workload->rays);
    list_free(&workload->calls);
}
