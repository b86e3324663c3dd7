// The kernels for passes and the denoiser's guides, after kernel/integrator/guides.h and query.h.
// Paths that meet a mirror are bounced by the shading kernels of paths.h.
#pragma once

#include "device/kernels/track.h"
#include "kernel/integrator/query.h"
#include "kernel/integrator/stage/medium.h"
#include "kernel/integrator/stage/passes.h"
#include "kernel/integrator/stage/sort.h"

INLINE void note(const Step *step) {
    const Batch *batch = step->batch;
    Track *track = step->track;
    bool for_denoiser = step->constants->task == TASK_DENOISER_GUIDES;
    Guide *guide = &result_of(step)->guide;
    if (batch->depth == 0)
        *guide = (Guide){0};
    SegmentState segments;
    SlotQueue alive = {1}, scattered = segments.under_way = (SlotQueue){0};
    if (for_denoiser)
        fly_through_media(batch, step->caster, &segments, &track->paths, &track->hit, NULL, &alive,
                          &scattered);
    SlotQueue classes[CLASS_COUNT], mirrors;
    sort_paths(batch, &track->paths, &track->hit, &alive, classes);
    bool may_go_on = note_vertices(batch, for_denoiser, &scattered, &track->paths, &track->hit,
                                   guide, classes, &mirrors);
    classes[CLASS_GROUND].count = classes[CLASS_MISS].count = 0;
    if (!may_go_on || !enqueue_sorted(step, classes))
        enqueue(step, QUEUE_FREE);
}

INLINE void note_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_ALIVE, note);
}

INLINE void follow_mirror(const Step *step) {
    step->track->depth++;
    step->track->shadows.queue.count = 0;
    if (step->track->alive.count > 0)
        enqueue(step, QUEUE_ALIVE);
    else
        enqueue(step, QUEUE_FREE);
}

INLINE void follow_mirrors_kernel(Thread thread) {
    run_on_queue(thread, QUEUE_SHADED, follow_mirror);
}

// These two have a thread for each order.

INLINE void add_guides_kernel(Thread thread) {
    const Constants *constants = thread.constants;
    if (thread.index >= constants->order_count)
        return;
    PixelOrder *order = IN_GLOBAL_MEMORY(constants->orders) + thread.index;
    const SampleResult *results = IN_GLOBAL_MEMORY(constants->results) + order->samples_before;
    Guide sum = {0};
    for (uint32_t i = 0, count = order->sample_count; i < count; i++)
        add_guide(&results[i].guide, &sum);
    divide_guide(order->sample_count, &sum);
    order->guide = sum;
}

INLINE void survey_kernel(Thread thread) {
    const Constants *constants = thread.constants;
    if (thread.index >= constants->order_count)
        return;
    PixelOrder *order = IN_GLOBAL_MEMORY(constants->orders) + thread.index;
    RayCaster caster;
    caster_begin(&constants->world, alpha_rule_of(TASK_SURVEY), &caster);
    _Alignas(16) Ray ray;
    _Alignas(16) Hit hit;
    survey_pixels(&order->pixel, &caster, ONE_PATH, &ray, &hit, &order->survey);
}
