#include "api/measure.h"

#include <string.h>

#include "api/scene.h"
#include "base/limits.h"
#include "compile/curves/strands.h"
#include "compile/dicing/alone.h"
#include "compile/geometry/centers.h"
#include "compile/splats/gaussians.h"
#include "scene/placement.h"
#include "scene/shape_types.h"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)

// Walking down to the shapes that have a surface of their own.

typedef struct Walk Walk;
typedef bool Visitor(Walk *walk, const Object *leaf, const Transform *to_scene);

struct Walk {
    Visitor *visit;
    void *result;
    size_t shape_count;
    Map meshes; // From a shape to its KnownMesh, since instances may repeat it.
    Arena arena;
};

typedef struct {
    Mesh mesh;
    Box bounds; // Before its transform.
} KnownMesh;

static bool walk_shape(Walk *walk, const Object *shape, Transform parent, int depth) {
    if (depth > DEEPEST_SHAPE)
        return fail(shape, "the shape contains itself, or is nested more than %d deep",
                    DEEPEST_SHAPE);
    if (++walk->shape_count > MOST_PLACED_SHAPES)
        return fail(shape, "groups and instances multiply to more than %d shapes",
                    MOST_PLACED_SHAPES);
    Transform to_scene = transform_compose(parent, object_transform(shape, "transform"));
    size_t count;
    Object *const *members = object_links(shape, "objects", &count);
    switch (object_type_number(shape)) {
    case SHAPE_GROUP:
        for (size_t i = 0; i < count; i++)
            if (!walk_shape(walk, members[i], to_scene, depth + 1))
                return false;
        return true;
    case SHAPE_INSTANCE:
        return object_has(shape, "of")
                   ? walk_shape(walk, object_link(shape, "of"), to_scene, depth + 1)
                   : fail(shape, "the instance needs 'of'");
    case SHAPE_FILE:
        return shape->contents
                   ? walk_shape(walk, shape->contents, to_scene, depth + 1)
                   : fail(shape, "the file has not been read; put its shape in the scene, and end "
                                 "any change that is open");
    default:
        return walk->visit(walk, shape, &to_scene);
    }
}

static bool walk_leaves(const Object *shape, Visitor *visit, void *result) {
    Walk walk = {visit, result};
    Transform parent;
    bool ok = placement_of_parent(shape, &parent) && walk_shape(&walk, shape, parent, 0);
    map_free(&walk.meshes);
    arena_free(&walk.arena);
    return ok;
}

static Vec3 vertex_at(const Mesh *mesh, size_t vertex, const Transform *transform) {
    return transform_point(transform,
                           vec3_add(mesh->offset, vec3_load(mesh->positions + 3 * vertex)));
}

// A vertex that no triangle uses does not count.
static Box bounds_of_mesh(const Mesh *mesh, const Transform *transform) {
    Box box = box_empty();
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++)
        for (int corner = 0; corner < 3; corner++)
            box = box_grow(box, vertex_at(mesh, mesh_index(mesh, triangle, corner), transform));
    return box;
}

// NULL after a report.
static const KnownMesh *find_mesh(Walk *walk, const Object *shape) {
    MapValue *entry = map_insert(&walk->meshes, &shape, sizeof(Object *));
    if (entry && entry->pointer)
        return entry->pointer;
    KnownMesh *known = entry ? ARENA_NEW(&walk->arena, KnownMesh, 1) : NULL;
    if (!known)
        report_set_no_memory(shape->scene->report);
    if (!known || !dice_alone(shape, &walk->arena, &known->mesh))
        return NULL;
    Transform identity = transform_identity();
    known->bounds = bounds_of_mesh(&known->mesh, &identity);
    return entry->pointer = known;
}

// Bounds.

static bool grow_by_spheres(Box *bounds, const Object *shape, const Transform *to_scene) {
    Array centers = object_array(shape, "centers");
    const float *radii;
    double radius = object_number(shape, "radius");
    if (!view_for_centers(shape, "radii", &radii))
        return false;
    for (size_t i = 0; i < centers.count; i++) {
        Vec3 center = vec3_add(centers.offset, vec3_load((const float *)centers.data + 3 * i));
        radius = radii ? radii[i] : radius;
        *bounds = box_union(*bounds, transform_ball(to_scene, center, radius));
    }
    return true;
}

static bool grow_by_curves(Walk *walk, const Object *shape, const Transform *to_scene) {
    Strands strands;
    if (!strands_of_shape(shape, &walk->arena, &strands))
        return false;
    Transform placing =
        transform_compose(*to_scene, transform_translate(object_array(shape, "points").offset));
    *(Box *)walk->result = box_union(*(Box *)walk->result, strands_bounds(&strands, &placing));
    return true;
}

