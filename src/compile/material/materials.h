// Compiles materials, with their textures and media, as shapes are found to use them.
#pragma once

#include "compile/material/absence.h"
#include "compile/material/textures.h"
#include "compile/medium/media.h"
#include "world/world.h"

typedef struct {
    LIST(Material) records;
    LIST(Input) inputs;
    LIST(Traits) traits;
    int32_t all_flags;
    TextureBuilder textures;
    MediumBuilder media;
    Map known;
    uint32_t of_splats;      // Its number from 1, or 0 until it is asked for.
    MaterialNumbers blanked; // Those to be taken as absent for their images' sake. Not its own.
    size_t blanked_so_far;
} MaterialBuilder;

bool materials_init(MaterialBuilder *materials, bool is_spectral, const Scene *scene, Cache *cache);

// The number of the object's record, which is made if it is new. A material that FOLLOWS_FILE has
// one for each pose of the file; otherwise `file_pose` is NULL. False after a report.
bool materials_add(MaterialBuilder *materials, const Object *object, const Transform *file_pose,
                   uint32_t *number);

// The one that splats have. It is unlit, and shows the colour that their hits carry.
bool materials_add_for_splats(MaterialBuilder *materials, Report *report, uint32_t *number);

// A plain diffuse material that no object stands behind.
bool materials_add_matte(MaterialBuilder *materials, Vec3 color, int32_t flags, Report *report,
                         uint32_t *number);

// Decodes the textures, and hands all but the media over to the world, which must have its origin.
// No material can be added afterwards.
bool materials_finish(MaterialBuilder *materials, Scene *scene, Pool *pool, World *world);

void materials_free(MaterialBuilder *materials);
