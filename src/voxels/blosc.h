// Blosc's library, which is loaded when a file needs it.
#pragma once

#include "voxels/volume_file.h"

// Whether the chunk fills `to` exactly. It reports only a library that is missing.
bool blosc_unpack(const VolumeFile *file, Bytes chunk, Bytes to);
