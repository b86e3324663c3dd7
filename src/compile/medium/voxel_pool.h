// The voxels of grid media as the kernel reads them, all in one buffer.
#pragma once

#include "compile/cache.h"
#include "compile/medium/glow_cells.h"

// What is known of a medium's voxels, wherever they are placed.
typedef struct {
    VoxelGrid grid; // All but its matrix.
    Transform
        placement; // Of its coordinates: in the unit cube if it is dense, else in its file's space.
    bool is_dense, is_level_set;
    double depth; // The typical density, times the typical width in voxels of what is that dense.
    GlowSurvey glow;
} VoxelFacts;

typedef struct PooledGrid PooledGrid;

// A zeroed one is empty.
typedef struct {
    LIST(PooledGrid *) grids;
    Map first_of_grid; // From 1.
    size_t count;
} VoxelPool;

// Media with the same sources share their voxels, as do the poses of one. False after a report.
bool voxel_pool_add(VoxelPool *pool, Cache *cache, const Object *medium, bool glows,
                    VoxelFacts *facts);

// False when memory is out.
bool voxel_pool_finish(const VoxelPool *pool, Media *media);
void voxel_pool_free(VoxelPool *pool);
