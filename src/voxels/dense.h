// Boxes full of voxels: from an array, or from a Mitsuba .vol or NumPy .npy file. They are placed
// to fill the unit cube.
#pragma once

#include "base/file.h"
#include "voxels/sparse.h"

// Both fill an empty grid, and are false after a report. With `holds_edge`, the outer voxels are
// repeated once more all round, so that they do not fade toward the cube's faces.

// x runs fastest.
bool dense_from_array(const float *values, const int size[3], bool holds_edge, SparseGrid *grid);
// It may write to the bytes.
bool dense_from_file(Bytes file, bool holds_edge, SparseGrid *grid);
