// The kernels that trace a step's rays. Rays differ much in their cost, so a thread stays, and
// takes another when enough of its warp is idle (Aila and Laine 2009).
#pragma once

#include "device/kernels/track.h"

enum { IDLE_BEFORE_REFILL = WARP / 4 > 0 ? WARP / 4 : 1 };

// The thread's argument is QUEUE_ALIVE or QUEUE_SHADOWED.
INLINE void trace_queue(Thread thread, WalkMode mode) {
    const Constants *constants = thread.constants;
    const World *world = &constants->world;
    Counters *counters = counters_of(constants);
    bool is_shadow = thread.argument == QUEUE_SHADOWED;
    const uint32_t *queue = queue_of(constants, (QueueName)thread.argument);
    uint32_t count = counters->counts[thread.argument];
    RayCaster caster;
    caster_begin(world, alpha_rule_of(constants->task), &caster);

    WalkedScene scene = walked_scene(&caster.filter);
    Siblings stack[WALKER_STACK];
    Walker walker = {.link = LINK_DONE};
    Track *track = NULL;
    for (bool has_more = true;;) {
        bool is_idle = walker.link == LINK_DONE;
        if (is_idle && track) {
            store_hit(&walker.hit, is_shadow ? track->shadows.hits : &track->hit);
            track = NULL;
        }
        if (is_idle && has_more) {
            uint32_t place = atomic_add(&counters->rays_taken[is_shadow], 1);
            if (place < count) {
                track = track_at(constants, queue[place]);
                walker_start(&scene, is_shadow ? track->shadows.rays : track->paths.rays, &walker);
            }
        }
        int busy = count_in_warp(track);
        if (busy == 0)
            return;
        has_more = busy == WARP;
        do
            walker_step(&scene, mode, stack, &walker);
        while (count_in_warp(walker.link == LINK_DONE) < (has_more ? IDLE_BEFORE_REFILL : WARP));
    }
}

#define TRACING_KERNELS(variant, mode)                                                             \
    INLINE void closest_##variant##_kernel(Thread thread) {                                        \
        trace_queue(thread, mode);                                                                 \
    }                                                                                              \
    INLINE void any_##variant##_kernel(Thread thread) {                                            \
        trace_queue(thread, (mode) | WALKS_TO_ANY_HIT);                                            \
    }

TRACING_KERNELS(plain, 0)
TRACING_KERNELS(shapes, WALKS_ALL_SHAPES)
TRACING_KERNELS(curves, WALKS_ALL_SHAPES | WALKS_CURVES)
TRACING_KERNELS(filtered, WALKS_ALL_SHAPES | WALKS_CURVES | WALKS_FILTERED)

// For the same queue, once its rays have been traced.
INLINE void splats_kernel(Thread thread) {
    const Constants *constants = thread.constants;
    const World *world = &constants->world;
    bool is_shadow = thread.argument == QUEUE_SHADOWED;
    const uint32_t *queue = queue_of(constants, (QueueName)thread.argument);
    HitFilter filter = {world, .alpha_rule = alpha_rule_of(constants->task)};
    if (thread.index >= counters_of(constants)->counts[thread.argument])
        return;
    Track *track = track_at(constants, queue[thread.index]);
    filter.takes_veils =
        has_veils(world) && constants->task == TASK_LIGHT && !is_shadow && track->depth == 0;
    meet_splats(&filter, is_shadow ? track->shadows.rays : track->paths.rays,
                is_shadow && !may_have_panes(world), is_shadow ? track->shadows.hits : &track->hit);
}
