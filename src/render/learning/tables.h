// What is learned from the steps in each cell. Each file beside this fills one part of the tables.
#pragma once

#include "render/learning/cells.h"

// The radiance that leaves a node's surfaces.
typedef struct {
    float count;
    float direct, indirect;              // The means,
    float all_squares, indirect_squares; // and the mean squares.
} NodeLight;

// A Learned, and the memory that it points to.
typedef struct {
    Learned learned;
    Cells cells;
    LearnedCell *records;
    float *bounces, *skies, *visibilities;
} Tables;

// What those files go by. Light is in units of the picture's mean, so that floats hold its squares.
typedef struct {
    const World *world;
    const TrainingPaths *paths;
    const NodeLight *light; // For each node.
    float to_unit;          // Multiplies the steps' light.
    uint32_t round;         // The latest.
    bool is_last; // Otherwise the tables are for more training, and must leave room to explore.
} Evidence;

// Of the samples that met a surface.
double mean_light(const TrainingPaths *paths);

// The effective sample size: how many equal paths would tell as much about the light as these do.
double effective_paths(const TrainingPaths *paths);

// For each node. The caller frees it. NULL when memory is out.
NodeLight *measure_light(const TrainingPaths *paths, const Cells *cells, float to_unit);

// Of the latest round's samples that start on a matte surface, relative to their pixels' likely
// values.
typedef struct {
    double variance;
    double common_variance; // With that of a few lucky paths held to a limit.
    double lucky_share;     // Of the light, that those paths found.
} Noise;

Noise measure_noise(const Evidence *evidence);

void learn_branching(const Evidence *evidence, Noise noise, Tables *tables);

// Each of these is false when memory is out.
bool learn_hot_spots(const Evidence *evidence, Tables *tables);
bool learn_bounces(const Evidence *evidence, Tables *tables); // After the hot spots.
bool learn_sky(const Evidence *evidence, Tables *tables);
bool learn_light_kinds(const Evidence *evidence, Tables *tables);
bool learn_lamps(const Evidence *evidence, Tables *tables);

// A surface is hot if its light is this many times the picture's mean.
#define HOT_LIGHT 20

// The step after one, or NULL.
static inline const Step *next_step(const Step *step) {
    return step->next == NO_STEP ? NULL : step + step->next;
}
