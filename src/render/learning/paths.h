// Training paths: traces them, and works out what came of each of their vertices.
#pragma once

#include <stdatomic.h>

#include "base/list.h"
#include "render/engine.h"

enum { PATHS_IN_A_BATCH = 1024, NO_STEP = -1 };

typedef int16_t PackedDirection[3];

static inline Vec3 unpack_direction(const PackedDirection packed) {
    return vec3_scale(vec3(packed[0], packed[1], packed[2]), 1.0 / INT16_MAX);
}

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
    PackedDirection to_light, bounce;
    uint16_t sky_bin, bounce_bin;
    uint8_t side, round;
    bool is_first;
} Step;

// What a step and the rest of its path added to their sample.
static inline double light_brought(const Step *step) {
    return (double)step->throughput * (step->direct + step->indirect);
}

typedef struct {
    Step *steps; // NULL until the batch has been traced.
    uint32_t count, round, group_size;
    uint64_t rays;
} PathBatch;

typedef LIST(PathBatch) TrainingPaths;

#define FOR_STEPS(step, paths)                                                                     \
    for (const PathBatch *batch_ = (paths)->items;                                                 \
         batch_ && batch_ < (paths)->items + (paths)->count; batch_++)                             \
        for (Step *step = batch_->steps; (step) && (step) < batch_->steps + batch_->count; (step)++)

// For one of a round's batches. Each pixel that is chosen gets `group_size` samples in a row, which
// is a power of two. No pixel of the picture takes samples with their numbers.
void choose_samples(const Settings *settings, uint32_t round, size_t batch, size_t batch_count,
                    uint32_t group_size, SampleId ids[PATHS_IN_A_BATCH]);

// Adds a round's batches, which are spread over the picture. Groups are of two paths or more,
// since the difference within a pair shows their noise. False when memory is out.
bool paths_add_round(TrainingPaths *paths, uint32_t round, uint32_t batch_count,
                     uint32_t group_size);

// Traces the batches that are still to do, so another call goes on from a cancellation.
WorkOutcome paths_trace(Engine *engine, const Kernel *kernel, const Job *job,
                        const atomic_bool *is_cancelled, TrainingPaths *paths);

// Frees the rounds before that one.
void paths_forget_before(TrainingPaths *paths, uint32_t round);
void paths_free(TrainingPaths *paths);
