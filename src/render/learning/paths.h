// Training paths: traces them, and works out what came of each of their vertices.
#pragma once

#include <stdatomic.h>

#include "base/list.h"
#include "render/engine.h"

enum { PATHS_IN_A_BATCH = 1024, NO_STEP = -1 };

// A vertex of a training path. Its light is the radiance that it sends back along the path.
typedef struct {
    float point[3];
    float throughput, matte;
    float direct;                   // By its shadow ray and its photons.
    float visible;                  // By its shadow ray alone,
    float unoccluded, light_weight; // which these two are of, as in TrainingVertex.
    float indirect;                 // By its bounce.
    float emitted;                  // The part of that which was found before the next step.
    float twin_light; // For a first step: what the other path of its pixel added to its own sample.
    float bsdf_pdf, learned_pdf, pdf;
    int32_t source;
    int32_t next;  // How many steps on in memory the path's next is, or NO_STEP.
    uint32_t node; // The leaf of the cells' tree that it is in.
    uint16_t sky_bin, bounce_bin;
    uint8_t side, round;
    bool is_first;
} Step;

typedef struct {
    Step *steps; // NULL until the batch has been traced.
    uint32_t count, round;
    uint64_t rays;
} PathBatch;

typedef LIST(PathBatch) TrainingPaths;

#define FOR_STEPS(step, paths)                                                                     \
    for (const PathBatch *batch_ = (paths)->items; batch_ < (paths)->items + (paths)->count;       \
         batch_++)                                                                                 \
        for (Step *step = batch_->steps; (step) < batch_->steps + batch_->count; (step)++)

// Adds a round's batches, which are spread over the picture. False when memory is out.
bool paths_add_round(TrainingPaths *paths, uint32_t round, uint32_t batch_count);

typedef enum { PATHS_DONE, PATHS_CANCELLED, PATHS_OUT_OF_MEMORY } PathsOutcome;

// Traces the batches that are still to do, so another call goes on from a cancellation.
PathsOutcome paths_trace(Engine *engine, const Kernel *kernel, const Job *job,
                         const atomic_bool *is_cancelled, TrainingPaths *paths);

// Frees the rounds before that one.
void paths_forget_before(TrainingPaths *paths, uint32_t round);
void paths_free(TrainingPaths *paths);
