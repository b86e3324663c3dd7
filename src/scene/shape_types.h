// The types of shape, in the order of their table.
#pragma once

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
