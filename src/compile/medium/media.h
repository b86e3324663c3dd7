// Compiles media into flat records.
#pragma once

#include "compile/material/textures.h"
#include "compile/medium/glow.h"
#include "scene/medium_types.h"
#include "world/world.h"

typedef struct {
    LIST(Medium) records;
    LIST(VoxelGrid) grids;
    VoxelPool voxels;
    LIST(Transform) placements; // Of each grid's voxels in the scene, until media_finish.
    GlowDrafts glows;
    Curves *curves;
    Cache *cache;
    Map known;
} MediumBuilder;

// These are false after a report.
bool media_init(MediumBuilder *media, Curves *curves, const Object *stage);

// The number of the object's record, which is made if it is new. NULL is the empty medium.
// `file_pose` places the file that uses it, and may be NULL.
bool media_add(MediumBuilder *media, const Object *object, const Transform *file_pose,
               uint32_t *number);

// The same for an even medium that only scatters, and has no object.
bool media_add_haze(MediumBuilder *media, Vec3 scattering, double anisotropy, Report *report,
                    uint32_t *number);

// Whether it needs a record for each pose of its file. False for NULL.
bool medium_follows_file(const Object *object);

// Hands them over to the world, which must have its bounds and lights. False after a report.
bool media_finish(MediumBuilder *media, const Object *stage, World *world);

bool medium_is_empty(const Medium *medium);

void media_free(MediumBuilder *media);
