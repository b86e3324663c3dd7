#include "compile/geometry/flatten.h"

#include "base/limits.h"
#include "base/system.h"
#include "compile/geometry/affine.h"
#include "compile/geometry/census.h"
#include "compile/geometry/outline.h"
#include "compile/geometry/piece.h"

// Squares of coordinates, and of areas after scaling, must fit in a float.
#define FARTHEST_COORDINATE 1e15

typedef struct {
    Layout *layout;
    World *world;
    Report *report;
    Vec3 *origins;             // For each prototype.
    Destination *destinations; // For each part. The planes come last.
    size_t first_part;         // Of those being written.
} Flattening;

typedef struct {
    size_t vertices, triangles, spheres, extras, tangents, parts;
} Totals;

#define ALLOCATE(f, buffer, count)                                                                 \
    (buffer_allocate(&(buffer), count) || report_no_memory((f)->report))

// Origins.

static Vec3 nearest_to_zero(Box box) {
    return vec3(clamp(0, box.low.x, box.high.x), clamp(0, box.low.y, box.high.y),
                clamp(0, box.low.z, box.high.z));
}

static bool check_reach(Flattening *f, Box box, Location where) {
    for (int i = 0; i < 3; i++)
        if (!(box.low.axis[i] > -FARTHEST_COORDINATE && box.high.axis[i] < FARTHEST_COORDINATE))
            return report_error(f->report, where, "a shape reaches beyond %g from the origin",
                                FARTHEST_COORDINATE);
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Each thing in the world votes for its point nearest to zero, and the median wins. A scene around
// zero stays there, and neither a huge floor nor a distant lamp drags the origin away.
typedef struct {
    double votes[3][255];
    size_t count, seen, every;
} Election;

static void vote(Election *election, Box box) {
    if (election->seen++ % election->every != 0)
        return;
    for (int i = 0; i < 3; i++)
        election->votes[i][election->count] = nearest_to_zero(box).axis[i];
    election->count++;
}

// What stands for the scene where it has only planes, or nothing at all.
static Box stand_in_bounds(const Layout *layout) {
    const Piece *plane = layout->planes.count > 0 ? layout->planes.items : NULL;
    Vec3 center = plane && plane->shape ? object_vec3(plane->shape, "center") : vec3(0, 0, 0);
    Box box = {vec3_sub(center, vec3(0.5, 0.5, 0.5)), vec3_add(center, vec3(0.5, 0.5, 0.5))};
    return plane && plane->shape ? transform_box(plane->transform, box) : box;
}

static bool choose_origins(Flattening *f) {
    const Layout *layout = f->layout;
    Box *boxes = ARENA_NEW(&f->layout->arena, Box, layout->prototypes.count);
    if (!boxes)
        return report_no_memory(f->report);
    size_t voters = layout->prototypes.items[0].count + layout->instances.count;
    Election election = {.every = voters / COUNT_OF(election.votes[0]) + 1};

    for (size_t p = 0; p < layout->prototypes.count; p++) {
        const PieceList *pieces = &layout->prototypes.items[p];
        boxes[p] = box_empty();
        for (size_t i = 0; i < pieces->count; i++) {
            Box box = piece_bounds(&pieces->items[i]);
            if (!check_reach(f, box, pieces->items[i].shape->location))
                return false;
            boxes[p] = box_union(boxes[p], box);
            if (p == 0)
                vote(&election, box);
        }
        if (p > 0 && pieces->count > 0)
            f->origins[p] = nearest_to_zero(boxes[p]);
    }
    for (size_t i = 0; i < layout->instances.count; i++) {
        const LaidInstance *instance = &layout->instances.items[i];
        Box carried = transform_box(instance->carried, boxes[instance->prototype]);
        Box box = transform_box(instance->start, carried);
        Location where = layout->prototypes.items[instance->prototype].items[0].shape->location;
        if (!check_reach(f, box, where) ||
            !check_reach(f, transform_box(instance->end, carried), where))
            return false;
        vote(&election, box);
    }
    if (voters == 0)
        vote(&election, stand_in_bounds(layout));
    for (int i = 0; i < 3; i++) {
        qsort(election.votes[i], election.count, sizeof(double), compare_numbers);
        f->origins[0].axis[i] = election.votes[i][election.count / 2];
    }
    f->world->origin = f->origins[0];
    return true;
}

// Parts.

// Gives the piece its share of each array. Spheres are numbered from 0 for now.
static void add_part(Flattening *f, const Piece *piece, size_t prototype, Totals *totals) {
    const Mesh *mesh = piece->mesh;
    size_t *primitives = mesh ? &totals->triangles : &totals->spheres;
    size_t count = mesh ? mesh->triangle_count : shape_sphere_count(piece->shape);
    int32_t flags = f->layout->materials->records.items[piece->material].flags;
    Part part = {.material = piece->material,
                 .object = piece->object,
                 .first_primitive = (uint32_t)*primitives,
                 .primitive_count = (uint32_t)count};
    if (piece_has_extras(piece)) {
        part.flags |= PART_HAS_EXTRAS;
        part.extra_offset = (uint32_t)(totals->extras - (mesh ? totals->vertices : *primitives));
        totals->extras += mesh ? mesh->vertex_count : count;
    }
    if (mesh && (flags & USES_TANGENT) && (mesh->tangents || mesh->uvs || mesh->uvs2)) {
        part.flags |= PART_HAS_TANGENTS | (flags & TANGENT_FROM_UV2 ? 256 : 0);
        part.tangent_offset = (uint32_t)(totals->tangents - *primitives);
        totals->tangents += count;
    }
    if (prototype == 0 && (flags & EMITS) && !(flags & IS_UNLIT))
        part.flags |= PART_IS_SAMPLED;
    f->destinations[totals->parts] =
        (Destination){piece, &f->origins[prototype], (uint32_t)totals->vertices};
    f->world->geometry.part_is_filtered.items[totals->parts] = flags & HAS_ALPHA;
    f->world->parts.items[totals->parts++] = part;
    totals->vertices += mesh ? mesh->vertex_count : 0;
    *primitives += count;
}

// The world goes last, so that its planes are the last parts and vertices of all.
static void add_parts(Flattening *f, Totals *totals) {
    const Layout *layout = f->layout;
    for (size_t p = layout->prototypes.count; p-- > 0;) {
        const Totals before = *totals;
        const PieceList *pieces = &layout->prototypes.items[p];
        for (size_t i = 0; i < pieces->count; i++)
            add_part(f, &pieces->items[i], p, totals);
        f->world->vertices_of.items[p] =
            (VertexRun){(uint32_t)before.vertices, (uint32_t)(totals->vertices - before.vertices)};
        for (size_t i = 0; p == 0 && i < layout->planes.count; i++)
            add_part(f, &layout->planes.items[i], p, totals);
        f->world->geometry.prototypes.items[p] = (Prototype){
            (uint32_t)before.triangles, (uint32_t)(totals->triangles - before.triangles),
            (uint32_t)before.spheres, (uint32_t)(totals->spheres - before.spheres)};
    }
    for (size_t i = 0; i < totals->parts; i++) {
        if (!f->destinations[i].piece->mesh) {
            f->world->parts.items[i].first_primitive += (uint32_t)totals->triangles;
            f->world->parts.items[i].extra_offset -= (uint32_t)totals->triangles;
        }
    }
}

static bool allocate_parts(Flattening *f) {
    const Layout *layout = f->layout;
    World *world = f->world;
    Geometry *geometry = &world->geometry;
    size_t parts = layout->planes.count;
    for (size_t p = 0; p < layout->prototypes.count; p++)
        parts += layout->prototypes.items[p].count;
    f->origins = ARENA_NEW(&f->layout->arena, Vec3, layout->prototypes.count);
    f->destinations = ARENA_NEW(&f->layout->arena, Destination, parts);
    if (!f->origins || !f->destinations)
        return report_no_memory(f->report);
    if (!ALLOCATE(f, world->parts, parts) || !ALLOCATE(f, geometry->part_is_filtered, parts) ||
        !ALLOCATE(f, geometry->prototypes, layout->prototypes.count) ||
        !ALLOCATE(f, world->vertices_of, layout->prototypes.count))
        return false;

    Totals totals = {0};
    add_parts(f, &totals);
    if (totals.triangles + totals.spheres > MOST_PRIMITIVES || totals.vertices > MOST_PRIMITIVES)
        return report_error(f->report, f->destinations[0].piece->shape->location,
                            "the scene has more than %d primitives or vertices", MOST_PRIMITIVES);
    return ALLOCATE(f, geometry->vertices, totals.vertices) &&
           ALLOCATE(f, geometry->triangles, totals.triangles) &&
           ALLOCATE(f, geometry->spheres, totals.spheres) &&
           ALLOCATE(f, geometry->sphere_parts, totals.spheres) &&
           ALLOCATE(f, world->extras, totals.extras) &&
           ALLOCATE(f, world->tangents, totals.tangents);
}

static void write_part(void *context, size_t item, int worker) {
    (void)worker;
    Flattening *f = context;
    size_t part = f->first_part + item;
    if (!piece_write(&f->destinations[part], (uint32_t)part, f->world))
        report_set_no_memory(f->report);
}

// Instances.

static bool write_instances(Flattening *f) {
    const Layout *layout = f->layout;
    World *world = f->world;
    Geometry *geometry = &world->geometry;
    size_t count = layout->instances.count, keys = 0;
    bool *has_alpha = ARENA_NEW(&f->layout->arena, bool, layout->prototypes.count);
    if (!has_alpha || !ALLOCATE(f, geometry->instances, count) ||
        !ALLOCATE(f, world->placements, count))
        return report_no_memory(f->report);
    for (size_t i = 0; i < count; i++) {
        const LaidInstance *laid = &layout->instances.items[i];
        uint32_t key_count = motion_key_count(laid->start, laid->end);
        geometry->instances.items[i] =
            (Instance){laid->prototype, (uint32_t)keys, key_count, (uint32_t)i};
        world->placements.items[i] = (Placement){laid->material, laid->object};
        keys += key_count;
        f->world->has_motion |= key_count > 1;
        if (laid->material != NO_MATERIAL)
            has_alpha[laid->prototype] |=
                (f->layout->materials->records.items[laid->material].flags & HAS_ALPHA) != 0;
    }
    for (size_t i = 0; i < world->parts.count; i++)
        geometry->part_is_filtered.items[i] |= has_alpha[f->destinations[i].origin - f->origins];

    if (!ALLOCATE(f, geometry->keys, keys))
        return false;
    Transform to_world = transform_translate(vec3_scale(world->origin, -1));
    for (size_t i = 0; i < count; i++) {
        const LaidInstance *laid = &layout->instances.items[i];
        const Instance *instance = &geometry->instances.items[i];
        for (uint32_t k = 0; k < instance->key_count; k++) {
            Transform key = motion_key(laid->start, laid->end, k, instance->key_count);
            key = transform_compose(key, *laid->carried);
            key = transform_compose(key, transform_translate(f->origins[laid->prototype]));
            key = transform_compose(to_world, key);
            geometry->keys.items[instance->first_key + k] = affine_narrow(&key);
        }
    }
    return true;
}

// Planes.

static Transform ground_under(const World *world) {
    const double gap = 1e-4; // Of the model's size, so that a flat base does not fight the ground.
    Vec3 up = transform_column(&world->stage, 1), size = box_size(world->bounds);
    double drop = vec3_dot(size, up) / 2 + gap * vec3_length(size);
    Vec3 center = vec3_sub(box_center(world->bounds), vec3_scale(up, drop));
    return transform_compose(transform_translate(vec3_add(center, world->origin)), world->stage);
}

// Makes the plane's finest triangles as large as the scene, and slides them under it.
static bool fit_plane(Flattening *f, Piece *plane) {
    const World *world = f->world;
    Arena *arena = &f->layout->arena;
    Mesh *mesh = ARENA_NEW(arena, Mesh, 1);
    Transform *ground = ARENA_NEW(arena, Transform, 1);
    if (!mesh || !ground)
        return false;
    if (!plane->shape) {
        *ground = ground_under(world);
        plane->transform = ground;
    }
    Transform to_plane =
        transform_compose(transform_inverse(plane->transform), transform_translate(world->origin));
    Box scene = transform_box(&to_plane, world->bounds);
    if (!mesh_of_plane(vec3_length(box_size(scene)), arena, mesh))
        return false;
    Vec3 center = plane->shape ? object_vec3(plane->shape, "center") : vec3(0, 0, 0);
    Vec3 slide = vec3_mul(vec3_sub(box_center(scene), center), vec3(1, 0, 1));
    mesh->offset = vec3_add(center, slide);
    float *uvs = (float *)mesh->uvs;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        uvs[2 * i] += (float)slide.x;
        uvs[2 * i + 1] -= (float)slide.z;
    }
    plane->mesh = mesh;
    return true;
}

