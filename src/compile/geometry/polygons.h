// The faces of a shape as they were given, before they are cut into triangles.
#pragma once

#include "compile/geometry/mesh.h"

typedef struct {
    Mesh vertices; // Without triangles. Its UVs go by `uv_corners`.
    uint32_t face_count;
    const uint32_t *starts;               // Each face's first corner, and then their count.
    const uint32_t *corners, *uv_corners; // They may be the same array.
    const bool *is_drawn;                 // For each face.
} Polygons;

static inline uint32_t polygons_corner_count(const Polygons *polygons) {
    return polygons->starts[polygons->face_count];
}

// Whether a `mesh` has any parameter that a Mesh cannot be a plain view of.
bool shape_has_polygons(const Object *shape);

// For any shape that mesh_of_shape takes. Errors are at the shape's location.
bool polygons_of_shape(const Object *shape, Arena *arena, Polygons *polygons);

// These are false when memory is out.

bool polygons_triangulate(Polygons *polygons, Arena *arena);

// Leaves out each corner that is at the same one of `places` as the corner before it, and the faces
// that then have fewer than three. There is a place for each vertex.
bool polygons_drop_collapsed(Polygons *polygons, const uint32_t *places, Arena *arena);

// The triangles of the faces that are drawn.
bool polygons_make_mesh(Polygons polygons, Arena *arena, Mesh *mesh);
