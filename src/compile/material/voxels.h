// The voxels of a `grid` medium: from its array, or from a Mitsuba .vol or NumPy .npy file.
#pragma once

#include "scene/object.h"

typedef struct {
    int size[3];
    const float *values; // x runs fastest. They are finite, and not negative.
    float *owned;
} Voxels;

// False after a report. The voxels must be freed even then.
bool voxels_read(const Object *grid, Voxels *voxels);
void voxels_free(Voxels *voxels);
