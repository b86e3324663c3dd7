// Media, as the kernel reads them.
#pragma once

#include "bvh/geometry.h"

// Every scene has these two. The stage's fills all that nothing else does, and may be empty too.
enum { STAGE_MEDIUM, EMPTY_MEDIUM };

enum { MOST_MEDIA = 1 << 24, NO_GRID = -1 };

typedef struct {
    float scattering[3], anisotropy; // Coefficients are for each unit of length.
    float absorption[3];
    int32_t grid;
    float center[3], radius; // Of the ball that it is confined to. Most often infinite.
    int32_t scattering_curve, absorption_curve, unused[2];
} Medium;

enum { BRICK_SIDE = 8 }; // In voxels.

// Its voxels are stored with a border of one all round, and then the most that each brick reaches.
typedef struct {
    Affine to_voxels; // From the world to where its box runs from 0 to `size`.
    float size[3];
    uint32_t first_voxel;
    float bricks[3]; // How many.
    uint32_t first_brick;
    float peak; // Of all the voxels.
} VoxelGrid;

typedef struct {
    BUFFER(Medium) records;
    BUFFER(VoxelGrid) grids;
    BUFFER(float) densities;
} Media;
