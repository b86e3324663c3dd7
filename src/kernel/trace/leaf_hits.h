// From what one ray has found in a leaf to its Hit. `numbers` are the leaf's primitives.
#pragma once

#include "kernel/trace/curves.h"
#include "kernel/trace/tracer.h"

// For curves it finds only those that the ray may hit, and confirm_curves does the rest.
INLINE Intersection hit_leaf(const void *leaf, LinkKind kind, int group,
                             const PreparedRay *prepared) {
    RayShear shear = shear_of(prepared);
    if (kind == LINK_SPHERES) {
        const SphereLeaf *spheres = leaf;
        return hit_spheres(load_centers(spheres, group, prepared),
                           load_group(spheres->radii, group), &shear);
    }
    if (kind == LINK_CURVES) {
        SegmentLanes segments = load_curves(leaf, group, prepared);
        return (Intersection){passes_near(&segments, &shear)};
    }
    Corners corners = load_corners(leaf, group, prepared);
    return hit_triangles(&corners, &shear);
}

// Returns whether the ray hits any.
INLINE bool confirm_curves(const CurveLeaf *leaf, const PreparedRay *prepared,
                           LeafHits *leaf_hits) {
    RayShear shear = shear_of(prepared);
    vmask found = NO_LANES;
    FOR_GROUPS (group) {
        SegmentLanes segments = load_curves(leaf, group, prepared);
        leaf_hits->groups[group] = hit_curves(&segments, &shear);
        found |= leaf_hits->groups[group].found;
    }
    return any(found);
}

// Drops the intersections that accept_hits refuses. Returns whether any are left.
static inline bool filter_leaf_hits(const Tracer *tracer, const RaySlot *slot,
                                    const uint32_t *numbers, LinkKind kind, LeafHits *leaf_hits) {
    vmask found = NO_LANES;
    for (int group = 0; group < GROUPS; group++) {
        Intersection *intersection = &leaf_hits->groups[group];
        filter_intersection(tracer->filter_context, tracer->filter_all, &tracer->rays[slot->ray],
                            slot->instance, slot->prepared.t_max, load_int_group(numbers, group),
                            ALL_LANES, kind, intersection);
        found |= intersection->found;
    }
    return any(found);
}

// Of the nearest intersections, the one with the lowest primitive.
INLINE int nearest_lane(const LeafHits *leaf_hits, const uint32_t *numbers) {
    vint distances[GROUPS], least = splat_int(INT32_MAX);
    FOR_GROUPS (group) {
        const Intersection *intersection = &leaf_hits->groups[group];
        distances[group] = ((vint)intersection->t | ~intersection->found) & INT32_MAX;
        least = min_int(least, distances[group]);
    }
    least = least_int(least);
    unsigned nearest = 0;
    FOR_GROUPS (group)
        nearest |= mask_bits(distances[group] == least) << group * LANES;
    int lane = __builtin_ctz(nearest);
    while ((nearest &= nearest - 1)) {
        int other = __builtin_ctz(nearest);
        if ((numbers[other] & ~PRIMITIVE_FILTERED) < (numbers[lane] & ~PRIMITIVE_FILTERED))
            lane = other;
    }
    return lane;
}

INLINE void record_nearest(const LeafHits *leaf_hits, const uint32_t *numbers, LinkKind kind,
                           RaySlot *slot, Hit *hit) {
    unsigned nearest = (unsigned)nearest_lane(leaf_hits, numbers), lane = nearest % LANES;
    const Intersection *intersection = &leaf_hits->groups[GROUPS > 1 ? nearest / LANES : 0];
    uint32_t primitive = numbers[nearest] & ~PRIMITIVE_FILTERED;
    float t = intersection->t[lane];
    if (t == slot->prepared.t_max && loses_tie(slot->instance, primitive, hit))
        return;
    hit->t = slot->prepared.t_max = t;
    if (kind != LINK_SPHERES) {
        const vfloat *weights = intersection->weights;
        float factor = 1 / (weights[0][lane] + weights[1][lane] + weights[2][lane]);
        hit->u = weights[1][lane] * factor;
        hit->v = weights[2][lane] * factor;
    } else {
        hit->u = hit->v = 0;
    }
    hit->primitive = primitive;
    hit->instance = slot->instance;
}

INLINE void record_any(const LeafHits *leaf_hits, const uint32_t *numbers, const RaySlot *slot,
                       Hit *hit) {
    unsigned found = 0;
    FOR_GROUPS (group)
        found |= mask_bits(leaf_hits->groups[group].found) << group * LANES;
    hit->primitive = numbers[__builtin_ctz(found)] & ~PRIMITIVE_FILTERED;
    hit->instance = slot->instance;
}
