#include "render/develop/carry.h"

#include <float.h>

#include "compile/geometry/affine.h"

bool strand_starts_find(const Geometry *geometry, StrandStarts *starts) {
    bool ok = list_reserve(starts, 1);
    for (size_t i = 0; ok && i < geometry->knots.count; i++)
        if (geometry->knots.items[i] & KNOT_FIRST)
            ok = list_push(starts, (uint32_t)(geometry->triangles.count + i));
    return ok;
}

static uint32_t count_below(const uint32_t *sorted, size_t count, uint32_t limit) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return (uint32_t)low;
}

Carrier carrier_of(const World *world, const StrandStarts *starts, uint32_t number) {
    const Part *part = &world->parts.items[number];
    uint32_t first = count_below(starts->items, starts->count, part->first_primitive);
    uint32_t end =
        count_below(starts->items, starts->count, part->first_primitive + part->primitive_count);
    return (Carrier){&world->geometry, part, &world->part_tags.items[number], &starts->items[first],
                     end - first};
}

// Meshes and spheres.

static Vec3 vertex_of(const Carrier *shape, uint32_t number) {
    return vec3_load(shape->geometry->vertices.items[shape->tag->first_vertex + number].position);
}

static Vec3 carry_by_vertices(const Carrier *from, uint32_t triangle, Vec3 point,
                              const Carrier *to) {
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

static Transform change_of_placing(const Carrier *from, const Carrier *to) {
    Transform old = affine_widen(&from->tag->placing), moved = affine_widen(&to->tag->placing);
    return transform_equal(&old, &moved) ? transform_identity()
                                         : transform_compose(moved, transform_inverse(&old));
}

static bool has_spheres(const Carrier *shape) {
    return shape->part->first_primitive >= shape->geometry->triangles.count;
}

static Sphere sphere_of(const Carrier *shape, uint32_t number) {
    const Geometry *geometry = shape->geometry;
    return geometry->spheres
        .items[shape->part->first_primitive + number - geometry->triangles.count];
}

static Vec3 resized(Vec3 outward, double length, double old_radius, double radius) {
    return vec3_scale(vec3_normalize(outward), length * (old_radius > 0 ? radius / old_radius : 1));
}

// A sphere's record does not show its turn, but its placing does.
static Vec3 carry_by_sphere(const Carrier *from, uint32_t number, Vec3 point, const Carrier *to) {
    Sphere old = sphere_of(from, number), moved = sphere_of(to, number);
    Transform change = change_of_placing(from, to);
    Vec3 outward = vec3_sub(point, vec3_load(old.center));
    return vec3_add(vec3_load(moved.center),
                    resized(transform_vector(&change, outward), vec3_length(outward), old.radius,
                            moved.radius));
}

// Strands. One that bends gets other knots, so a point goes by how far along it is.

typedef struct {
    Vec3 center, tangent;
    double radius;
} CrossSection;

static CrossSection cross_section(const Carrier *shape, uint32_t knot, double t) {
    Sphere a = sphere_of(shape, knot), b = sphere_of(shape, knot + 1);
    Vec3 start = vec3_load(a.center), end = vec3_load(b.center);
    return (CrossSection){vec3_lerp(start, end, t), vec3_normalize(vec3_sub(end, start)),
                          a.radius + t * (b.radius - a.radius)};
}

static double along_at(const Carrier *shape, uint32_t knot) {
    return knot_of(shape->geometry, shape->part->first_primitive + knot) >> KNOT_FLAG_BITS;
}

static CrossSection find_along(const Carrier *shape, uint32_t strand, double along) {
    const Part *part = shape->part;
    uint32_t low = shape->strands[strand] - part->first_primitive;
    uint32_t high =
        (strand + 1 < shape->strand_count ? shape->strands[strand + 1] - part->first_primitive
                                          : part->primitive_count) -
        1;
    while (low + 1 < high) {
        uint32_t middle = low + (high - low) / 2;
        *(along_at(shape, middle) <= along ? &low : &high) = middle;
    }
    double start = along_at(shape, low), span = along_at(shape, high) - start;
    return cross_section(shape, low, span > 0 ? (along - start) / span : 0);
}

// The least turn that takes one unit vector to another.
static Vec3 turned(Vec3 vector, Vec3 from, Vec3 to) {
    Vec3 axis = vec3_cross(from, to), across = vec3_cross(axis, vector);
    double share = 1 / fmax(1 + vec3_dot(from, to), FLT_EPSILON);
    return vec3_add(vec3_add(vector, across), vec3_scale(vec3_cross(axis, across), share));
}

static Vec3 carry_by_strand(const Carrier *from, uint32_t knot, Vec3 point, const Carrier *to) {
    Vec3 start = vec3_load(sphere_of(from, knot).center);
    Vec3 way = vec3_sub(vec3_load(sphere_of(from, knot + 1).center), start);
    double t =
        clamp(vec3_dot(vec3_sub(point, start), way) / fmax(vec3_dot(way, way), DBL_MIN), 0, 1);
    double along = along_at(from, knot) + t * (along_at(from, knot + 1) - along_at(from, knot));
    uint32_t strand =
        count_below(from->strands, from->strand_count, from->part->first_primitive + knot + 1) - 1;
    CrossSection old = find_along(from, strand, along), moved = find_along(to, strand, along);
    Transform change = change_of_placing(from, to);
    Vec3 outward = vec3_sub(point, old.center);
    Vec3 bent = turned(transform_vector(&change, outward),
                       vec3_normalize(transform_vector(&change, old.tangent)), moved.tangent);
    return vec3_add(moved.center, resized(bent, vec3_length(outward), old.radius, moved.radius));
}

// Choosing the way.

static CarryWay own_way(const Carrier *shape, uint32_t *count) {
    bool is_curves = shape->strand_count > 0;
    *count = is_curves            ? shape->strand_count
             : has_spheres(shape) ? shape->part->primitive_count
                                  : shape->tag->vertex_count;
    return is_curves            ? BY_STRAND
           : has_spheres(shape) ? BY_SPHERE
           : *count > 0         ? BY_VERTICES
                                : BY_PLACING;
}

CarryWay carry_way(const Carrier *from, const Carrier *to) {
    uint32_t had, has;
    CarryWay way = own_way(from, &had);
    return own_way(to, &has) == way && has == had ? way : BY_PLACING;
}

bool carry_is_in_doubt(const Carrier *from, const Carrier *to) {
    uint32_t had, has;
    return (own_way(from, &had) == own_way(to, &has) && had != has) ||
           from->tag->cage != to->tag->cage;
}

Vec3 carry(CarryWay way, const Carrier *from, uint32_t primitive, Vec3 point, const Carrier *to) {
    if (way != BY_PLACING)
        return (way == BY_VERTICES ? carry_by_vertices
                : way == BY_STRAND ? carry_by_strand
                                   : carry_by_sphere)(from, primitive, point, to);
    Transform change = change_of_placing(from, to);
    return transform_point(&change, point);
}