bool flatten(Layout *layout, Pool *pool, Report *report, World *world) {
    Flattening f = {layout, world, report};
    Mesh any_plane; // All have the same counts.
    if (!mesh_of_plane(1, &layout->arena, &any_plane))
        return report_no_memory(report);
    for (size_t i = 0; i < layout->planes.count; i++)
        layout->planes.items[i].mesh = &any_plane;
    world->plane_triangles = (uint32_t)layout->planes.count * any_plane.triangle_count;
    // Counting comes first, as it refuses a scene that would take hours to measure.
    if (!allocate_parts(&f) || !choose_origins(&f) || !write_instances(&f))
        return false;
    pool_for(pool, world->parts.count - layout->planes.count, write_part, &f);

    world->bounds = outline_bounds(world);
    if (box_is_empty(world->bounds) || vec3_largest(box_size(world->bounds)) == 0) {
        Transform to_world = transform_translate(vec3_scale(world->origin, -1));
        world->bounds = transform_box(&to_world, stand_in_bounds(layout));
    }
    for (size_t i = 0; i < layout->planes.count; i++)
        if (!fit_plane(&f, &layout->planes.items[i]))
            return report_no_memory(report);
    f.first_part = world->parts.count - layout->planes.count;
    pool_for(pool, layout->planes.count, write_part, &f);
    return report_ok(report);
}
