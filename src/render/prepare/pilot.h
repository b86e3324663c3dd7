// A pilot render: samples from all over the picture, apart from the film's and from the seed alone.
// Scenes are lit in any units, from a candle to lux, so firefly control and adaptive sampling need
// a scale. And light that only one path in thousands finds shows here, where no tile would see it.
#pragma once

#include <stdatomic.h>

#include "render/engine.h"

enum { REGIONS_ACROSS = 4 };

typedef struct {
    float brightness; // The mean radiance of what the camera sees, without lamps. 1 if it is black.
    float white;      // What a white surface would show in that light.
    // What each pixel needs, for such rare light to leave the picture's mean within about 0.5% and
    // each region's within 1.6%. A power of two, or 0 unless sampling is adaptive.
    uint32_t least_samples[REGIONS_ACROSS][REGIONS_ACROSS];
} Pilot;

// The samples that a pilot has taken so far.
typedef struct PilotSamples PilotSamples;

// The caller frees them. NULL when memory is out.
PilotSamples *pilot_samples_create(void);

// False if it is cancelled. Another call then goes on from `samples`, so that frequent
// cancellations cannot hold it up for ever. The engine must have started.
bool pilot_run(Engine *engine, const Kernel *kernel, const Job *job, bool is_adaptive,
               const atomic_bool *is_cancelled, PilotSamples *samples, Pilot *pilot);
