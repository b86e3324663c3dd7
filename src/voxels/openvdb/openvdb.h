// OpenVDB files, through their makers' library.
//
// That library is slow to load, and trusts its input. So it is linked only to a small program,
// main.cpp, which this library holds as data and runs with limits on its time and memory. It is
// given the file's bytes, and no path.
#pragma once

#include "voxels/volume_file.h"

bool is_openvdb(Bytes bytes);

// Both are false after a report.
bool openvdb_list(VolumeFile *file);
bool openvdb_read(const VolumeFile *file, size_t number, SparseGrid *grid);
