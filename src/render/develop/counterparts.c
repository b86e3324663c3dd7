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
    match_instance(other, NO_INSTANCE, &counterparts->by_id);
    for (uint32_t i = 0; i < other->geometry.instances.count; i++)
        match_instance(other, i, &counterparts->by_id);
    for (const Survey *survey = surveys; survey < surveys + count; survey++) {
        Showing found;
        if (survey->t == INFINITY || !find_counterpart(counterparts, world, survey, &found))
            continue;
        uint32_t had = world->part_tags.items[survey->part].vertex_count;
        uint32_t has = other->part_tags.items[found.part].vertex_count;
        counterparts->has_remeshed |= had != has && had > 0 && has > 0;
    }
    return true;
}

void counterparts_free(Counterparts *counterparts) {
    map_free(&counterparts->by_id);
}

// Following a point.

// A shape as one state has it.
typedef struct {
    const Geometry *geometry;
    const Part *part;
    const PartTag *tag;
    Transform placing, to_world; // From its own coordinates to its prototype's, and on from there.
} Posed;

static Posed posed(SceneState state, Showing showing) {
    const World *world = state.world;
    const PartTag *tag = &world->part_tags.items[showing.part];
    Posed shape = {&world->geometry, &world->parts.items[showing.part], tag,
                   affine_widen(&tag->placing), transform_identity()};
    if (showing.instance != NO_INSTANCE) {
        const Instance *instance = &world->geometry.instances.items[showing.instance];
        shape.to_world = pose_at(&world->geometry.keys.items[instance->first_key],
                                 instance->key_count, state.moment);
    }
    return shape;
}

// The three below take a point of `from` to `to`, each in its prototype's coordinates.

static Vec3 vertex_of(const Posed *shape, uint32_t number) {
    return vec3_load(shape->geometry->vertices.items[shape->tag->first_vertex + number].position);
}

static Vec3 carry_by_vertices(const Posed *from, uint32_t triangle, Vec3 point, const Posed *to) {
    const uint32_t *vertices =
        from->geometry->triangles.items[from->part->first_primitive + triangle].vertex;
    Vec3 old[3], moved[3];
    for (int i = 0; i < 3; i++) {
        old[i] = vertex_of(from, vertices[i] - from->tag->first_vertex);
        moved[i] = vertex_of(to, vertices[i] - from->tag->first_vertex);
    }
    Vec3 normal = vec3_cross(vec3_sub(old[1], old[0]), vec3_sub(old[2], old[0]));
    double whole = vec3_dot(normal, normal);
    for (int i = 0; i < 3; i++) {
        Vec3 opposite =
            vec3_cross(vec3_sub(old[(i + 1) % 3], point), vec3_sub(old[(i + 2) % 3], point));
        double weight = whole > 0 ? vec3_dot(opposite, normal) / whole : 1.0 / 3;
        moved[i] = vec3_scale(vec3_sub(moved[i], old[i]), weight);
    }
    return vec3_add(vec3_add(point, moved[0]), vec3_add(moved[1], moved[2]));
}

static Transform change_of_placing(const Posed *from, const Posed *to) {
    if (transform_equal(&from->placing, &to->placing))
        return transform_identity();
    return transform_compose(to->placing, transform_inverse(&from->placing));
}

static bool has_spheres(const Posed *shape) {
    return shape->part->first_primitive >= shape->geometry->triangles.count;
}

static Sphere sphere_of(const Posed *shape, uint32_t number) {
    const Geometry *geometry = shape->geometry;
    return geometry->spheres
        .items[shape->part->first_primitive + number - geometry->triangles.count];
}

// A sphere's record does not show its turn, but its placing does.
static Vec3 carry_by_sphere(const Posed *from, uint32_t number, Vec3 point, const Posed *to) {
    Sphere old = sphere_of(from, number), moved = sphere_of(to, number);
    Transform change = change_of_placing(from, to);
    Vec3 outward = vec3_sub(point, vec3_load(old.center));
    double reach = vec3_length(outward) * (old.radius > 0 ? moved.radius / old.radius : 1);
    return vec3_add(vec3_load(moved.center),
                    vec3_scale(vec3_normalize(transform_vector(&change, outward)), reach));
}

static Vec3 carry_by_placing(const Posed *from, __attribute__((unused)) uint32_t primitive,
                             Vec3 point, const Posed *to) {
    Transform change = change_of_placing(from, to);
    return transform_point(&change, point);
}

typedef Vec3 Carry(const Posed *from, uint32_t primitive, Vec3 point, const Posed *to);

static Carry *way_to_carry(const Posed *from, const Posed *to) {
    if (from->tag->vertex_count > 0 && from->tag->vertex_count == to->tag->vertex_count)
        return carry_by_vertices;
    if (has_spheres(from) && has_spheres(to) &&
        from->part->primitive_count == to->part->primitive_count)
        return carry_by_sphere;
    return carry_by_placing;
}

bool counterparts_follow(const Counterparts *counterparts, const World *world, const Survey *survey,
                         SceneState other, Vec3 *here, Vec3 *there) {
    Showing found;
    if (!find_counterpart(counterparts, world, survey, &found))
        return false;
    Posed from = posed((SceneState){world, MOMENT_OPEN}, (Showing){survey->part, survey->instance});
    Posed to = posed(other, found);
    Transform to_prototype = transform_inverse(&from.to_world);
    Vec3 point = transform_point(&to_prototype, vec3_load(survey->point));
    Carry *carry = way_to_carry(&from, &to);
    *here = transform_point(&from.to_world, carry(&from, survey->primitive, point, &from));
    *there = transform_point(&to.to_world, carry(&from, survey->primitive, point, &to));
    return true;
}
