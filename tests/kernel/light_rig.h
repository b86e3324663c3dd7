// A few lights, built by hand, and ways to measure what they give to one receiver.
#pragma once

#include "compile/light/lights.h"
#include "kernel/chi_square.h"
#include "kernel/light/lights.h"

enum { RIG_ROOM = 5000 };

static const Vec3 origin = {{0, 0, 0}}, up = {{0, 1, 0}};

typedef struct {
    Report report;
    LightSources sources;
    Geometry geometry;
    Vertex vertices[3 * RIG_ROOM];
    Triangle triangles[RIG_ROOM];
    Sphere spheres[RIG_ROOM];
    Emitter emitters[RIG_ROOM];
    PlacedLight placed[RIG_ROOM];
    Curves curves;
    Cache cache;
    Lights lights;
    Receiver receiver;
} Rig;

// Set-up and tear-down for cmocka.
static inline int rig_create(void **state) {
    Rig *rig = *state = aligned_alloc(_Alignof(Rig), sizeof *rig);
    if (!rig)
        return -1;
    memset(rig, 0, sizeof *rig);
    report_init(&rig->report);
    rig->geometry = (Geometry){
        {rig->vertices, 3 * RIG_ROOM}, {rig->triangles, RIG_ROOM}, {rig->spheres, RIG_ROOM}};
    rig->sources = (LightSources){scene_create(&rig->report),
                                  &rig->geometry,
                                  &rig->curves,
                                  rig->emitters,
                                  .placed = rig->placed,
                                  .cache = &rig->cache,
                                  .stage = transform_identity()};
    return 0;
}

static inline int rig_destroy(void **state) {
    Rig *rig = *state;
    lights_free(&rig->lights);
    cache_free(&rig->cache);
    scene_destroy(rig->sources.scene);
    report_free(&rig->report);
    free(rig);
    return 0;
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_create, rig_destroy)

static inline void rig_clear(Rig *rig) {
    rig->sources.emitter_count = rig->sources.placed_count = 0;
    rig->sources.environment = NULL;
}

static inline Emitter *rig_triangle(Rig *rig, Vec3 a, Vec3 b, Vec3 c, Sides sides, float radiance) {
    uint32_t i = (uint32_t)rig->sources.emitter_count++;
    vec3_store(rig->vertices[3 * i].position, a);
    vec3_store(rig->vertices[3 * i + 1].position, b);
    vec3_store(rig->vertices[3 * i + 2].position, c);
    rig->triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    rig->emitters[i] = (Emitter){i, sides, false, {radiance, radiance, radiance}};
    return &rig->emitters[i];
}

static inline void rig_sphere(Rig *rig, Vec3 center, double radius, float radiance) {
    uint32_t i = (uint32_t)rig->sources.emitter_count++;
    vec3_store(rig->spheres[i].center, center);
    rig->spheres[i].radius = (float)radius;
    rig->emitters[i] = (Emitter){RIG_ROOM + i, SIDES_BOTH, false, {radiance, radiance, radiance}};
}

static inline Object *rig_light(Rig *rig, const char *type, Vec3 from) {
    Object *light = object_create(rig->sources.scene, KIND_LIGHT, type);
    object_set_vec3(light, "from", from);
    rig->placed[rig->sources.placed_count++] = (PlacedLight){light, transform_identity()};
    return light;
}

static inline Object *rig_environment(Rig *rig, const char *type) {
    Object *environment = object_create(rig->sources.scene, KIND_ENVIRONMENT, type);
    rig->sources.environment = environment;
    return environment;
}

static inline bool rig_try_build(Rig *rig) {
    lights_free(&rig->lights);
    cache_free(&rig->cache);
    return lights_build(&rig->sources, NULL, &rig->lights) && report_ok(&rig->report);
}

static inline void rig_build(Rig *rig) {
    if (!rig_try_build(rig))
        fail_msg("%s", rig->report.message);
}

static inline V3 lanes_of(Vec3 a) {
    return v3((float)a.x, (float)a.y, (float)a.z);
}

static inline Vec3 first_lane(V3 a) {
    return vec3(a.x[0], a.y[0], a.z[0]);
}

static inline void rig_stand(Rig *rig, Vec3 point, Vec3 normal) {
    rig->receiver = (Receiver){lanes_of(point), lanes_of(vec3_normalize(normal))};
}

