#include "render/prepare/metering.h"

_Static_assert((int)GRID_CELLS <= (int)LARGEST_BATCH, "The grid is one batch.");

// Each round moves all samples within their cells, by Roberts's R2 sequence.
void grid_ids(const Settings *settings, uint32_t round, SampleId ids[GRID_CELLS]) {
    double across = fmod(0.5 + round * 0.7548776662, 1), down = fmod(0.5 + round * 0.569840291, 1);
    for (uint32_t row = 0, i = 0; row < GRID_SIDE; row++) {
        uint32_t y = (uint32_t)((row + down) * settings->height / GRID_SIDE);
        for (uint32_t column = 0; column < GRID_SIDE; column++, i++) {
            uint32_t x = (uint32_t)((column + across) * settings->width / GRID_SIDE);
            ids[i] = (SampleId){x | y << 16, round * GRID_CELLS + i};
        }
    }
}

void sample_grid(const Kernel *kernel, const Job *job, uint32_t round, Workspace *space) {
    grid_ids(&job->world->settings, round, space->ids);
    kernel->render(space->kernel, job, space->ids, GRID_CELLS, space->samples);
}
