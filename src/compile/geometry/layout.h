// Unrolls a scene's groups, instances and files into two levels: pieces of geometry, and instances
// of prototypes that are made of pieces.
//
// A shape becomes a prototype only where that pays or is needed: it is large and used many times,
// it moves, or it is a distorted sphere. Lamps that stand still are always copied into the world,
// where they can be sampled. So are shapes around a grid that follows its file.
#pragma once

#include "compile/geometry/mesh.h"
#include "compile/light/lights.h"
#include "compile/material/materials.h"

#define NO_MATERIAL UINT32_MAX

typedef struct {
    const Object *shape;
    const Mesh *mesh;           // NULL for spheres.
    const Transform *transform; // Into the prototype.
    uint32_t material, object;
} Piece;

typedef LIST(Piece) PieceList;

typedef struct {
    uint32_t prototype, material, object; // The material may be NO_MATERIAL.
    const Transform *start, *end;
    const Transform *carried; // Applies before those, and takes no part in their blending.
} LaidInstance;

typedef struct {
    const MaterialBuilder *materials;
    Arena arena;
    LIST(PieceList) prototypes; // The first is the world.
    PieceList planes;           // Their meshes wait until the size of the scene is known.
    LIST(LaidInstance) instances;
    LIST(PlacedLight) lights;
} Layout;

// Adds the materials that are in use as it goes. The layout must be freed even after a failure.
bool layout_build(Scene *scene, MaterialBuilder *materials, Layout *layout);
void layout_free(Layout *layout);
