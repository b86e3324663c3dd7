// NanoVDB files of version 32: plain, ZIP or Blosc, or bare grids with no file header.
#pragma once

#include "voxels/volume_file.h"

bool is_nanovdb(Bytes bytes);

// Both are false after a report.
bool nanovdb_list(VolumeFile *file);
bool nanovdb_read(const VolumeFile *file, const GridEntry *entry, SparseGrid *grid);
