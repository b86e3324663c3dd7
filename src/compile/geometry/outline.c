#include "compile/geometry/outline.h"

#include "bvh/bounds.h"

enum { BLOCK_LENGTH = 256, BLOCKS_FOR_TASK = 64, MOST_INSTANCED_POINTS = 20000000 };

// Rounding cannot take a bound below what it bounds by more than this share of their sizes.
#define SLACK 1e-12

static size_t block_count(size_t points) {
    return (points + BLOCK_LENGTH - 1) / BLOCK_LENGTH;
}

static size_t vertices_before_planes(const World *world) {
    return (size_t)world->vertices_of.items[0].first + world->vertices_of.items[0].count;
}

// The points that count.

typedef LIST(PointRun) PointRuns;

static PointRun run_of_part(const Numbering *numbering, const World *world, size_t number) {
    const Mesh *mesh = numbering->pieces[number]->mesh;
    const Part *part = &world->parts.items[number];
    uint32_t first = mesh ? numbering->sources.items[number].first_vertex
                          : part->first_primitive - (uint32_t)world->geometry.triangles.count;
    return (PointRun){first, first + (mesh ? mesh->vertex_count : part->primitive_count), !mesh};
}

// For the parts from `first` to `end`. Neighbours join into long runs.
static bool add_runs(const Numbering *numbering, const World *world, size_t first, size_t end,
                     PointRuns *runs) {
    size_t latest[2] = {SIZE_MAX, SIZE_MAX}; // Of vertices, and of spheres.
    for (size_t i = first; i < end; i++) {
        if (numbering->pieces[i]->is_unseen)
            continue;
        PointRun run = run_of_part(numbering, world, i);
        size_t *last = &latest[run.are_spheres];
        if (*last < runs->count && runs->items[*last].end == run.first)
            runs->items[*last].end = run.end;
        else if (list_push(runs, run))
            *last = runs->count - 1;
        else
            return false;
    }
    return true;
}

// With room for the rounding of points to floats.
static Box recentred(Box box, Vec3 origin) {
    box = (Box){vec3_sub(box.low, origin), vec3_sub(box.high, origin)};
    double farthest = fmax(vec3_length(box.low), vec3_length(box.high));
    return isfinite(farthest) ? box_padded(box, 4 * FLT_EPSILON * farthest) : box;
}

bool outline_choose(const Layout *layout, const Numbering *numbering, const Box *visible,
                    const Vec3 *origins, World *world) {
    Framed *framed = &world->framed;
    PointRuns runs = {0};
    bool ok = buffer_allocate(&framed->prototypes, layout->prototypes.count) &&
              buffer_allocate(&framed->instances, layout->instances.count) &&
              list_reserve(&runs, 1);
    for (size_t i = 0; ok && i < layout->instances.count; i++)
        framed->instances.items[i] = !layout->instances.items[i].is_unseen;
    for (size_t p = layout->prototypes.count, part = 0; ok && p-- > 0;) {
        size_t first_run = runs.count, end = part + layout->prototypes.items[p].count;
        ok = add_runs(numbering, world, part, end, &runs);
        framed->prototypes.items[p] =
            (FramedPoints){recentred(visible[p], origins[p]), (uint32_t)first_run,
                           (uint32_t)(runs.count - first_run)};
        part = end;
    }
    ok = ok && buffer_adopt_list(&framed->runs, &runs);
    list_free(&runs);
    return ok;
}

// The boxes. They hold every point, whether it counts or not. One that is empty must be measured
// again.

bool outline_begin(World *world) {
    size_t vertices = vertices_before_planes(world), spheres = world->geometry.spheres.count;
    if (!buffer_resize(&world->vertex_boxes, block_count(vertices)) ||
        !buffer_edit(&world->vertex_boxes) ||
        !buffer_resize(&world->sphere_boxes, block_count(spheres)) ||
        !buffer_edit(&world->sphere_boxes))
        return false;
    // The last blocks may have lost points.
    outline_mark(world, false, vertices - (vertices > 0), vertices);
    outline_mark(world, true, spheres - (spheres > 0), spheres);
    return true;
}

void outline_mark(World *world, bool are_spheres, size_t first, size_t end) {
    Box *boxes = are_spheres ? world->sphere_boxes.items : world->vertex_boxes.items;
    for (size_t block = first / BLOCK_LENGTH; first < end && block < block_count(end); block++)
        boxes[block] = box_empty();
}

static size_t block_end(size_t block, size_t end) {
    return (block + 1) * BLOCK_LENGTH < end ? (block + 1) * BLOCK_LENGTH : end;
}

