// The triangles of Mitsuba's shapes.
#pragma once

#include "formats/mitsuba/plugin.h"

// A new `mesh` in the shape's own coordinates, with only what its file or formula gives. `path` is
// NULL for a built-in shape, which has normals. The result is NULL after an error.
typedef Object *MeshSource(const Element *shape, const char *path);

// In primitives.c. The sphere has a radius of 1, and so has the cylinder, which runs from 0 to 1
// along z.
MeshSource mitsuba_rectangle, mitsuba_cube, mitsuba_disk, mitsuba_cylinder, mitsuba_sphere;

// In serialized.c.
MeshSource mitsuba_serialized;

// In curves.c: a `curves` with no material, whose points are already in place. NULL after an error.
Object *mitsuba_curves(const Element *shape);

// ---- Finishing (meshes.c) ----

// What a shape asks of its mesh.
typedef struct {
    bool flips_v;
    bool has_linear_colors; // Which the PLY reader has taken for sRGB.
    bool is_flat;           // It drops its normals. Else it gets some if it has none.
    bool keeps_creases;     // It gets new ones, which are not smooth across sharp edges.
    bool is_reversed;       // By `flip_normals`.
    bool is_mirrored;       // By its transform.
} MeshOptions;

// Makes the front of each triangle the side that Mitsuba's normal is on. The mesh must be the
// reader's own, as its arrays are changed in place. Returns it or a new one, or NULL after an
// error.
Object *mitsuba_finish_mesh(Object *object, MeshOptions options);

// ---- Shapes (shapes.c) ----

// It is made once, and a `shapegroup` is not placed by that. NULL for a shape that is left out, and
// after an error.
Object *mitsuba_shape(Element *shape);
