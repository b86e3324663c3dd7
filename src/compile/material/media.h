// Media, compiled into flat records.
#pragma once

#include "bvh/geometry.h"
#include "compile/material/textures.h"
#include "scene/medium_types.h"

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
    LIST(Medium) records;
    LIST(VoxelGrid) grids;
    LIST(float) densities;
    LIST(Transform) placements; // Of each grid's voxels in the scene, until media_finish.
    Curves *curves;
    Map known;
    Map stored[2];    // For each kind of edge: by a file's path, its first grid, counted from 1.
    Map stored_lists; // The same by object, for grids that hold their own voxels.
} Media;

// These are false after a report.
bool media_init(Media *media, Curves *curves, const Object *stage);

// The number of the object's record, which is made if it is new. NULL is the empty medium.
// `file_pose` places the file that uses it, and may be NULL.
bool media_add(Media *media, const Object *object, const Transform *file_pose, uint32_t *number);

// Whether it needs a record for each pose of its file. False for NULL.
bool medium_follows_file(const Object *object);

// `origin` is the world's, in the scene's own coordinates. `bounds` are in the world.
void media_finish(Media *media, const Object *stage, Vec3 origin, Box bounds,
                  bool has_distant_light);

bool medium_is_empty(const Medium *medium);

void media_free(Media *media);
