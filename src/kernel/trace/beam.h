// Bounds around the rays of a packet, and tests that find what none of the rays can hit. For boxes
// this is the interval arithmetic of Boulos, Wald and Shirley 2006, "Geometric and arithmetic
// culling methods for entire ray packets".
#pragma once

#include "kernel/trace/curves.h"

// A cull errs on the safe side by this share of the numbers that go into it, which is several
// times what rounding can move it and the exact test apart.
#define CULL_MARGIN 0x1p-19f

// The rays as the world or one instance sees them.
typedef struct {
    RayShear shears[GROUPS], middle;
    V2 spread;             // No ray's slopes are farther from the middle's.
    PreparedRay prepared;  // What the rays share. It enters each plane as the first ray does,
    float exit_inverse[3]; // and leaves it as the last.
    uint32_t instance;
} Beam;

INLINE V3 v3_min(V3 a, V3 b) {
    return (V3){vmin(a.x, b.x), vmin(a.y, b.y), vmin(a.z, b.z)};
}

INLINE V3 v3_max(V3 a, V3 b) {
    return (V3){vmax(a.x, b.x), vmax(a.y, b.y), vmax(a.z, b.z)};
}

INLINE vmask same_as_first(vfloat x, vfloat first) {
    return (vint)x == ((vint)first)[0];
}

// Whether the rays can share a PreparedRay with the first of `first`.
INLINE bool run_together(const PreparedRays *prepared, const PreparedRays *first) {
    return all(are_valid(prepared) & same_as_first(prepared->origin.x, first->origin.x) &
               same_as_first(prepared->origin.y, first->origin.y) &
               same_as_first(prepared->origin.z, first->origin.z) &
               (prepared->entry_bytes == first->entry_bytes[0]) &
               (prepared->axis_bytes == first->axis_bytes[0]));
}

INLINE void bound_inverses(const PreparedRays prepared[GROUPS], V3 origin, Beam *beam) {
    V3 sign = prepared->inverse, low = v3_abs(sign), high = low;
    for (int group = 1; group < GROUPS; group++) {
        low = v3_min(low, v3_abs(prepared[group].inverse));
        high = v3_max(high, v3_abs(prepared[group].inverse));
    }
    low = (V3){times_sign(least_lane(low.x), sign.x), times_sign(least_lane(low.y), sign.y),
               times_sign(least_lane(low.z), sign.z)};
    high =
        (V3){times_sign(greatest_lane(high.x), sign.x), times_sign(greatest_lane(high.y), sign.y),
             times_sign(greatest_lane(high.z), sign.z)};
    store_first_lane(beam->prepared.inverse, low);
    store_first_lane(beam->prepared.entry_offset, plane_offsets(origin, low, -1));
    store_first_lane(beam->exit_inverse, high);
    store_first_lane(beam->prepared.exit_offset, plane_offsets(origin, high, 1));
}

INLINE void bound_slopes(Beam *beam) {
    V2 low = {beam->shears->slope_x, beam->shears->slope_y}, high = low;
    for (const RayShear *shear = beam->shears + 1; shear < beam->shears + GROUPS; shear++) {
        low = (V2){vmin(low.x, shear->slope_x), vmin(low.y, shear->slope_y)};
        high = (V2){vmax(high.x, shear->slope_x), vmax(high.y, shear->slope_y)};
    }
    low = (V2){least_lane(low.x), least_lane(low.y)};
    beam->spread =
        (V2){0.5f * (greatest_lane(high.x) - low.x), 0.5f * (greatest_lane(high.y) - low.y)};
    vfloat x = low.x + beam->spread.x, y = low.y + beam->spread.y;
    beam->middle = (RayShear){x, y, .inverse_square = 1 / (x * x + y * y + 1)};
}

