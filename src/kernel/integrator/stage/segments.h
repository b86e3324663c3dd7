// Takes rays through media a segment at a time: from one boundary to the next.
//
// Ordinary rays do not see a `volume`'s boundary, so a ray's end is known before its segments are.
// They are found by tracing the same ray again for each, past all that it has crossed. Nothing is
// stepped over, so a boundary may lie in the same place as a wall, or as another boundary.
//
// After start_segments, and while any rays are `under_way`: call find_next_boundaries, work on each
// ray's segment, queue those that go on in `at_boundary`, and call cross_boundaries.
#pragma once

#include "kernel/integrator/caster.h"
#include "kernel/medium/boundaries.h"
#include "kernel/medium/medium.h"
#include "kernel/medium/surroundings.h"

enum { MOST_SEGMENTS = 256 }; // The last reaches the ray's end, whatever lies between.

// The rays have unit directions.
INLINE void start_first_segment(Lanes lanes, Rays rays, SegmentState *segments) {
    // A boundary that rounding might put on either side of the end is not crossed.
    const float margin = 8 * ROUNDING_BOUND;
    store_fields(Hits, segments->crossed, lanes.slot, .t = splat(0));
    scatter_float(segments->ends, lanes.slot, rays.t_max);
    rays.t_max = vmax(rays.t_max * (1 - margin) - margin * largest(v3_abs(rays.origin)), 0);
    store_rays(segments->rays, lanes.slot, rays);
}

// For rays that have been traced. They end at their hits, if they have any.
static void start_segments(const SlotQueue *queue, const Ray *all_rays, const Hit *all_hits,
                           SegmentState *segments) {
    FOR_QUEUE (lanes, queue) {
        Rays rays = load_rays(all_rays, lanes.slot);
        Hits hits = load_hits(all_hits, lanes.slot);
        vfloat unit = length(rays.direction);
        rays.t_max = unit * vselect(hits.primitive >= 0, hits.t, rays.t_max);
        rays.direction = scale(rays.direction, 1 / unit);
        start_first_segment(lanes, rays, segments);
        queue_add(&segments->under_way, lanes.slot, lanes.is_real);
    }
}

// `number` counts the segments that are behind the rays.
static void find_next_boundaries(const World *world, int number, RayCaster *caster,
                                 SegmentState *segments) {
    SlotQueue *queue = &segments->under_way;
    segments->at_boundary.count = segments->in_matter.count = 0;
    if (world->media.boundaries.count > 0) {
        FOR_QUEUE (lanes, queue) {
            Rays rays = load_rays(segments->rays, lanes.slot);
            Hits crossed = load_hits(segments->crossed, lanes.slot);
            store_lanes(Hits, segments->next, lanes.slot,
                        find_listed_boundaries(world, &rays, &crossed));
        }
    } else if (world_has(world, IS_INVISIBLE) && number + 1 < MOST_SEGMENTS) {
        cast_at_flagged(caster, IS_INVISIBLE, segments->crossed, segments->rays, queue,
                        segments->next);
    } else {
        for (uint32_t i = 0; i < queue->count; i++)
            segments->next[queue_slot(queue, i)].primitive = NO_PRIMITIVE;
    }
}

// Queues the rays that have something to fly through as `in_matter`, so that they fill the lanes.
// The others are queued at their boundaries at once. Returns those of them that have none ahead.
INLINE vmask pass_empty_segments(const World *world, Lanes lanes, const SolidKeys *surroundings,
                                 SegmentState *segments) {
    Solids around = load_keys(surroundings, lanes.slot);
    vint medium = medium_around(&around);
    vmask is_empty = (medium == EMPTY_MEDIUM) |
                     ((medium == STAGE_MEDIUM) & mask_if(world->media.stage_is_empty));
    vmask is_last = load_field(segments->next, lanes.slot, primitive) < 0;
    queue_add(&segments->in_matter, lanes.slot, lanes.is_real & ~is_empty);
    queue_add(&segments->at_boundary, lanes.slot, lanes.is_real & is_empty & ~is_last);
    return lanes.is_real & is_empty & is_last;
}

typedef struct {
    Rays rays;    // From the segment's start, with its length as t_max.
    vfloat start; // How far along the whole ray that is.
    vint medium;
    vmask is_last;
} Segment;

INLINE Segment load_segment(const SegmentState *segments, const SolidKeys *surroundings,
                            vint slot) {
    Solids around = load_keys(surroundings, slot);
    Hits next = load_hits(segments->next, slot);
    Rays rays = load_rays(segments->rays, slot);
    vfloat start = load_field(segments->crossed, slot, t);
    vmask is_last = next.primitive < 0;
    rays.origin = add_scaled(rays.origin, rays.direction, start);
    rays.t_max = vselect(is_last, gather_float(segments->ends, slot), next.t) - start;
    return (Segment){rays, start, medium_around(&around), is_last};
}

// Puts the boundary that the rays have reached behind them, and queues them for another segment.
INLINE void reach_boundary(const World *world, Lanes lanes, SegmentState *segments,
                           Contact *boundary) {
    Rays rays = load_rays(segments->rays, lanes.slot);
    Hits hits = load_hits(segments->next, lanes.slot);
    contact_find(world, &rays, &hits, boundary);
    FOR_LANES (lane)
        segments->crossed[lanes.slot[lane]] = segments->next[lanes.slot[lane]];
    queue_add(&segments->under_way, lanes.slot, lanes.is_real);
}

// Only the rays in `at_boundary` stay under way. `surroundings` are the paths' or the shadows'.
static void cross_boundaries(const World *world, SegmentState *segments, SolidKeys *surroundings) {
    segments->under_way.count = 0;
    FOR_QUEUE (lanes, &segments->at_boundary) {
        Contact boundary;
        reach_boundary(world, lanes, segments, &boundary);
        Solids before = load_keys(surroundings, lanes.slot);
        store_keys(surroundings, lanes.slot, surroundings_after(&boundary, before, -boundary.side));
    }
}
