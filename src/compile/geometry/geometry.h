// The stage that gives the world its shapes. It runs only if a shape has changed, or something
// about a material, the stage or the view that geometry depends on.
#pragma once

#include "compile/dicing/dicing.h"
#include "compile/geometry/parts.h"

// A zeroed one has not run.
typedef struct {
    Digest inputs;
    MaterialUses uses;
    Movers movers;
    Dicing dicing;
    PlacedLights lights; // In the scene's own coordinates.
    PartSources sources; // For each of the world's parts.
    Cache cache;
    bool minds_lights;
    bool has_shapes, has_surface; // Besides the ground. Triangles with no area have no surface.
} GeometryStage;

// Adds the materials that are in use, the ground's last. After a failure, which is reported, the
// stage and the world's geometry are only fit to be freed.
bool geometry_update(GeometryStage *stage, Scene *scene, MaterialBuilder *materials, Pool *pool,
                     World *world);
void geometry_free(GeometryStage *stage);
