// Takes a render's samples, in sweeps over its share of the tiles.
#pragma once

#include "render/render.h"

typedef enum { RUN_FINISHED, RUN_FAILED, RUN_CANCELLED } RunOutcome;

// Goes on until a stopping rule is met.
RunOutcome render_run(Render *render);

// Adds that many samples to each pixel that is short of the noise target.
RunOutcome render_advance(Render *render, uint32_t samples);

// Brings the render's counts up to date, after its share has changed or its film was filled some
// other way. The render must be prepared.
void render_count_samples(Render *render);

// Works out only `samples`, which also depends on the pilot.
void render_find_level(Render *render);
