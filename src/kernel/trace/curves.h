// Rays against the segments of curves. A segment is what a sphere sweeps on its way from one end to
// the other, as its radius changes evenly.
//
// Rays only ever enter a curve. One that starts inside, as light that goes through a hair does,
// leaves it unhindered.
#pragma once

#include "kernel/trace/intersect.h"

// In the ray's axes, and measured from its origin.
typedef struct {
    V3 from, to;
    vfloat from_radius, to_radius;
    vint knots; // As a CurveLeaf has them.
} SegmentLanes;

INLINE SegmentLanes load_curves(const CurveLeaf *leaf, int group, const PreparedRay *prepared) {
    return (SegmentLanes){load_points(leaf->centers[0][0], 2, group, prepared),
                          load_points(leaf->centers[0][1], 2, group, prepared),
                          load_group(leaf->radii[0], group), load_group(leaf->radii[1], group),
                          load_int_group(leaf->knots, group)};
}

// Whether the ray starts in the segment's tube, if that had no ends. The margin is for a ray that
// starts in the next segment, around a bend.
INLINE vmask starts_in_line(const SegmentLanes *segment) {
    const float margin = 1.5f;
    V3 axis = sub(segment->to, segment->from), moment = cross(segment->from, axis);
    vfloat reach = margin * vmax(segment->from_radius, segment->to_radius);
    return dot(moment, moment) < reach * reach * dot(axis, axis);
}

// A quick test that nearly all segments fail, by the ray's distance from the axis as it appears
// along the ray. That is never more than the true distance over the length of the ray's slopes.
INLINE vmask passes_near(const SegmentLanes *segment, const RayShear *ray) {
    const float rounding = 0x1p-19f;
    V2 from = seen_along(segment->from, ray), to = seen_along(segment->to, ray);
    V2 way = {to.x - from.x, to.y - from.y};
    vfloat stretch = 1 + 0.5f * vfma(ray->slope_x, ray->slope_x, square(ray->slope_y));
    vfloat width = vabs(way.x) + vabs(way.y);
    vfloat reach = vfma(vmax(segment->from_radius, segment->to_radius), stretch,
                        rounding * (vabs(segment->from.z) + vabs(segment->to.z) + width));
    vfloat aside = vabs(vfma(from.x, way.y, -from.y * way.x));
    vfloat beyond = vmax(vfma(from.x, way.x, from.y * way.y), -vfma(to.x, way.x, to.y * way.y));
    return vmax(aside, beyond) <= reach * width;
}

// The ray enters the sphere at w, from 0 to 1 along the segment, at the depth z(w) - sqrt(Q(w)),
// where Q(w) = r(w)^2 - |gap(w)|^2 = A w^2 + 2 B w + C. That depth is convex in w, so the hit is at
// its stationary point, or else at the nearer end. A flat curve is hit where Q is greatest instead.
INLINE Intersection hit_curves(const SegmentLanes *segment, const RayShear *ray) {
    vfloat from_z, to_z;
    V3 gap = gap_to(segment->from, ray, &from_z);
    V3 drift = sub(gap_to(segment->to, ray, &to_z), gap);
    vfloat radius = segment->from_radius, growth = segment->to_radius - radius;
    vfloat rise = to_z - from_z, rise_squared = rise * rise / ray->inverse_square;
    vfloat a = growth * growth - dot(drift, drift), b = radius * growth - dot(gap, drift);

    // B^2 - A C by Lagrange's identity, which does not cancel for a long, thin segment.
    V3 spread = sub(scale(drift, radius), scale(gap, growth)), moment = cross(gap, drift);
    vfloat discriminant = vmax(dot(spread, spread) - dot(moment, moment), 0);
    vmask is_flat = has_flag(segment->knots, KNOT_FLAT);
    vfloat slope = only_where(~is_flat, vsqrt(rise_squared * discriminant / (rise_squared - a)));
    vfloat onward = times_sign(rise, ray->t_per_z);
    vfloat w = vclamp((times_sign(slope, onward) - b) / a, 0, 1);
    // A ray that looks straight at the wider end sees only that.
    vmask sees_one_end = (a >= 0) & ((onward * growth <= 0) | (rise_squared <= a) | is_flat);
    w = vselect(sees_one_end, only_where(vselect(growth == 0, -onward, growth) > 0, splat(1)), w);

    gap = add_scaled(gap, drift, w);
    vfloat inside = square(vfma(growth, w, radius)) - dot(gap, gap);
    vfloat half_chord = only_where(~is_flat, vsqrt(vabs(inside) * ray->inverse_square));
    vfloat t = vfma(rise, w, from_z) * ray->t_per_z - half_chord * vabs(ray->t_per_z);
    vmask found = (inside > 0) & (t > 0) & (t <= ray->t_max);

    vmask is_at_tip = ((w == 0) & has_flag(segment->knots, KNOT_FIRST)) |
                      ((w == 1) & has_flag(segment->knots, KNOT_LAST));
    found &= ~(is_at_tip & has_flag(segment->knots, KNOT_UNCAPPED));

    // The sphere at a joint is partly inside the next segment, and a ribbon turns to face any ray.
    vmask is_doubtful = is_flat | (((w == 0) | (w == 1)) & ~is_at_tip);
    if (any(found & is_doubtful))
        found &= ~(is_doubtful & starts_in_line(segment));
    return (Intersection){found, t, .weights = {1 - w, w}};
}
