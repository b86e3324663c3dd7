// The body of the loop in kernel/integrator/path.h, as a kernel for each stage (Laine, Karras and
// Aila 2013). One kernel for all of it would have too little room in its registers, and its threads
// would each be at another stage. device/wavefront.c launches them, in the order of this file.
#pragma once

#include "device/kernels/track.h"
#include "kernel/integrator/path.h"

// Where each path stops.

INLINE void sort(const Step *step) {
    SlotQueue classes[CLASS_COUNT];
    sort_paths(step->batch, &step->track->paths, &step->track->hit, ONE_PATH, classes);
    enqueue_sorted(step, classes);
}

INLINE void sort_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_ALIVE, sort);
}

INLINE void fly(const Step *step) {
    SegmentState segments;
    SlotQueue scattered = segments.under_way = (SlotQueue){0};
    fly_through_media(step->batch, step->caster, &segments, &step->track->paths, &step->track->hit,
                      step->radiance, ONE_PATH, &scattered);
    if (scattered.count > 0)
        enqueue(step, QUEUE_SCATTERED);
    else
        sort(step);
}

// In place of `sort`, where there are media.
INLINE void fly_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_ALIVE, fly);
}

INLINE void resume(const Step *step) {
    Track *track = step->track;
    SlotQueue classes[CLASS_COUNT] = {0}, scattered = {0};
    sort_branches(step->batch, &track->hit, &track->paths, &track->branches, classes, &scattered);
    if (!enqueue_sorted(step, classes))
        enqueue(step, QUEUE_SCATTERED);
}

INLINE void resume_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_RESUMED, resume);
}

// The path lives on if `alive` has it.
INLINE void end_shading(const Step *step, SlotQueue alive) {
    step->track->alive = alive;
    if (step->track->shadows.queue.count > 0)
        enqueue(step, QUEUE_SHADOWED);
    enqueue(step, QUEUE_SHADED);
}

INLINE void walk(const Step *step) {
    Track *track = step->track;
    SlotQueue exited = {0};
    walk_under_surfaces(step->batch, step->caster, &track->walks, &track->paths, &track->hit,
                        &exited);
    if (exited.count > 0)
        enqueue(step, (QueueName)MATERIAL_DIFFUSE);
    else
        end_shading(step, exited);
}

INLINE void walk_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_ENTERING, walk);
}

// What it finds there.

INLINE void end_escaped(const Step *step) {
    end_escaped_paths(step->batch, ONE_PATH, &step->track->hit, &step->track->paths,
                      step->radiance);
    end_shading(step, (SlotQueue){0});
}

INLINE void escape_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_MISSED, end_escaped);
}

INLINE void shade_ground(const Step *step) {
    Track *track = step->track;
    SlotQueue leaving = {0}, alive = {0};
    catch_shadows(step->batch, ONE_PATH, &track->hit, &track->paths, &track->shadows,
                  step->radiance, &leaving);
    leave_ground(step->batch, &track->paths, step->caster, &track->hit, &leaving, &alive);
    end_shading(step, alive);
}

INLINE void ground_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_GROUND, shade_ground);
}

INLINE void shade_surface(const Step *step, MaterialType type) {
    Track *track = step->track;
    SlotQueue alive = {0};
    if (has_bsdf(type) || type == MATERIAL_EMISSIVE)
        shade(step->batch, type, OWN_LANE, &track->hit, &track->paths, &track->shadows,
              &track->walks, &track->branches, step->radiance, &alive);
    end_shading(step, alive);
}

#define MATERIAL_TYPE(NAME, name, ...)                                                             \
    INLINE void shade_##name(const Step *step) {                                                   \
        shade_surface(step, MATERIAL_##NAME);                                                      \
    }                                                                                              \
    INLINE void shade_##name##_kernel(Thread thread) {                                             \
        run_on_queue(thread, (QueueName)MATERIAL_##NAME, shade_##name);                            \
    }
#include "plugins/materials.h"

INLINE void shade_medium(const Step *step) {
    Track *track = step->track;
    SlotQueue alive = {0};
    shade_media(step->batch, ONE_PATH, &track->hit, &track->paths, &track->shadows,
                &track->branches, step->radiance, &alive);
    end_shading(step, alive);
}

INLINE void medium_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_SCATTERED, shade_medium);
}

// After its shadow ray has been traced.

INLINE void finish_shadow(const Step *step) {
    SegmentState segments;
    segments.under_way.count = 0;
    finish_shadows(step->batch, &step->track->paths, step->caster, &segments, &step->track->shadows,
                   step->radiance);
}

INLINE void attenuate_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_SHADOWED, finish_shadow);
}

INLINE void advance(const Step *step) {
    const Batch *batch = step->batch;
    Track *track = step->track;
    if (!attenuates_shadows(batch->world))
        finish_shadow(step);
    track->shadows.is_for_backdrop = false;
    resume_branches(batch, &track->alive, &track->walks.entering, &track->paths, &track->hit,
                    &track->branches);
    bool may_go_on = ++track->depth <= deepest_vertex(batch);
    if (may_go_on && track->alive.count > 0) {
        enqueue(step, QUEUE_ALIVE);
    } else if (may_go_on && track->walks.entering.count > 0) {
        enqueue(step, QUEUE_ENTERING);
    } else if (may_go_on && track->branches.resumed.count > 0) {
        enqueue(step, QUEUE_RESUMED);
    } else {
        finish_radiance(batch, ONE_PATH, &track->paths, step->radiance);
        finish_backdrop(batch, ONE_PATH, &track->paths, step->radiance);
        *result_of(step) = track->found;
        enqueue(step, QUEUE_FREE);
    }
}

INLINE void advance_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_SHADED, advance);
}

// The simple integrator's paths end at their first hits.

INLINE void preview(const Step *step) {
    Track *track = step->track;
    SlotQueue classes[CLASS_COUNT];
    sort_paths(step->batch, &track->paths, &track->hit, ONE_PATH, classes);
    end_previews(step->batch, classes, &track->paths, &track->hit, step->radiance);
    *result_of(step) = track->found;
    enqueue(step, QUEUE_FREE);
}

INLINE void preview_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_ALIVE, preview);
}

// A thread for each order, when all paths have ended.
INLINE void add_samples_kernel(Thread thread) {
    const Constants *constants = thread.constants;
    if (thread.index >= constants->order_count)
        return;
    PixelOrder *order = IN_GLOBAL_MEMORY(constants->orders) + thread.index;
    const SampleResult *results = IN_GLOBAL_MEMORY(constants->results) + order->samples_before;
    PixelSums sums = order->sums;
    for (uint32_t i = 0, count = order->sample_count; i < count; i++) {
        if (!add_sample(&results[i].sample,
                        constants->has_transmitted ? &results[i].transmitted : NULL, &sums.sample,
                        sums.transmitted))
            sums.bad_samples++;
        else if (constants->has_excess)
            add_excess(&results[i].excess, &sums.excess);
    }
    order->sums = sums;
}
