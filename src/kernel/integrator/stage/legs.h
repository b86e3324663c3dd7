// Takes rays through media a leg at a time: from one boundary to the next.
//
// Ordinary rays do not see a `volume`'s boundary, so a ray's end is known before its legs are. They
// are found by tracing the same ray again for each, past all that it has crossed. Nothing is
// stepped over, so a boundary may lie in the same place as a wall, or as another boundary.
#pragma once

#include "kernel/integrator/wave.h"
#include "kernel/medium/medium.h"
#include "kernel/medium/surroundings.h"

enum { MOST_LEGS = 256 }; // The last reaches the ray's end, whatever lies between.

// Lets the rays of a queue go on from a contact. `to` is the paths' surroundings or the shadows'.
static void pass_surroundings(Wave *wave, SolidKeys *to, vint slot, const Contact *contact,
                              vfloat exit_side) {
    store_keys(to, slot,
               surroundings_after(contact, load_keys(wave->surroundings, slot), exit_side));
}

INLINE void set_out(Wave *wave, vint slot, Rays rays) {
    // A boundary that rounding might put on either side of the end is not crossed.
    const float margin = 8 * ROUNDING_BOUND;
    scatter_row(wave->crossed, slot, t, (Row){0});
    FOR_LANES (lane)
        wave->leg_ends[slot[lane]] = rays.t_max[lane];
    rays.t_max = vmax(rays.t_max * (1 - margin) - margin * largest(v3_abs(rays.origin)), 0);
    store_rays(wave->leg_rays, slot, rays);
}

// For rays that have been traced. They end at their hits, if they have any.
INLINE void start_legs(Wave *wave, Lanes lanes, const Ray *traced) {
    Rays rays = load_rays(traced, lanes.slot);
    Hits hits = load_hits(wave->hits, lanes.slot);
    vfloat unit = length(rays.direction);
    rays.t_max = unit * vselect(hits.primitive >= 0, hits.t, rays.t_max);
    rays.direction = scale(rays.direction, 1 / unit);
    set_out(wave, lanes.slot, rays);
    queue_add(&wave->on_legs, lanes.slot, lanes.is_real);
}

// Traces `leg_rays` into `leg_hits`. They see only surfaces with the material flag, and if `after`
// is given, only beyond those hits.
static void trace_flagged(Wave *wave, SlotQueue *queue, int32_t flag, const Hit *after) {
    wave->filter = (HitFilter){wave->world, .only = flag, .rays = wave->leg_rays, .after = after};
    wave->tally.rays += queue_seal(queue);
    TRACING.closest(&wave->tracer, wave->leg_rays, queue->slots, queue->count, wave->leg_hits);
    wave_hide(wave, 0, 0);
}

static void find_next_boundaries(Wave *wave, int leg) {
    wave->at_boundary.count = 0;
    if (world_has(wave, IS_INVISIBLE) && leg + 1 < MOST_LEGS)
        trace_flagged(wave, &wave->on_legs, IS_INVISIBLE, wave->crossed);
    else
        for (uint32_t i = 0; i < wave->on_legs.count; i++)
            wave->leg_hits[wave->on_legs.slots[i]].primitive = NO_PRIMITIVE;
}

typedef struct {
    Rays rays;    // From the leg's start, with its length as t_max.
    vfloat start; // How far along the whole ray that is.
    vint medium;
    vmask is_last;
} Leg;

INLINE Leg load_leg(const Wave *wave, vint slot, const SolidKeys *surroundings) {
    Solids around = load_keys(surroundings, slot);
    Hits next = load_hits(wave->leg_hits, slot);
    Leg leg = {load_rays(wave->leg_rays, slot), gather_row(wave->crossed, slot, t).x,
               medium_around(&around), next.primitive < 0};
    leg.rays.origin = add_scaled(leg.rays.origin, leg.rays.direction, leg.start);
    leg.rays.t_max = vselect(leg.is_last, gather_float(wave->leg_ends, slot), next.t) - leg.start;
    return leg;
}

// Puts the boundary that the rays have reached behind them, and queues them for another leg.
INLINE void reach_boundary(Wave *wave, Lanes lanes, Contact *contact) {
    Rays rays = load_rays(wave->leg_rays, lanes.slot);
    Hits hits = load_hits(wave->leg_hits, lanes.slot);
    contact_find(wave->world, &rays, &hits, contact);
    FOR_LANES (lane)
        wave->crossed[lanes.slot[lane]] = wave->leg_hits[lanes.slot[lane]];
    queue_add(&wave->on_legs, lanes.slot, lanes.is_real);
}

static void cross_boundary(Wave *wave, Lanes lanes, SolidKeys *surroundings) {
    Contact contact;
    reach_boundary(wave, lanes, &contact);
    store_keys(surroundings, lanes.slot,
               surroundings_after(&contact, load_keys(surroundings, lanes.slot), -contact.side));
}

// Runs `stage(wave, lanes, leg, ...)` on each leg of the queued rays. It queues those that go on
// in `at_boundary`.
#define RUN_LEGS(stage, wave, surroundings, ...)                                                   \
    for (int leg = 0; (wave)->on_legs.count > 0; leg++) {                                          \
        find_next_boundaries(wave, leg);                                                           \
        RUN_STAGE(stage, wave, &(wave)->on_legs, leg, ##__VA_ARGS__);                              \
        (wave)->on_legs.count = 0;                                                                 \
        RUN_STAGE(cross_boundary, wave, &(wave)->at_boundary, surroundings);                       \
    }
