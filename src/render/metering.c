#include "render/metering.h"

enum { GRID_SIDE = 64 };
_Static_assert(GRID_SIDE *GRID_SIDE <= LARGEST_BATCH, "The grid is one batch.");

static int by_size(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

uint32_t sample_grid(const Kernel *kernel, const Job *job, Workspace *space) {
    const Settings *settings = &job->scene->settings;
    for (uint32_t i = 0; i < GRID_SIDE * GRID_SIDE; i++) {
        uint32_t x = (2 * (i % GRID_SIDE) + 1) * (uint32_t)settings->width / (2 * GRID_SIDE);
        uint32_t y = (2 * (i / GRID_SIDE) + 1) * (uint32_t)settings->height / (2 * GRID_SIDE);
        space->ids[i] = (SampleId){x | y << 16, i};
    }
    kernel->render(space->kernel, job, space->ids, GRID_SIDE * GRID_SIDE, space->samples);
    return GRID_SIDE * GRID_SIDE;
}

float typical_brightness(const Kernel *kernel, const Job *job, Workspace *space) {
    const double share_kept = 0.98; // Lamps in view, and fireflies, are not typical.
    sample_grid(kernel, job, space);
    float levels[GRID_SIDE * GRID_SIDE];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const float *color = space->samples[i].color;
        levels[count] = fmaxf(color[0], fmaxf(color[1], color[2]));
        count += levels[count] > 0 && isfinite(levels[count]);
    }
    qsort(levels, count, sizeof *levels, by_size);
    size_t kept = (size_t)(share_kept * (double)count);
    double sum = 0;
    for (size_t i = 0; i < kept; i++)
        sum += levels[i];
    return kept > 0 ? (float)(sum / (double)kept) : 0;
}

// Even black things have a sheen.
#define DARKEST_SURFACE 0.04

static void sample_colors(const Kernel *kernel, const Job *job, Workspace *space) {
    Frozen flatly_lit = *job->scene;
    flatly_lit.settings.integrator = INTEGRATOR_SIMPLE;
    flatly_lit.settings.ambient = 1;
    flatly_lit.settings.shows_environment = false;
    sample_grid(kernel, &(Job){.scene = &flatly_lit}, space);
}

float typical_lightness(const Kernel *kernel, const Job *job, Workspace *space) {
    const double sky = 0.6; // Where it is in view, it is exposed as a pale wall would be.
    sample_colors(kernel, job, space);
    double sum = 0, seen = 0;
    for (size_t i = 0; i < GRID_SIDE * GRID_SIDE; i++) {
        const Sample *sample = &space->samples[i];
        double open = job->scene->settings.shows_environment ? 1 - sample->alpha : 0;
        double color = vec3_largest(vec3_load(sample->color));
        sum += sample->alpha * fmin(fmax(color, DARKEST_SURFACE), 1) + open * sky;
        seen += sample->alpha + open;
    }
    return seen > 0 ? (float)(sum / seen) : 1;
}
