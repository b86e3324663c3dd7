// Learns where a scene's light comes from, if it is hard to find. docs/learning.md has the method.
//
// What is learned, and the first sample that it serves, depend on the world and its seed alone. So
// a resumed render or a part of one learns the very same.
#pragma once

#include "render/learning/audition.h"
#include "render/learning/tables.h"

typedef enum {
    TRAINING_SCOUTS,
    TRAINING_LEARNS,
    TRAINING_AUDITIONS,
    TRAINING_IS_KEPT, // It is done, in this phase and the next.
    TRAINING_IS_DROPPED,
} TrainingPhase;

typedef struct {
    TrainingPhase phase;
    uint32_t first_sample; // Those before it are taken unlearned, and the training waits for them.
    Tables tables;

    // Until it is done.
    uint32_t round;
    TrainingPaths paths;
    double path_count; // Of all the rounds that follow the scouting.
    Noise plain_noise;
    bool is_hard;
    Audition audition;
} Training;

// Whether there is more to do before a pixel's sample of that number can be taken.
bool training_is_due(const Training *training, uint32_t sample);

// Does one round. Another call goes on from a cancellation. The engine must have started, and
// `training` must not move afterwards.
WorkOutcome training_advance(Engine *engine, const Kernel *kernel, const Job *job,
                             const atomic_bool *is_cancelled, Training *training);

// For that sample, when no training is due. NULL where learning does not pay.
const Learned *training_result(const Training *training, uint32_t sample);

// Leaves it zeroed, and so not done.
void training_free(Training *training);
