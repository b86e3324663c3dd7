// The stage that keeps the world's trees up to date with its geometry.
#pragma once

#include "compile/geometry/parts.h"

// What the trees were last built from. A zeroed one has built nothing.
typedef struct {
    PartSources sources;
    BUFFER(Part) parts;
    Geometry geometry; // Without its primitives, which the geometry stage may write over.
} TreeStage;

// `sources` are those of the world's parts. False when memory is out.
bool trees_update(TreeStage *stage, const PartSources *sources, Pool *pool, World *world);
void trees_free(TreeStage *stage);
