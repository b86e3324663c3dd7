// A thread runs a stage of kernel/integrator/ on a batch of one path. Between kernels, that batch
// is a track in the device's memory. It is one record, since the threads of a warp have paths from
// all over, and each then reads a few whole cache lines.
#pragma once

#include "device/kernels/tracing.h"
#include "device/layout.h"
#include "kernel/integrator/caster.h"

typedef union {
    struct {
        SampleId id;
        uint32_t depth;
        SlotQueue alive;
        SampleResult found;
        Hit hit;
        uint32_t sample; // Its number among the results.
        PathState paths;
        ShadowState shadows;
        Subtotals subtotals;
        WalkState walks;
        BranchState branches;
    };
    char room[TRACK_BYTES];
} Track;

_Static_assert(sizeof(Track) == TRACK_BYTES, "TRACK_BYTES must grow");
_Static_assert(offsetof(Track, hit) % 16 == 0, "records are moved in aligned rows");
_Static_assert(QUEUE_GROUND == (int)CLASS_GROUND && QUEUE_MISSED == (int)CLASS_MISS,
               "a class is a queue");

INLINE Counters *counters_of(const Constants *constants) {
    return IN_GLOBAL_MEMORY(constants->counters);
}

INLINE Track *track_at(const Constants *constants, uint32_t number) {
    return IN_GLOBAL_MEMORY((Track *)constants->tracks) + number;
}

INLINE uint32_t *queue_of(const Constants *constants, QueueName queue) {
    return IN_GLOBAL_MEMORY(constants->queues) + (size_t)queue * constants->track_count;
}

INLINE AlphaRule alpha_rule_of(DeviceTask task) {
    return task == TASK_DENOISER_GUIDES                 ? ALPHA_STRATIFIED
           : task == TASK_GUIDES || task == TASK_SURVEY ? ALPHA_ROUNDED
                                                        : ALPHA_BY_CHANCE;
}

// All that a stage is called with.
typedef struct {
    const Constants *constants;
    uint32_t number; // The track's.
    Track *track;
    Batch *batch;
    RadianceState *radiance;
    RayCaster *caster;
} Step;

typedef void Stage(const Step *step);

// The order within a queue differs from run to run. No path's light depends on it.
INLINE void enqueue(const Step *step, QueueName queue) {
    Counters *counters = counters_of(step->constants);
    uint32_t *count =
        queue >= QUEUE_ALIVE ? &counters->next_counts[queue] : &counters->counts[queue];
    queue_of(step->constants, queue)[atomic_add(count, 1)] = step->number;
}

INLINE void count_rays(const Constants *constants, const RayCaster *caster) {
    if (caster->ray_count > 0)
        atomic_add(&counters_of(constants)->tally.rays, caster->ray_count);
}

INLINE void run_on_track(const Constants *constants, uint32_t number, Stage *stage) {
    const World *world = &constants->world;
    Track *track = track_at(constants, number);
    Job job = {world,
               constants->albedo,
               constants->clamp,
               constants->white,
               constants->notes_finish,
               .photons = constants->has_photons ? &constants->photons : NULL,
               .learned = constants->has_learned ? &constants->learned : NULL};
    Batch batch = {world, &job,         &track->id,
                   1,     track->depth, .is_guiding = constants->task == TASK_DENOISER_GUIDES};
    RadianceState radiance = {
        &track->found.sample, constants->has_excess ? &track->found.excess : NULL,
        constants->has_transmitted ? &track->found.transmitted : NULL, &track->subtotals};
    RayCaster caster;
    caster_begin(world, alpha_rule_of(constants->task), &caster);
    stage(&(Step){constants, number, track, &batch, &radiance, &caster});
    count_rays(constants, &caster);
}

// The host does not know how long a queue is, so it launches threads enough for every track.
INLINE void run_on_queue(Thread thread, QueueName queue, Stage *stage) {
    if (thread.index < counters_of(thread.constants)->counts[queue])
        run_on_track(thread.constants, queue_of(thread.constants, queue)[thread.index], stage);
}

// For the paths that have started in this step.
INLINE void run_on_fresh(Thread thread, Stage *stage) {
    const Counters *counters = counters_of(thread.constants);
    uint32_t first = counters->counts[QUEUE_ALIVE] - counters->fresh_count;
    if (thread.index < counters->fresh_count)
        run_on_track(thread.constants,
                     queue_of(thread.constants, QUEUE_ALIVE)[first + thread.index], stage);
}

#define ONE_PATH (&(SlotQueue){1})
#define OWN_LANE ((Lanes){splat_int(0), ALL_LANES, 1})

INLINE SampleResult *result_of(const Step *step) {
    return IN_GLOBAL_MEMORY(step->constants->results) + step->track->sample;
}

// Queues a path that has been sorted, or returns false if it has ended.
INLINE bool enqueue_sorted(const Step *step, const SlotQueue classes[CLASS_COUNT]) {
    bool is_queued = false;
#pragma GCC unroll 16
    for (int i = 0; i < CLASS_COUNT; i++) {
        if (classes[i].count > 0) {
            enqueue(step, (QueueName)i);
            is_queued = true;
        }
    }
    return is_queued;
}