static Box measure_vertices(const World *world, size_t block) {
    const Vertex *vertices = world->geometry.vertices.items;
    Bounds bounds = bounds_empty();
    for (size_t i = block * BLOCK_LENGTH; i < block_end(block, vertices_before_planes(world)); i++)
        bounds = bounds_grow(bounds, load4(vertices[i].position));
    return (Box){vec3(bounds.low[0], bounds.low[1], bounds.low[2]),
                 vec3(bounds.high[0], bounds.high[1], bounds.high[2])};
}

static Box measure_spheres(const World *world, size_t block) {
    Box box = box_empty();
    for (size_t i = block * BLOCK_LENGTH; i < block_end(block, world->geometry.spheres.count);
         i++) {
        const Sphere *sphere = &world->geometry.spheres.items[i];
        Vec3 center = vec3_load(sphere->center);
        double radius = sphere->radius + SLACK * (sphere->radius + vec3_length(center));
        Vec3 reach = vec3(radius, radius, radius);
        box = box_union(box, (Box){vec3_sub(center, reach), vec3_add(center, reach)});
    }
    return box;
}

static void measure_blocks(void *context, size_t task, int worker) {
    (void)worker;
    World *world = context;
    for (size_t block = task * BLOCKS_FOR_TASK; block < (task + 1) * BLOCKS_FOR_TASK; block++) {
        if (block < world->vertex_boxes.count && box_is_empty(world->vertex_boxes.items[block]))
            world->vertex_boxes.items[block] = measure_vertices(world, block);
        if (block < world->sphere_boxes.count && box_is_empty(world->sphere_boxes.items[block]))
            world->sphere_boxes.items[block] = measure_spheres(world, block);
    }
}

void outline_finish(World *world, Pool *pool) {
    size_t vertex_blocks = world->vertex_boxes.count, sphere_blocks = world->sphere_boxes.count;
    size_t blocks = vertex_blocks > sphere_blocks ? vertex_blocks : sphere_blocks;
    pool_for(pool, (blocks + BLOCKS_FOR_TASK - 1) / BLOCKS_FOR_TASK, measure_blocks, world);
}

// The reach of one prototype.

// A run of vertices, or of spheres.
typedef struct {
    const Geometry *geometry;
    const Box *boxes;
    bool are_spheres;
    size_t first, end;
    const Box *counted; // The points outside it are passed over.
} Points;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double reach_of_box(const Box *box, Vec3 direction) {
    return vec3_dot(direction, vec3(direction.x > 0 ? box->high.x : box->low.x,
                                    direction.y > 0 ? box->high.y : box->low.y,
                                    direction.z > 0 ? box->high.z : box->low.z));
}

static double reach_of_block(const Points *points, size_t block, Vec3 direction) {
    double reach = -INFINITY, length = vec3_length(direction);
    size_t first = block * BLOCK_LENGTH > points->first ? block * BLOCK_LENGTH : points->first;
    for (size_t i = first; i < block_end(block, points->end); i++) {
        const Sphere *sphere = points->are_spheres ? &points->geometry->spheres.items[i] : NULL;
        Vec3 point =
            vec3_load(sphere ? sphere->center : points->geometry->vertices.items[i].position);
        double own = vec3_dot(direction, point) + (sphere ? sphere->radius * length : 0);
        if (own > reach && box_contains(*points->counted, (Box){point, point}))
            reach = own;
    }
    return reach;
}

// The most promising block goes first, and then rules out most of the others.
static double reach_of_points(const Points *points, Vec3 direction) {
    size_t first = points->first / BLOCK_LENGTH, end = block_count(points->end), best = first;
    double promise = -INFINITY;
    for (size_t block = first; block < end; block++) {
        double bound = reach_of_box(&points->boxes[block], direction);
        best = bound > promise ? block : best;
        promise = larger(bound, promise);
    }
    double reach = reach_of_block(points, best, direction);
    for (size_t block = first; block < end; block++)
        if (block != best && reach_of_box(&points->boxes[block], direction) > reach)
            reach = larger(reach_of_block(points, block, direction), reach);
    return reach;
}

static double reach_of_prototype(const World *world, uint32_t number, Vec3 direction) {
    const FramedPoints *framed = &world->framed.prototypes.items[number];
    double reach = -INFINITY;
    for (uint32_t i = 0; i < framed->run_count; i++) {
        PointRun run = world->framed.runs.items[framed->first_run + i];
        const Box *boxes = run.are_spheres ? world->sphere_boxes.items : world->vertex_boxes.items;
        Points points = {&world->geometry, boxes,   run.are_spheres,
                         run.first,        run.end, &framed->box};
        reach = larger(reach_of_points(&points, direction), reach);
    }
    return fmin(reach, reach_of_box(&framed->box, direction)); // A splat of haze may stick out.
}

