// Bright lamps that the camera sees directly.
//
// A lamp is many times white, so the jagged edge that a few samples give it can be most of a
// picture's error, and a denoiser cannot mend that. Its light is taken out before denoising, and
// put back from more samples, which are cheap since they never bounce.
#pragma once

#include "render/render.h"

// Zeros where no lamp is near.
struct Glare {
    float in_film[3]; // The part of the film's mean that came straight from lamps.
    float refined[3]; // A better estimate of the same.
};

// Whether the scene could have any. Lamps that are blurred count as noise like any other.
bool glare_is_possible(const World *world);

// One for each pixel of the picture, traced for those of the share. The caller frees them. NULL
// after a report. The render must be prepared.
Glare *glare_trace(Render *render, Share share);
