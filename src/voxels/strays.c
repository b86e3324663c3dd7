#include "voxels/strays.h"

#include <string.h>

// Positive floats are in the order of their bits. These bins have eight steps to an octave.
enum { BIN_SHIFT = 20, BINS = 1 << (31 - BIN_SHIFT) };

static size_t stored_values(const VoxelLeaf *leaf) {
    return leaf->is_uniform ? 1 : LEAF_VOXELS;
}

// A level that all but the few highest voxels are under.
static double common_level(const SparseGrid *grid) {
    uint64_t counts[BINS] = {0}, total = 0;
    for (size_t i = 0; i < grid->leaves.count; i++) {
        const VoxelLeaf *leaf = &grid->leaves.items[i];
        const float *values = grid->values.items + leaf->first;
        uint64_t copies = LEAF_VOXELS / stored_values(leaf);
        for (size_t v = 0; v < stored_values(leaf); v++) {
            uint32_t bits;
            memcpy(&bits, &values[v], sizeof bits);
            if (values[v] > 0) {
                counts[bits >> BIN_SHIFT] += copies;
                total += copies;
            }
        }
    }
    // In a tiny grid, a few dozen voxels may be all that matters.
    double few = fmin(32 + (double)total / 10000, (double)total / 100), above = 0;
    uint32_t bin = BINS - 1;
    while (bin > 0 && (above += (double)counts[bin]) <= few)
        bin--;
    return *(float *)memcpy(&(float){0}, &(uint32_t){(bin + 1) << BIN_SHIFT}, sizeof(float));
}

bool sparse_trim_strays(SparseGrid *grid, double ratio) {
    double limit = ratio * common_level(grid);
    if (grid->peak <= limit)
        return false;
    float highest = 0;
    for (size_t i = 0; i < grid->values.count; i++)
        if (grid->values.items[i] <= limit)
            highest = fmaxf(highest, grid->values.items[i]);
    grid->peak = highest;
    grid->sum = grid->sum_of_squares = 0;
    for (size_t i = 0; i < grid->leaves.count; i++) {
        const VoxelLeaf *leaf = &grid->leaves.items[i];
        float *values = grid->values.items + leaf->first;
        double copies = (double)LEAF_VOXELS / (double)stored_values(leaf);
        for (size_t v = 0; v < stored_values(leaf); v++) {
            values[v] = fminf(values[v], highest);
            grid->sum += copies * values[v];
            grid->sum_of_squares += copies * values[v] * values[v];
        }
    }
    return true;
}
