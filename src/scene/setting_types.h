// The choices among a scene's settings, in the order of their words.
#pragma once

#include "scene/object.h"
#include "world/settings.h"

typedef enum {
    FILTER_BLACKMAN_HARRIS,
    FILTER_NONE,
    FILTER_BOX,
    FILTER_TENT,
    FILTER_GAUSSIAN
} FilterType;

// In pixels, where filter_radius is unset.
#define BOX_FILTER_RADIUS 0.5
#define TENT_FILTER_RADIUS 1
#define SMOOTH_FILTER_RADIUS 1.5

typedef enum { BACKGROUND_COLOR = -1, BACKGROUND_ENV, BACKGROUND_TRANSPARENT } Background;

enum { MOST_SAMPLES = 1 << 24 }; // Beyond this, a float sum no longer grows by one sample.

typedef enum {
    PASS_COLOR,
    PASS_NOISY,
    PASS_ALPHA,
    PASS_DEPTH,
    PASS_NORMAL,
    PASS_ALBEDO,
    PASS_POSITION,
    PASS_UV,
    PASS_OBJECT,
    PASS_MATERIAL,
    PASS_SAMPLES,
    PASS_ROUGHNESS,
    PASS_METALNESS,
    PASS_FLOW,
    PASS_BACKWARD_FLOW,
    PASS_COUNT
} Pass;

typedef struct {
    const char *name;
    const char *channels; // A letter for each, as an EXR names them.
} PassType;

extern const PassType pass_table[PASS_COUNT];

typedef enum { GROUND_NONE, GROUND_SHADOW, GROUND_PLANE, GROUND_AUTO } Ground;

// What the stage's `ground` comes to. It is never GROUND_AUTO.
Ground scene_ground(const Scene *scene);

typedef enum { UP_Y, UP_Z } UpAxis;
