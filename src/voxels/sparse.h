// A grid of voxels that stores only the leaves, of 8x8x8, that hold something. Voxels are at whole
// coordinates, and are finite and not negative.
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "base/report.h"
#include "base/transform.h"

enum { LEAF_SIDE = 8, LEAF_VOXELS = LEAF_SIDE * LEAF_SIDE * LEAF_SIDE };

typedef struct {
    int32_t place[3]; // In leaves.
    uint32_t first;   // Of its values, among which z runs fastest.
    bool is_uniform;  // Then it has only one.
} VoxelLeaf;

// It starts as zero, but for its first four members.
typedef struct {
    Report *report;
    Location where;
    Transform placement; // Of its coordinates.
    bool is_level_set;   // It is given distances from a surface, and keeps 1 inside and 0 outside.

    LIST(VoxelLeaf) leaves;
    LIST(float) values;
    Map by_place;
    size_t tiled_leaves;
    Box bounds; // Of the voxels that are not 0, if it has any leaves.
    double peak, sum, sum_of_squares;
    double lowest; // Of the values that it was given, or 0.
    bool had_nan;  // Or an infinity. They count as 0.
} SparseGrid;

// These three are false after a report. `corner` is the lowest voxel of a leaf.
bool sparse_put_leaf(SparseGrid *grid, const int32_t corner[3], const float given[LEAF_VOXELS]);
// A cube of one value. Its side is a multiple of a leaf's.
bool sparse_put_tile(SparseGrid *grid, const int32_t corner[3], int32_t side, float given);
// Fills an empty grid with the sum of the others, as they blend at its own voxels.
bool sparse_resample(SparseGrid *grid, const SparseGrid *sources, size_t count);

// NULL where it is empty.
const VoxelLeaf *sparse_find(const SparseGrid *grid, const int32_t place[3]);

// `leaf` may be NULL. Only the low bits of the coordinates count.
static inline float sparse_value(const SparseGrid *grid, const VoxelLeaf *leaf, int32_t x,
                                 int32_t y, int32_t z) {
    if (!leaf)
        return 0;
    uint32_t within = (uint32_t)((x & 7) << 6 | (y & 7) << 3 | (z & 7));
    return grid->values.items[leaf->first + (leaf->is_uniform ? 0 : within)];
}

void sparse_free(SparseGrid *grid);
