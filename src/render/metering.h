// What the camera typically sees, from a small grid of samples. Scenes are lit in any units, from a
// candle to lux, so the limit on fireflies and the automatic exposure need a scale.
#pragma once

#include "render/engine.h"

// Leaves the grid's samples in the workspace, and returns how many there are.
uint32_t sample_grid(const Kernel *kernel, const Job *job, Workspace *space);

// The mean radiance, without black samples and the brightest few.
float typical_brightness(const Kernel *kernel, const Job *job, Workspace *space);

// The share of white that the surfaces typically show, in the channel that is brightest in each.
float typical_lightness(const Kernel *kernel, const Job *job, Workspace *space);
