// Rays against boxes, triangles and spheres. The tests of primitives work lane by lane, so one ray
// against a leaf and a packet against one primitive give the same bits.
#pragma once

#include "kernel/trace/prepared_ray.h"

INLINE vint float_bits(float x) {
    return (vint)splat(x);
}

// For one ray, `exit_inverse` is its own inverse.
INLINE Crossings cross_children(const Node *node, const PreparedRay *prepared,
                                const float exit_inverse[3]) {
    Crossings crossings;
    FOR_GROUPS (group) {
        vint entry = {0}, exit = float_bits(prepared->t_max);
        FOR_AXES (axis) {
            vfloat near = load_group((const char *)node + prepared->entry_plane[axis], group);
            vfloat far = load_group((const char *)node + prepared->exit_plane[axis], group);
            entry = max_int(
                entry, (vint)vfma(near, prepared->inverse[axis], prepared->entry_offset[axis]));
            exit = min_int(exit, (vint)vfma(far, exit_inverse[axis], prepared->exit_offset[axis]));
        }
        crossings.entry[group] = entry;
        crossings.exit[group] = exit;
    }
    return crossings;
}

// The part of a PreparedRay that primitives need besides the origin.
typedef struct {
    vfloat slope_x, slope_y, t_per_z, inverse_square, t_max;
} RayShear;

INLINE RayShear shear_of(const PreparedRay *prepared) {
    return (RayShear){splat(prepared->slope[0]), splat(prepared->slope[1]),
                      splat(prepared->t_per_z), splat(prepared->inverse_square),
                      splat(prepared->t_max)};
}

typedef struct {
    vmask found;
    vfloat t;
    union {
        vfloat weights[3]; // Of a triangle's vertices, not yet divided by their sum.
        vfloat t_far;      // Where the ray leaves a sphere.
    };
} Intersection;

// Points of a leaf in the ray's axes, measured from its origin. The leaf has `rows` of eight
// numbers for each axis.
INLINE V3 load_points(const float *first, size_t rows, int group, const PreparedRay *prepared) {
    const char *bytes = (const char *)first;
    return (V3){load_group(bytes + rows * prepared->axes[0], group) - prepared->origin[0],
                load_group(bytes + rows * prepared->axes[1], group) - prepared->origin[1],
                load_group(bytes + rows * prepared->axes[2], group) - prepared->origin[2]};
}

typedef struct {
    V3 a, b, c;
} Corners;

INLINE Corners load_corners(const TriangleLeaf *leaf, int group, const PreparedRay *prepared) {
    return (Corners){load_points(leaf->vertices[0][0], 3, group, prepared),
                     load_points(leaf->vertices[0][1], 3, group, prepared),
                     load_points(leaf->vertices[0][2], 3, group, prepared)};
}

// Where a point appears to one who looks along the ray.
INLINE V2 seen_along(V3 point, const RayShear *ray) {
    return (V2){vfma(point.z, -ray->slope_x, point.x), vfma(point.z, -ray->slope_y, point.y)};
}

// Never fused, so that the two triangles at an edge get exactly opposite values.
INLINE vfloat edge_function(V2 from, V2 to) {
    return from.x * to.y - from.y * to.x;
}

// Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection", but that an edge function of
// zero counts as inside, and is not redone in doubles.
INLINE vmask passes_inside(const Corners *corners, const RayShear *ray, vfloat weights[3]) {
    V2 a = seen_along(corners->a, ray), b = seen_along(corners->b, ray),
       c = seen_along(corners->c, ray);
    vfloat wa = edge_function(b, c), wb = edge_function(c, a), wc = edge_function(a, b);
    weights[0] = wa, weights[1] = wb, weights[2] = wc;
    return (vmin(wa, vmin(wb, wc)) >= 0) ^ (vmax(wa, vmax(wb, wc)) <= 0);
}

// The distance comes from the triangle's plane. Interpolating it as that paper does, on a floor
// much larger than the ray is long, would leave no digit right. It is kept between the corners, for
// triangles that are seen edge on.
INLINE Intersection hit_triangles(const Corners *corners, const RayShear *ray) {
    V3 a = corners->a, b = corners->b, c = corners->c;
    Intersection intersection;
    vmask inside = passes_inside(corners, ray, intersection.weights);
    V3 ab = sub(b, a), ac = sub(c, a);
    V3 normal = {vfma(ab.y, ac.z, -(ab.z * ac.y)), vfma(ab.z, ac.x, -(ab.x * ac.z)),
                 vfma(ab.x, ac.y, -(ab.y * ac.x))};
    vfloat z =
        dot(normal, a) / vfma(normal.x, ray->slope_x, vfma(normal.y, ray->slope_y, normal.z));
    vfloat t = vclamp(z, vmin(a.z, vmin(b.z, c.z)), vmax(a.z, vmax(b.z, c.z))) * ray->t_per_z;
    intersection.found = inside & (t > 0) & (t <= ray->t_max);
    intersection.t = t;
    return intersection;
}

INLINE V3 load_centers(const SphereLeaf *leaf, int group, const PreparedRay *prepared) {
    return load_points(leaf->centers[0], 1, group, prepared);
}

// From the ray to a point, where the ray comes closest to it. Gives the ray's z there.
INLINE V3 gap_to(V3 point, const RayShear *ray, vfloat *z) {
    *z = vfma(point.x, ray->slope_x, vfma(point.y, ray->slope_y, point.z)) * ray->inverse_square;
    return (V3){vfma(-*z, ray->slope_x, point.x), vfma(-*z, ray->slope_y, point.y), point.z - *z};
}

// Haines, Günther and Akenine-Möller 2019, "Precision improvements for ray/sphere intersection".
// The discriminant comes from the ray's closest approach, and the root that would cancel comes from
// the product of the two.
INLINE Intersection hit_spheres(V3 center, vfloat radius, const RayShear *ray) {
    vfloat closest;
    V3 gap = gap_to(center, ray, &closest);
    vfloat discriminant = radius * radius - dot(gap, gap);
    vfloat half_chord = vsqrt(vabs(discriminant) * ray->inverse_square);
    vfloat larger = closest + times_sign(half_chord, closest);
    vfloat smaller = (dot(center, center) - radius * radius) * ray->inverse_square / larger;
    vfloat t_near = vmin(smaller * ray->t_per_z, larger * ray->t_per_z);
    vfloat t_far = vmax(smaller * ray->t_per_z, larger * ray->t_per_z);
    vfloat t = vselect(t_near > 0, t_near, t_far);
    return (Intersection){(discriminant > 0) & (t > 0) & (t <= ray->t_max), t, .t_far = t_far};
}

// The u and v of a Hit.
INLINE V2 weights_to_uv(const vfloat weights[3]) {
    vfloat factor = 1 / (weights[0] + weights[1] + weights[2]);
    return (V2){weights[1] * factor, weights[2] * factor};
}

// Of two hits that are equally near, the lower instance wins, and then the lower primitive.
INLINE bool loses_tie(uint32_t instance, uint32_t primitive, const Hit *other) {
    return ((uint64_t)instance << 32 | primitive) >
           ((uint64_t)other->instance << 32 | other->primitive);
}
