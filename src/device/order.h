// What a device is asked for, a pixel at a time, and what it gives back.
#pragma once

#include "kernel/sums.h"

typedef enum {
    TASK_LIGHT,   // Adds samples of the path integrator to `sums`,
    TASK_PREVIEW, // or of the simple one.
    TASK_GUIDES,  // These two give `guide`, the samples' mean.
    TASK_DENOISER_GUIDES,
    TASK_SURVEY, // Gives `survey`, for the pixel's centre.
} DeviceTask;

typedef struct {
    _Alignas(16) uint32_t pixel; // As SampleId has it.
    uint32_t first_sample, sample_count;
    uint32_t samples_before; // The sum of the counts of the orders that come before it.
    union {
        PixelSums sums;
        Guide guide;
        Survey survey;
    };
} PixelOrder;
