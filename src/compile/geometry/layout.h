// Unrolls a scene's groups, instances and files into two levels: pieces of geometry, and instances
// of prototypes that are made of pieces.
//
// A shape becomes a prototype only where that pays or is needed: it is large and used many times,
// it moves, it is splats, or it is a distorted sphere or curve; repeats.h and movers.h have two
// more reasons. Lamps that stand still are always copied into the world, where they can be sampled.
// So are shapes around a grid that follows its file.
#pragma once

#include "compile/geometry/movers.h"
#include "compile/geometry/shape_data.h"
#include "compile/light/lights.h"
#include "compile/material/materials.h"

#define NO_MATERIAL UINT32_MAX

// Copies trace faster than instances, so repeated shapes are copied while that is cheap.
enum { MOST_COPIED_FOR_ONE_SHAPE = 1 << 17, MOST_COPIED = 1 << 19 };

extern const Transform identity_transform;

static inline bool can_be_inverted(const Transform *transform) {
    return isnormal((float)transform_determinant(transform));
}

static inline bool is_lamp(int32_t flags) {
    return (flags & EMITS) && !(flags & IS_UNLIT);
}

typedef struct {
    bool *is_doubled;  // For each triangle.
    uint32_t *indices; // NULL unless recut.h has changed the mesh's.
    Digest digest;     // Of those two.
    ShapeData recut;
} DoubledFaces;

typedef struct {
    const Object *shape;
    ShapeData *data;            // NULL for a lone sphere.
    const Mesh *mesh;           // The data's. NULL for spheres, curves and splats.
    const Transform *transform; // Into the prototype,
    Vec3 offset;                // after this.
    uint32_t material, object;
    const DoubledFaces *doubled; // Most often NULL. This and the next are backs.h's.
    bool shows_back;
    bool is_unseen; // See visible.h.
    ShapeId id;
} Piece;

typedef LIST(Piece) PieceList;

static inline size_t piece_primitive_count(const Piece *piece) {
    return piece->mesh ? piece->mesh->triangle_count : piece->data ? piece->data->sphere_count : 1;
}

typedef struct {
    uint32_t prototype, material, object; // The material may be NO_MATERIAL.
    const Transform *start, *end;
    const Transform *carried; // Applies before those, and takes no part in their blending.
    bool is_unseen;
    ShapeId id;
} LaidInstance;

// The first use of each material record by a shape, in order.
typedef struct {
    const Object *material; // NULL for that of splats.
    Transform *file_pose;   // From malloc, for materials_add. Most often NULL.
    uint32_t number;
    int32_t flags;
} MaterialUse;

typedef LIST(MaterialUse) MaterialUses;
typedef LIST(PlacedLight) PlacedLights;

// All that geometry depends on, in a material.
enum {
    GEOMETRY_FLAGS = EMITS | IS_UNLIT | HAS_ALPHA | HAS_TEXTURES | USES_TANGENT | TANGENT_FROM_UV2 |
                     FOLLOWS_FILE | HAS_INTERIOR | ENCLOSES_MEDIUM | IS_INVISIBLE | IS_ABSENT |
                     HIDES_BACK
};

typedef struct {
    MaterialBuilder *materials;
    Cache *cache;
    const Movers *last_movers;
    Arena arena;
    LIST(PieceList) prototypes; // The first is the world.
    PieceList planes;           // Their meshes wait until the size of the scene is known.
    LIST(LaidInstance) instances;
    PlacedLights lights;
    MaterialUses uses;
    Movers movers;
    bool minds_lights; // It depends on where they are.
    bool has_cages;    // Some pieces are yet to be diced.
} Layout;

static inline int32_t piece_flags(const Layout *layout, const Piece *piece) {
    return layout->materials->records.items[piece->material].flags;
}

// Start from one with only its first three members. Adds the materials that are in use as it goes,
// and gives shapes with none `default_material`. The layout must be freed even after a failure.
bool layout_build(Scene *scene, uint32_t default_material, Layout *layout);
void layout_free(Layout *layout);
void material_uses_free(MaterialUses *uses);