// The reach of instances.

static const Vec3 box_directions[6] = {{{1, 0, 0}},  {{0, 1, 0}},  {{0, 0, 1}},
                                       {{-1, 0, 0}}, {{0, -1, 0}}, {{0, 0, -1}}};

static Box box_of_reach(const double reach[6]) {
    return (Box){vec3(-reach[3], -reach[4], -reach[5]), vec3(reach[0], reach[1], reach[2])};
}

typedef struct {
    const World *world;
    const Box *boxes; // For each prototype. NULL when memory is out.
    bool is_exact;
} Instances;

static bool are_few_enough(const World *world) {
    const Geometry *geometry = &world->geometry;
    double points = 0;
    for (uint32_t i = 0; i < geometry->instances.count; i++) {
        const Instance *instance = &geometry->instances.items[i];
        points += (double)instance->key_count *
                  (world->vertices_of.items[instance->prototype].count +
                   geometry->prototypes.items[instance->prototype].sphere_count);
    }
    return points <= MOST_INSTANCED_POINTS;
}

static Box *prototype_boxes(const World *world) {
    Box *boxes = calloc(world->geometry.prototypes.count, sizeof(Box));
    for (uint32_t p = 1; boxes && p < world->geometry.prototypes.count; p++) {
        double reach[6];
        for (int i = 0; i < 6; i++)
            reach[i] = reach_of_prototype(world, p, box_directions[i]);
        boxes[p] = box_of_reach(reach);
    }
    return boxes;
}

// The greater of `reach` and the instance's own. With `by_box`, its prototype's box stands for it.
static double reach_with_instance(const Instances *instances, size_t number, Vec3 direction,
                                  bool by_box, double reach) {
    const Geometry *geometry = &instances->world->geometry;
    const Instance *instance = &geometry->instances.items[number];
    if (!instances->world->framed.instances.items[number])
        return reach;
    for (uint32_t k = 0; k < instance->key_count; k++) {
        // Carry the direction into the prototype, which is cheaper than moving its points.
        const float(*key)[4] = geometry->keys.items[instance->first_key + k].m;
        double along[4];
        for (int column = 0; column < 4; column++)
            along[column] =
                vec3_dot(direction, vec3(key[0][column], key[1][column], key[2][column]));
        Vec3 inside = vec3(along[0], along[1], along[2]);
        double bound = instances->boxes
                           ? reach_of_box(&instances->boxes[instance->prototype], inside)
                           : INFINITY;
        if (by_box)
            reach = larger(bound + along[3], reach);
        else if (bound + along[3] + SLACK * (fabs(bound) + fabs(along[3])) > reach)
            reach =
                larger(reach_of_prototype(instances->world, instance->prototype, inside) + along[3],
                       reach);
    }
    return reach;
}

static double reach_with_instances(const Instances *instances, Vec3 direction, double reach) {
    size_t count = instances->world->geometry.instances.count, best = 0;
    double promise = reach;
    for (size_t i = 0; i < count; i++) {
        double bound = reach_with_instance(instances, i, direction, true, promise);
        best = bound > promise ? i : best;
        promise = bound;
    }
    if (!instances->is_exact || count == 0)
        return promise;
    reach = reach_with_instance(instances, best, direction, false, reach);
    for (size_t i = 0; i < count; i++)
        reach = reach_with_instance(instances, i, direction, false, reach);
    return reach;
}

void outline_reach(const World *world, const Vec3 *directions, int count, double *reach) {
    Box *boxes = prototype_boxes(world);
    Instances instances = {world, boxes, !boxes || are_few_enough(world)};
    Box reserved = {vec3_sub(world->reserved.low, world->origin),
                    vec3_sub(world->reserved.high, world->origin)};
    for (int i = 0; i < count; i++) {
        reach[i] = reach_with_instances(&instances, directions[i],
                                        reach_of_prototype(world, 0, directions[i]));
        if (!box_is_empty(world->reserved))
            reach[i] = larger(reach[i], reach_of_box(&reserved, directions[i]));
    }
    free(boxes);
}

Box outline_bounds(const World *world) {
    double reach[6];
    outline_reach(world, box_directions, 6, reach);
    return box_of_reach(reach);
}
