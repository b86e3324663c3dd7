// Learns where a scene's light comes from, if it is hard to find. docs/learning.md has the method.
//
// What is learned depends on the world and its seed alone, and then stays as it is, so a resumed
// render or a part of one learns the very same.
#pragma once

#include "render/learning/tables.h"

typedef struct {
    bool is_done, is_useful;
    Tables tables;

    // Until it is done.
    uint32_t round;
    TrainingPaths paths;
    double steps_for_a_path, rays_for_a_path; // These are of the paths that had learned nothing.
    Noise plain_noise;
    bool is_hard;
} Training;

// Sets `job->learned`, to NULL where learning would not pay. Another call goes on from a
// cancellation. The engine must have started, and `training` must not move afterwards.
PathsOutcome training_run(Engine *engine, const Kernel *kernel, const atomic_bool *is_cancelled,
                          Training *training, Job *job);

// NULL unless it is done and useful.
const Learned *training_result(const Training *training);

// Leaves it zeroed, and so not done.
void training_free(Training *training);
