// The surface of a curve where a ray has hit it, in the space of its prototype.
#pragma once

#include "kernel/lanes/matrix.h"
#include "kernel/surface/geometry_lanes.h"

INLINE V3 across_axis(V3 a, V3 axis) {
    return add_scaled(a, axis, -dot(a, axis));
}

// Where a hit is on a curve.
typedef struct {
    SphereLanes sphere; // The one that it is on.
    V3 axis;            // Of its segment.
    vfloat length;
    V3 tangent;         // Of the smooth curve that the segments follow.
    vfloat along, pace; // From 0 to 1 over the strand, and the length for each unit of that.
    vmask is_flat;
} CurvePlace;

// Halfway between two segments' directions. A sharp corner is meant, and stays one.
INLINE V3 tangent_at_joint(V3 axis, V3 beyond) {
    const float sharpest_cosine = 0.8f;
    V3 other = direction_or(beyond, axis);
    return v3_select(dot(axis, other) > sharpest_cosine, normalize(add(axis, other)), axis);
}

// `number` is among the spheres, and `w` runs along its segment. Lanes that are not on curves must
// still have a sphere's number.
INLINE CurvePlace curve_place(const Geometry *geometry, vint number, vfloat w, vmask is_curve) {
    const Sphere *spheres = geometry->spheres.items;
    vint next = number + (is_curve & 1);
    vint from_knot = gather_int(geometry->knots.items, number);
    vint to_knot = gather_int(geometry->knots.items, next);
    SphereLanes from = load_lanes(SphereLanes, spheres, number);
    SphereLanes to = load_lanes(SphereLanes, spheres, next);
    vint earlier = number - (is_curve & ~has_flag(from_knot, KNOT_FIRST) & 1);
    vint later = next + (is_curve & ~has_flag(to_knot, KNOT_LAST) & 1);
    V3 before = sub(from.center, load_lanes(SphereLanes, spheres, earlier).center);
    V3 after = sub(load_lanes(SphereLanes, spheres, later).center, to.center);

    V3 chord = sub(to.center, from.center), axis = direction_or(chord, v3(1, 0, 0));
    V3 tangent = v3_lerp(tangent_at_joint(axis, before), tangent_at_joint(axis, after), w);
    vfloat start = to_float(from_knot >> KNOT_FLAG_BITS) * (1.f / KNOT_STEPS);
    vfloat span = to_float(to_knot >> KNOT_FLAG_BITS) * (1.f / KNOT_STEPS) - start;
    return (CurvePlace){{add_scaled(from.center, chord, w), vlerp(from.radius, to.radius, w)},
                        axis,
                        dot(chord, axis),
                        normalize(tangent),
                        vfma(span, w, start),
                        dot(chord, axis) / vmax(span, 1.f / KNOT_STEPS),
                        is_curve & has_flag(from_knot, KNOT_FLAT)};
}

// Turns a segment's normal with the smooth curve, and keeps its slope along that.
INLINE V3 smoothed_normal(const CurvePlace *place, V3 normal) {
    vfloat slope = dot(normal, place->axis);
    V3 outward = across_axis(across_axis(normal, place->axis), place->tangent);
    return direction_or(add_scaled(outward, place->tangent, slope), normal);
}
