// Media, as the kernel reads them.
#pragma once

#include "bvh/geometry.h"

// Every scene has these two. The stage's fills all that nothing else does, and may be empty too.
enum { STAGE_MEDIUM, EMPTY_MEDIUM };

enum { MOST_MEDIA = 1 << 24, NO_GRID = -1, NO_GLOW = -1 };

typedef struct {
    float scattering[3], anisotropy; // Coefficients are for each unit of length.
    float absorption[3];
    int32_t grid;
    float center[3], radius; // Of the ball that it is confined to. Most often infinite.
    int32_t scattering_curve, absorption_curve, glow, unused;
} Medium;

// A grid has voxels at whole coordinates, and blends between them. It is cut into bricks, which are
// gathered into blocks. A table has a word for every block, and only those that hold something take
// any more room.
//
// A brick has a *plane* of voxels for each quantity, with the densities first. A plane repeats the
// nearest voxels of the next bricks, so a blend never has to leave it. z runs fastest.
enum {
    BRICK_SIDE = 8,    // In voxels.
    BRICKS_ACROSS = 8, // A block.
    PLANE_SIDE = BRICK_SIDE + 1,
    PLANE_VOXELS = PLANE_SIDE * PLANE_SIDE * PLANE_SIDE,
    NO_PLANE = -1
};

typedef struct {
    float peak;      // Of its densities.
    float glow_rate; // How often a path should measure its glow, for each voxel of its way.
    int32_t first_voxel, unused;
} Brick;

// Its words start with zeros, which serve as the Brick and the planes of all that is empty. The
// table gives each block's first Brick. That and `first_voxel` count from `first_word`.
typedef struct {
    Affine to_voxels; // From the world.
    float low[3];     // It is empty outside this box.
    uint32_t first_word;
    float high[3];
    uint32_t table;  // Its first word, among those of all grids.
    float bricks[3]; // How many.
    float peak;
} VoxelGrid;

// A black body's light, at evenly spaced values of a grid's temperatures.
enum { HEAT_STEPS = 512, HEAT_WAVELENGTH = 780 };
typedef struct {
    float color[3];
    float at_wavelength; // Planck's law gives the rest of its spectrum.
} HeatRow;

#define COOLEST_GLOW 100.f // In kelvin.
#define HOTTEST_GLOW 1e6f

// A cube of a glowing medium, to draw points from. The last only ends the sums.
typedef struct {
    float corner[3]; // In cells.
    float sum;       // Of the chances of those before it.
} GlowCell;

// The light that a medium gives off. Rows and cells are counted in 16 bytes, among the grids'
// words.
typedef struct {
    float emission[3]; // Radiance for each unit of length. The planes multiply it.
    int32_t curve;
    int32_t emissions, temperatures; // How far those planes are from a brick's first, or NO_PLANE.
    int32_t first_heat;
    float to_heat; // From a voxel to its row.
    float kelvin_offset, kelvin_scale;

    // As a lamp: see kernel/light/glow.h.
    float inverse_area;      // 0 if it is not one.
    float cell_by_intensity; // A cell's volume over the intensity of the whole.
    Affine from_cells;       // To the world.
    int32_t first_cell, cell_count,
        unused[2]; // With no cells, points are drawn from the unit cube.
} Glow;

typedef struct {
    BUFFER(Medium) records;
    BUFFER(VoxelGrid) grids;
    BUFFER(Glow) glows;
    BUFFER(float) words; // All that the grids hold.
    // The numbers of all the triangles that are IS_INVISIBLE, in order. It is empty unless they are
    // few and the world's own, and nothing else is.
    BUFFER(uint32_t) boundaries;
    bool stage_is_empty;
} Media;
