// A small grid of samples over the whole picture, for the pilot and for automatic exposure.
#pragma once

#include "render/engine.h"

enum { GRID_SIDE = 64, GRID_CELLS = GRID_SIDE * GRID_SIDE };

// Lists a sample for each cell. Each round has samples of its own.
void grid_ids(const Settings *settings, uint32_t round, SampleId ids[GRID_CELLS]);

// Leaves those samples in the workspace.
void sample_grid(const Kernel *kernel, const Job *job, uint32_t round, Workspace *space);
