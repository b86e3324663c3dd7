// Stray voxels: the few, far above all the rest, that a solver leaves where it blows up.
#pragma once

#include "voxels/sparse.h"

// Lowers them to the highest of the rest, and returns whether there were any. A stray is more than
// `ratio` times as high as all but a few dozen voxels and a ten-thousandth of the grid.
bool sparse_trim_strays(SparseGrid *grid, double ratio);
