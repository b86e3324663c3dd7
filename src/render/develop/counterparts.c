#include "render/develop/counterparts.h"

#include "compile/geometry/affine.h"

Transform pose_at(const Affine *keys, uint32_t key_count, Moment moment) {
    Transform open = affine_widen(keys), close = affine_widen(&keys[key_count - 1]);
    if (moment == MOMENT_OPEN || key_count == 1)
        return open;
    return moment == MOMENT_CLOSE
               ? close
               : transform_compose(open, transform_compose(transform_inverse(&close), open));
}

// Matching shapes.

// One showing of a shape in a world.
typedef struct {
    uint32_t part, instance; // The instance may be NO_INSTANCE.
} Showing;

// As a map's value, where 0 is none.
static size_t showing_pack(Showing showing) {
    return ((size_t)showing.instance << 32 | showing.part) + 1;
}

static Showing showing_unpack(size_t number) {
    return (Showing){(uint32_t)(number - 1), (uint32_t)((number - 1) >> 32)};
}

static const InstanceTag *instance_tag(const World *world, uint32_t instance) {
    return &world->instance_tags.items[instance == NO_INSTANCE ? 0 : instance + 1];
}

static ShapeId id_of(const World *world, Showing showing) {
    return instance_tag(world, showing.instance)->id + world->part_tags.items[showing.part].id;
}

static void match_instance(const World *world, uint32_t instance, Map *by_id) {
    const InstanceTag *tag = instance_tag(world, instance);
    for (uint32_t i = 0; i < tag->part_count; i++) {
        Showing showing = {tag->first_part + i, instance};
        ShapeId id = id_of(world, showing);
        MapValue *wanted = map_find(by_id, &id, sizeof id);
        if (wanted)
            wanted->number = showing_pack(showing);
    }
}

static bool find_counterpart(const Counterparts *counterparts, const World *world,
                             const Survey *survey, Showing *found) {
    ShapeId id = id_of(world, (Showing){survey->part, survey->instance});
    size_t number = map_find(&counterparts->by_id, &id, sizeof id)->number;
    *found = showing_unpack(number);
    return number != 0;
}

// Instances may multiply to far more shapes than there are pixels, so only those seen are listed.
bool counterparts_find(const World *world, const Survey *surveys, size_t count, const World *other,
                       Counterparts *counterparts) {
    for (const Survey *survey = surveys; survey < surveys + count; survey++) {
        if (survey->t == INFINITY)
            continue;
        ShapeId id = id_of(world, (Showing){survey->part, survey->instance});
        if (!map_insert(&counterparts->by_id, &id, sizeof id))
            return false;
    }
    if (!strand_starts_find(&world->geometry, &counterparts->own_strands) ||
        !strand_starts_find(&other->geometry, &counterparts->other_strands))
        return false;
    match_instance(other, NO_INSTANCE, &counterparts->by_id);
    for (uint32_t i = 0; i < other->geometry.instances.count; i++)
        match_instance(other, i, &counterparts->by_id);
    for (const Survey *survey = surveys; survey < surveys + count; survey++) {
        Showing found;
        if (survey->t == INFINITY || !find_counterpart(counterparts, world, survey, &found))
            continue;
        Carrier from = carrier_of(world, &counterparts->own_strands, survey->part);
        Carrier to = carrier_of(other, &counterparts->other_strands, found.part);
        counterparts->has_doubts |= carry_is_in_doubt(&from, &to);
    }
    return true;
}

void counterparts_free(Counterparts *counterparts) {
    map_free(&counterparts->by_id);
    list_free(&counterparts->own_strands);
    list_free(&counterparts->other_strands);
}

// Following a point.

static Transform instance_pose(SceneState state, uint32_t number) {
    if (number == NO_INSTANCE)
        return transform_identity();
    const Geometry *geometry = &state.world->geometry;
    const Instance *instance = &geometry->instances.items[number];
    return pose_at(&geometry->keys.items[instance->first_key], instance->key_count, state.moment);
}

bool counterparts_follow(const Counterparts *counterparts, const World *world, const Survey *survey,
                         SceneState other, Vec3 *here, Vec3 *there) {
    Showing found;
    if (!find_counterpart(counterparts, world, survey, &found))
        return false;
    Carrier from = carrier_of(world, &counterparts->own_strands, survey->part);
    Carrier to = carrier_of(other.world, &counterparts->other_strands, found.part);
    Transform pose = instance_pose((SceneState){world, MOMENT_OPEN}, survey->instance);
    Transform to_prototype = transform_inverse(&pose),
              other_pose = instance_pose(other, found.instance);
    Vec3 point = transform_point(&to_prototype, vec3_load(survey->point));
    CarryWay way = carry_way(&from, &to);
    *here = transform_point(&pose, carry(way, &from, survey->primitive, point, &from));
    *there = transform_point(&other_pose, carry(way, &from, survey->primitive, point, &to));
    return true;
}
