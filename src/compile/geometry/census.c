#include "compile/geometry/census.h"

#include "base/limits.h"
#include "compile/geometry/primitives.h"
#include "scene/shape_types.h"

const Object *shape_target(const Object *shape) {
    return object_type_number(shape) == SHAPE_FILE ? shape->contents : object_link(shape, "of");
}

static bool is_displaced_sphere(const Object *shape) {
    return object_type_number(shape) == SHAPE_SPHERE && shape_is_displaced(shape);
}

static double estimate_primitives(const Object *shape) {
    ShapeType type = (ShapeType)object_type_number(shape);
    if (type == SHAPE_SPHERE)
        return is_displaced_sphere(shape) ? SPHERE_SEGMENTS * SPHERE_SEGMENTS : 1;
    if (type == SHAPE_SPHERES || type == SHAPE_SPLATS || type == SHAPE_CURVES)
        return (double)object_array(shape, type == SHAPE_CURVES ? "points" : "centers").count;
    if (type == SHAPE_MESH && object_has(shape, "corners"))
        return (double)object_array(shape, "corners").count / 2;
    if (type == SHAPE_MESH)
        return object_has(shape, "indices") ? (double)object_array(shape, "indices").count
                                            : (double)object_array(shape, "positions").count / 3;
    if (type == SHAPE_TORUS)
        return pow(object_number(shape, "segments"), 2);
    return type == SHAPE_DISK || type == SHAPE_CYLINDER ? 4 * object_number(shape, "segments") : 20;
}

bool census_add_curved(double *total, const Object *shape) {
    ShapeType type = (ShapeType)object_type_number(shape);
    if (type == SHAPE_TORUS || type == SHAPE_DISK || type == SHAPE_CYLINDER ||
        is_displaced_sphere(shape))
        *total += estimate_primitives(shape);
    return *total <= MOST_GENERATED_TRIANGLES ||
           report_error(shape->scene->report, shape->location,
                        "curved shapes would make more than %d triangles; lower 'segments', or "
                        "repeat them with instances",
                        MOST_GENERATED_TRIANGLES);
}

// Identical shapes share their triangles.
static bool count_generated(Census *census, const Object *shape) {
    if (!type_find_param(shape->type, "segments") && !is_displaced_sphere(shape))
        return true;
    Digest key = object_digest_own(shape);
    MapValue *known = map_insert(&census->curved_shapes, &key, sizeof key);
    if (!known)
        return report_no_memory(shape->scene->report);
    return known->number++ > 0 || census_add_curved(&census->generated, shape);
}

static bool add_shape(Census *census, const Object *shape, bool is_target, int depth, Count *sum);

static bool count_inside(Census *census, const Object *shape, int depth, Count *count) {
    ShapeType type = (ShapeType)object_type_number(shape);
    count->shapes = 1;
    if (type == SHAPE_INSTANCE || type == SHAPE_FILE) {
        const Object *target = shape_target(shape);
        if (!target)
            return report_error(shape->scene->report, shape->location, "the %s needs '%s'",
                                shape->type->name, type == SHAPE_FILE ? "path" : "of");
        return add_shape(census, target, true, depth + 1, count);
    }
    if (type != SHAPE_GROUP) {
        census->has_curves |= type == SHAPE_CURVES;
        // How finely it is diced is not known yet, so it is never worth copying.
        count->primitives = shape_is_diced(shape) ? MOST_PRIMITIVES : estimate_primitives(shape);
        return count_generated(census, shape);
    }
    size_t member_count;
    object_links(shape, "lights", &member_count);
    count->shapes += (double)member_count;
    Object *const *members = object_links(shape, "objects", &member_count);
    for (size_t i = 0; i < member_count; i++)
        if (!add_shape(census, members[i], false, depth + 1, count))
            return false;
    return true;
}

// Only groups and targets are remembered, so a million plain shapes cost no memory here.
static bool add_shape(Census *census, const Object *shape, bool is_target, int depth, Count *sum) {
    Report *report = shape->scene->report;
    Count *count = &(Count){0};
    if (is_target || object_type_number(shape) == SHAPE_GROUP) {
        MapValue *known = map_insert(&census->counts, &shape, sizeof(Object *));
        if (known && !known->pointer)
            known->pointer = ARENA_NEW(&census->arena, Count, 1);
        if (!known || !known->pointer)
            return report_no_memory(report);
        count = known->pointer;
    }
    if (depth + count->depth > DEEPEST_SHAPE)
        return report_error(report, shape->location,
                            "the shape contains itself, or is nested more than %d deep",
                            DEEPEST_SHAPE);
    if (!count->is_counted && !count_inside(census, shape, depth, count))
        return false;
    count->is_counted = true;
    count->uses += is_target;
    sum->primitives += count->primitives;
    sum->shapes += count->shapes;
    sum->depth = sum->depth > count->depth ? sum->depth : count->depth + 1;
    return sum->shapes <= MOST_PLACED_SHAPES ||
           report_error(report, shape->location,
                        "groups and instances multiply to more than %d shapes", MOST_PLACED_SHAPES);
}

bool census_take(const Scene *scene, Census *census) {
    const ObjectList *objects = &scene->sections[SECTION_OBJECTS];
    Count total = {0};
    for (size_t i = 0; i < objects->count; i++)
        if (!add_shape(census, objects->items[i], false, 0, &total))
            return false;
    return true;
}

Count *census_find(const Census *census, const Object *shape) {
    return map_find(&census->counts, &shape, sizeof(Object *))->pointer;
}

void census_free(Census *census) {
    map_free(&census->counts);
    map_free(&census->curved_shapes);
    arena_free(&census->arena);
}