// False if the rays differ in their origin, their octant or their axes.
INLINE bool make_beam(const Rays rays[GROUPS], uint32_t instance, Beam *beam) {
    PreparedRays prepared[GROUPS];
    FOR_GROUPS (group) {
        const PreparedRays *made = &prepared[group];
        prepared[group] = prepare_rays(&rays[group]);
        if (!run_together(made, prepared))
            return false;
        beam->shears[group] =
            (RayShear){made->slope.x, made->slope.y, made->t_per_z, made->inverse_square};
    }
    beam->prepared.entry_bytes = prepared->entry_bytes[0];
    beam->prepared.exit_bytes = prepared->exit_bytes[0];
    beam->prepared.axis_bytes = prepared->axis_bytes[0];
    store_first_lane(beam->prepared.origin, prepared->origin);
    beam->instance = instance;
    bound_inverses(prepared, rays->origin, beam);
    bound_slopes(beam);
    return true;
}

// An edge function is linear in the ray's slopes. Gives its value for the middle ray, and how far
// from that it can be for the others.
INLINE V2 edge_range(V2 from, vfloat from_z, V2 to, vfloat to_z, V2 spread, vfloat margin) {
    vfloat along_x = vfma(from.y, to_z, -(to.y * from_z)),
           along_y = vfma(from.x, to_z, -(to.x * from_z));
    return (V2){edge_function(from, to),
                vfma(vabs(along_x), spread.x, vfma(vabs(along_y), spread.y, margin))};
}

INLINE vmask may_hit_triangles(const Corners *corners, const Beam *beam) {
    V2 a = seen_along(corners->a, &beam->middle), b = seen_along(corners->b, &beam->middle),
       c = seen_along(corners->c, &beam->middle), spread = beam->spread;
    vfloat az = corners->a.z, bz = corners->b.z, cz = corners->c.z;
    vfloat depth = largest(v3_abs((V3){az, bz, cz}));
    vfloat width = largest(v3_abs((V3){a.x, b.x, c.x})) + largest(v3_abs((V3){a.y, b.y, c.y}));
    width = vfma(depth, spread.x + spread.y + CULL_MARGIN, width);
    vfloat margin = CULL_MARGIN * width * (width + depth);
    V2 wa = edge_range(b, bz, c, cz, spread, margin), wb = edge_range(c, cz, a, az, spread, margin),
       wc = edge_range(a, az, b, bz, spread, margin);
    return (vmin(wa.x + wa.y, vmin(wb.x + wb.y, wc.x + wc.y)) >= 0) |
           (vmax(wa.x - wa.y, vmax(wb.x - wb.y, wc.x - wc.y)) <= 0);
}

// The angle between two rays is at most the distance between their slopes.
INLINE vmask may_hit_spheres(V3 center, vfloat radius, const Beam *beam) {
    vfloat closest;
    V3 gap = gap_to(center, &beam->middle, &closest);
    vfloat angle = beam->spread.x + beam->spread.y + CULL_MARGIN;
    vfloat reach = vfma(vabs(center.x) + vabs(center.y) + vabs(center.z), angle, radius);
    return dot(gap, gap) <= reach * reach;
}

// By the distance from the middle ray to each segment's axis.
INLINE vmask may_hit_curves(const SegmentLanes *segment, const Beam *beam) {
    vfloat closest;
    V3 gap = gap_to(segment->from, &beam->middle, &closest);
    V3 drift = sub(gap_to(segment->to, &beam->middle, &closest), gap);
    gap = add_scaled(gap, drift, vclamp(-dot(gap, drift) / vmax(dot(drift, drift), FLT_MIN), 0, 1));
    V3 farthest = v3_max(v3_abs(segment->from), v3_abs(segment->to));
    vfloat angle = beam->spread.x + beam->spread.y + CULL_MARGIN;
    vfloat reach = vfma(farthest.x + farthest.y + farthest.z, angle,
                        vmax(segment->from_radius, segment->to_radius));
    return dot(gap, gap) <= reach * reach;
}