static bool grow_by_splats(Box *bounds, const Object *shape, const Transform *to_scene) {
    Gaussians gaussians;
    if (!gaussians_of_shape(shape, &gaussians))
        return false;
    Vec3 offset = object_array(shape, "centers").offset;
    for (size_t i = 0; i < gaussians.count; i++) {
        Vec3 center = vec3_add(offset, vec3_load(&gaussians.centers[3 * i]));
        *bounds =
            box_union(*bounds, transform_ball(to_scene, center, gaussian_radius(&gaussians, i)));
    }
    return true;
}

static bool grow_bounds(Walk *walk, const Object *leaf, const Transform *to_scene) {
    Box *bounds = walk->result;
    ShapeType type = (ShapeType)object_type_number(leaf);
    if (type == SHAPE_PLANE)
        return true;
    if (type == SHAPE_SPHERES)
        return grow_by_spheres(bounds, leaf, to_scene);
    if (type == SHAPE_CURVES)
        return grow_by_curves(walk, leaf, to_scene);
    if (type == SHAPE_SPLATS)
        return grow_by_splats(bounds, leaf, to_scene);
    if (type == SHAPE_SPHERE && !shape_is_displaced(leaf)) {
        *bounds = box_union(*bounds, transform_ball(to_scene, object_vec3(leaf, "center"),
                                                    object_number(leaf, "radius")));
        return true;
    }
    // Most of a forest is inside the bounds so far, and needs no look at its vertices.
    const KnownMesh *known = find_mesh(walk, leaf);
    if (known && !box_contains(*bounds, transform_box(to_scene, known->bounds)))
        *bounds = box_union(*bounds, bounds_of_mesh(&known->mesh, to_scene));
    return known;
}

bool measure_bounds(const Object *object, Box *bounds) {
    *bounds = box_empty();
    if (!placement_check(object) || !scene_update_files_if_closed(object->scene))
        return false;
    if (object->kind == KIND_SHAPE)
        return walk_leaves(object, grow_bounds, bounds);
    Transform pose;
    if (!placement_of_object(object, &pose))
        return false;
    *bounds = box_grow(*bounds, transform_column(&pose, 3));
    return true;
}

ir_status ir_get_bounds(ir_object *object, double low[3], double high[3]) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    Box bounds;
    if (measure_bounds(object, &bounds)) {
        memcpy(low, bounds.low.axis, sizeof bounds.low.axis);
        memcpy(high, bounds.high.axis, sizeof bounds.high.axis);
    }
    return context_status(context);
}

// Triangles.

typedef struct {
    double *positions;
    uint32_t *indices;
    size_t vertex_room, triangle_room;
    size_t vertex_count, triangle_count;
} Triangles;

static bool add_triangles(Walk *walk, const Object *leaf, const Transform *to_scene) {
    Triangles *all = walk->result;
    const KnownMesh *known = find_mesh(walk, leaf);
    if (!known)
        return false;
    const Mesh *mesh = &known->mesh;
    if (all->vertex_count + mesh->vertex_count > UINT32_MAX)
        return fail(leaf, "the shape has too many vertices to number; read its parts one by one");
    for (size_t i = 0, to = all->vertex_count; i < mesh->vertex_count && to < all->vertex_room; i++)
        memcpy(all->positions + 3 * to++, vertex_at(mesh, i, to_scene).axis, sizeof(Vec3));

    // A mirror would turn the triangles over, so their order is turned back.
    bool is_mirrored = transform_determinant(to_scene) < 0;
    const int corners[] = {0, is_mirrored ? 2 : 1, is_mirrored ? 1 : 2};
    for (size_t i = 0, to = all->triangle_count;
         i < mesh->triangle_count && to < all->triangle_room; i++, to++)
        for (int c = 0; c < 3; c++)
            all->indices[3 * to + c] =
                (uint32_t)all->vertex_count + mesh_index(mesh, i, corners[c]);
    all->vertex_count += mesh->vertex_count;
    all->triangle_count += mesh->triangle_count;
    return true;
}

ir_status ir_get_triangles(ir_object *object, double *positions, size_t *vertex_count,
                           uint32_t *indices, size_t *triangle_count) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    Triangles all = {positions, indices, positions ? *vertex_count : 0,
                     indices ? *triangle_count : 0};
    if (object->kind != KIND_SHAPE)
        report_set_error(&context->report, NOWHERE, "only shapes have triangles");
    bool ok = object->kind == KIND_SHAPE && scene_update_files_if_closed(object->scene) &&
              walk_leaves(object, add_triangles, &all);
    *vertex_count = ok ? all.vertex_count : 0;
    *triangle_count = ok ? all.triangle_count : 0;
    return context_status(context);
}
