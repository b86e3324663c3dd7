// The `image` and `render` settings, as plain values.
#pragma once

#include "image/display.h"

typedef enum { INTEGRATOR_PATH, INTEGRATOR_SIMPLE, INTEGRATOR_REFERENCE } Integrator;

typedef enum { ESTIMATOR_MIS, ESTIMATOR_LIGHT, ESTIMATOR_BSDF } Estimator;

enum { FILTER_STEPS = 256 };

enum { NO_BOUNCE_LIMIT = (1 << 24) - 1 }; // Roulette ends a path long before.

// A render ends at whichever comes first. 0 stands for a rule that was not given.
typedef struct {
    uint32_t samples;
    float noise;
    double seconds;
} StoppingRules;

// In the order of the words for `exposure`. With a number, there is none.
typedef enum { METERING_NONE, METERING_PICTURE, METERING_INCIDENT } Metering;

typedef enum { DENOISE_NEVER, DENOISE_IF_INSTALLED, DENOISE_ALWAYS } DenoiseChoice;

typedef struct {
    int width, height;
    Integrator integrator;
    Estimator estimator;
    bool is_spectral;
    bool is_biased; // It is the path integrator, and not unbiased.
    StoppingRules stop;
    DenoiseChoice denoise;
    uint32_t seed;
    int bounces;
    float clamp; // Relative to what the camera typically sees; 0 for none.
    float roughen;
    bool light_through_glass, smooth_terminator, hide_backs;
    float ambient, light[3];
    bool shows_environment; // To the camera. Otherwise the background is left uncovered.

    // The filter's quantiles: the offset from a pixel's centre at each step of its distribution.
    float filter[FILTER_STEPS + 1];

    Display display;
    Metering metering;
    ImageFileOptions file_options;
    uint32_t passes; // A bit for each that is saved. Colour always is.
} Settings;
