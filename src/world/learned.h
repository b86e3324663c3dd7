// What training paths have taught of where light comes from. docs/learning.md has the method.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Surfaces are divided by the axis that they most nearly face along or against, and then by a
// kd-tree. The first CELL_SIDES nodes are the roots.
enum { CELL_SIDES = 6 };

typedef struct {
    float split;
    int32_t axis;
    int32_t link;   // The first of two children, or the complement of a cell.
    int32_t parent; // -1 for a root.
} CellNode;

enum { MOST_HOT_SPOTS = 4 };

// A ball around a small, bright patch of surface, such as the one that a spot light makes.
typedef struct {
    float center[3], radius;
} HotSpot;

typedef struct {
    // The shares of light samples that go to each kind of light, and as they would have unlearned.
    float to_lamps, to_environment, to_suns, as_usual;

    float sky_share;    // Of the environment's samples, those that come from the cell's histogram.
    float bounce_share; // Of a matte surface's bounces, those that do, or go to a hot spot.
    float unused[2];
    float spot_shares[MOST_HOT_SPOTS]; // Of those.

    float radiance; // The mean that leaves it.
    // Times a path's throughput over its pixel's value, these are how many branches the path should
    // become here, and the chance that it should go on.
    float branching, survival, spare;
} LearnedCell;

enum { PLAIN_CELL = 0 }; // It changes nothing.

// A histogram of directions is a quadtree over the octahedral map, without its root. Each level
// lists the chances of its squares in Morton's order, so the four children of any are one row.
enum { BOUNCE_LEVELS = 4, SKY_LEVELS = 5 };
#define QUADTREE_SIZE(levels) (((4 << 2 * (levels)) - 4) / 3)

// The top of the tree of lamps has a visibility for each child, in each cell. The root's row is 0,
// and child i of row r has row 4 r + 1 + i.
enum { MOST_LAMP_ROWS = 1 + 4 + 16 + 64 };

typedef struct {
    const CellNode *nodes;
    const LearnedCell *cells;
    const float *bounces; // A quadtree for each cell.
    const float *skies;   // The same, or NULL without an environment.
    // `lamp_rows` rows for each cell, and then one of ones for all deeper nodes. NULL without a
    // tree.
    const float *visibilities;
    int32_t lamp_rows;
    uint32_t spot_count;
    HotSpot spots[MOST_HOT_SPOTS];
    float dark; // A pixel counts as at least this bright. 0 in training, when paths do not branch.
} Learned;

// On a surface with a lower matte share, a cell's mean says too little of what one path will find.
#define LEAST_MATTE 0.25f

enum { SOURCE_ENVIRONMENT = -1, SOURCE_SUN = -2 }; // A lamp goes by its number.

// A vertex of a training path. Light is the mean of its channels.
typedef struct {
    float point[3];
    int32_t side;
    float throughput;
    float matte; // The share of its bounces that learning may change.
    int32_t sample, is_first;

    // The sample's light so far: on arrival, with the photons here, and after the shadow ray.
    float on_arrival, with_photons, with_shadow;
    int32_t source;                           // Of that ray.
    float unoccluded;                         // What it would add if nothing were in its way.
    float light_weight;                       // By multiple importance sampling.
    int32_t sky_bin, bounce_bin;              // Squares of the octahedral map, counted row by row.
    float bsdf_pdf, learned_pdf, pdf, unused; // Of the bounce. All 0 for a delta.
} TrainingVertex;
