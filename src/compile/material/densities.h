// The voxels of grid media as the kernel reads them, all in one buffer.
#pragma once

#include "compile/cache.h"
#include "scene/object.h"
#include "world/media.h"

typedef struct DensityBlock DensityBlock;

// A zeroed one is empty.
typedef struct {
    LIST(DensityBlock *) blocks;
    Map first_of_block; // From 1.
    size_t count;
} Densities;

// Fills in all of the grid but its matrix. Grids from one file share their voxels, as do the poses
// of one grid. False after a report.
bool densities_add(Densities *densities, Cache *cache, const Object *object, VoxelGrid *grid);

// False when memory is out.
bool densities_finish(const Densities *densities, Media *media);
void densities_free(Densities *densities);
