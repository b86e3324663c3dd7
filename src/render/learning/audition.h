// Tries what was learned beside plain sampling, on a few pixels, to find whether it repays its
// cost.
//
// Training paths cannot tell. A pixel's samples are stratified, which removes most of the noise of
// smooth light, and learned directions keep less of that gain.
#pragma once

#include "render/learning/paths.h"

enum { AUDITION_BATCHES = 24 };

typedef struct {
    double variance; // Relative, and summed over pixels.
    uint64_t rays;
} Score;

typedef struct {
    struct {
        bool is_done;
        Score plain, learned;
    } batches[AUDITION_BATCHES];
} Audition;

// False if it is cancelled. Another call goes on from there.
bool audition_run(Engine *engine, const Kernel *kernel, const Job *job, const Learned *learned,
                  const atomic_bool *is_cancelled, Audition *audition);

bool audition_is_passed(const Audition *audition);
