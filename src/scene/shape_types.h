// The types of shape, in the order of their table.
#pragma once

#include "scene/object.h"

typedef enum {
    SHAPE_MESH,
    SHAPE_SPHERE,
    SHAPE_SPHERES,
    SHAPE_CURVES,
    SHAPE_SPLATS,
    SHAPE_PLANE,
    SHAPE_QUAD,
    SHAPE_DISK,
    SHAPE_BOX,
    SHAPE_CYLINDER,
    SHAPE_TORUS,
    SHAPE_TETRAHEDRON,
    SHAPE_CUBE,
    SHAPE_OCTAHEDRON,
    SHAPE_DODECAHEDRON,
    SHAPE_ICOSAHEDRON,
    SHAPE_GROUP,
    SHAPE_INSTANCE,
    SHAPE_FILE
} ShapeType;

// In the order of the words for `subdivision`.
typedef enum { SUBDIVISION_NONE, SUBDIVISION_CATMULL_CLARK, SUBDIVISION_LOOP } Subdivision;

enum { INFINITE_SHARPNESS = 10 }; // As OpenSubdiv has it.

// Shared by the shapes that can be displaced, and the `file` shape.
enum { DISPLACEMENT_PARAM_COUNT = 4 };
extern const Param displacement_params[DISPLACEMENT_PARAM_COUNT];

static inline Subdivision shape_subdivision(const Object *shape) {
    return object_has(shape, "subdivision") ? (Subdivision)object_word(shape, "subdivision")
                                            : SUBDIVISION_NONE;
}

static inline bool shape_is_displaced(const Object *shape) {
    return object_has(shape, "displacement");
}

// Whether the triangles that it has are only a cage for those that are rendered.
static inline bool shape_is_diced(const Object *shape) {
    return shape_is_displaced(shape) || shape_subdivision(shape) != SUBDIVISION_NONE;
}