static inline Vec3 rig_seen(const Rig *rig, uint32_t which, Vec3 direction) {
    V3 unit = lanes_of(vec3_normalize(direction));
    return first_lane(distant_radiance(&rig->lights, which, unit).rgb);
}

static inline LightSample rig_draw(const Rig *rig, Random *random) {
    vfloat u_choice = uniform_lanes(random), u_x = uniform_lanes(random);
    V2 u = {u_x, uniform_lanes(random)};
    return lights_sample(&rig->lights, &rig->receiver, u_choice, u, ALL_LANES);
}

// From light samples alone, on a lattice (Roberts 2018). Without a normal, it is the integral of
// radiance over all directions.
static inline Vec3 rig_irradiance(const Rig *rig) {
    enum { COUNT = 1 << 16 };
    const Receiver *receiver = &rig->receiver;
    Vec3 sum = vec3(0, 0, 0);
    for (int first = 0; first < COUNT; first += LANES) {
        vuint i = (vuint)(first + lane_numbers());
        V2 u = {(to_float((vint)(i * 0xc13fa9a9u >> 9)) + 0.5f) * 0x1p-23f,
                (to_float((vint)(i * 0x91e10da5u >> 9)) + 0.5f) * 0x1p-23f};
        LightSample sample =
            lights_sample(&rig->lights, receiver, (to_float((vint)i) + 0.5f) / COUNT, u, ALL_LANES);
        vfloat cosine =
            vselect(is_two_sided(receiver), 1, vmax(dot(sample.direction, receiver->normal), 0));
        Spectrum light =
            spectrum_scale(unbounded_spectrum(NULL, sample.radiance), cosine / sample.pdf);
        FOR_CHANNELS (c)
            sum.axis[c] += lane_sum(only_where(sample.pdf > 0, light.c[c])) / COUNT;
    }
    return sum;
}

// How far a ray from the receiver goes to an emitter, or a negative number or NaN for a miss.
static inline vfloat rig_distance_to(const Rig *rig, size_t emitter, V3 direction) {
    if (rig->emitters[emitter].primitive >= RIG_ROOM) {
        V3 offset = sub(v3_splat(rig->spheres[emitter].center), rig->receiver.point);
        V3 aside = cross(offset, direction);
        return dot(offset, direction) -
               vsqrt(square(splat(rig->spheres[emitter].radius)) - dot(aside, aside));
    }
    V3 to[3];
    for (int i = 0; i < 3; i++)
        to[i] = sub(v3_splat(rig->vertices[3 * emitter + i].position), rig->receiver.point);
    V3 normal = cross(sub(to[1], to[0]), sub(to[2], to[0]));
    vmask inside = ALL_LANES;
    for (int i = 0; i < 3; i++)
        inside &= dot(cross(to[i], to[(i + 1) % 3]), direction) / dot(normal, direction) >= 0;
    return vselect(inside, dot(to[0], normal) / dot(direction, normal), -1);
}

// The sum over every light that lies in a direction.
static inline vfloat rig_density(const void *context, V3 direction) {
    const Rig *rig = context;
    vfloat sum = {0};
    for (size_t i = 0; i < rig->sources.emitter_count; i++) {
        vfloat distance = rig_distance_to(rig, i, direction);
        if (any(distance > 0))
            sum += emitter_pdf(&rig->lights, &rig->receiver, splat_int((int32_t)i),
                               add_scaled(rig->receiver.point, direction, distance), distance > 0);
    }
    for (uint32_t i = 0; i < rig->lights.distant_count; i++)
        sum += distant_evaluate(&rig->lights, i, &rig->receiver, direction).pdf;
    return sum;
}

static inline vmask rig_direction(const void *context, vfloat u_choice, V2 u, V3 *direction) {
    const Rig *rig = context;
    LightSample sample = lights_sample(&rig->lights, &rig->receiver, u_choice, u, ALL_LANES);
    *direction = sample.direction;
    return (sample.pdf > 0) & ~sample.is_delta;
}

// Over the cap of that depth around the axis, or with a depth of 0 over all directions.
static inline void assert_samples_follow_density(const Rig *rig, Vec3 axis, double depth) {
    DirectionSampler sampler = {rig, rig_direction, rig_density, .height = (float)depth};
    vec3_store(sampler.axis, vec3_normalize(axis));
    double p_value = chi_square_p_value(&sampler, 1);
    if (!(p_value > SIGNIFICANCE))
        fail_msg("the p-value is %g", p_value);
}
