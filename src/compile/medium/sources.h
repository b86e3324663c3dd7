// The voxels that a `grid` medium names, from its arrays or its files.
#pragma once

#include "scene/object.h"
#include "voxels/sparse.h"

typedef enum { FIELD_DENSITY, FIELD_TEMPERATURE, FIELD_EMISSION, FIELD_COUNT } Field;

typedef struct {
    SparseGrid grids[FIELD_COUNT]; // Those that it has are placed alike.
    bool has[FIELD_COUNT];
    bool is_dense; // They fill the unit cube, and are not in the space of a file.
    bool is_level_set;
    bool has_flames; // Its temperatures are named as flames.
} VoxelSources;

// Whether the medium asks for voxels of that field.
bool medium_has_field(const Object *medium, Field field);

// By its parameters alone.
bool medium_may_glow(const Object *medium);
// Whether its `emission_strength` is auto, or is so for want of being set.
bool medium_has_automatic_strength(const Object *medium);

// Of all that sources_read depends on.
Digest sources_digest(const Object *medium);

// False after a report. The sources must be freed even then.
bool sources_read(const Object *medium, VoxelSources *sources);
void sources_free(VoxelSources *sources);
