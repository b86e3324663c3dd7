// The triangles of any shape that has them.
#pragma once

#include "base/arena.h"
#include "scene/object.h"

// Arrays are packed as the `mesh` shape's parameters are. Any but `positions` may be NULL.
typedef struct {
    Vec3 offset; // Is added to the positions.
    const float *positions, *normals, *uvs, *uvs2, *colors, *alphas, *tangents;
    const uint32_t *indices;
    uint32_t vertex_count, triangle_count;
} Mesh;

static inline uint32_t mesh_index(const Mesh *mesh, size_t triangle, int corner) {
    return mesh->indices ? mesh->indices[3 * triangle + corner] : (uint32_t)(3 * triangle + corner);
}

static inline Vec3 mesh_corner(const Mesh *mesh, size_t triangle, int corner) {
    return vec3_load(&mesh->positions[3 * (size_t)mesh_index(mesh, triangle, corner)]);
}

// What few meshes have, and the world keeps apart from the vertices.
static inline bool mesh_has_extras(const Mesh *mesh) {
    return mesh->uvs2 || mesh->colors || mesh->alphas;
}

// A view of a `mesh` shape, once its arrays are found to fit each other; or the triangles of its
// polygons or of a built-in shape, made in `arena`. A `sphere` gives a fine mesh, and `curves` give
// tubes, for when they cannot be exact. A shape that is diced gives its cage. Errors are at the
// shape's location. A `plane` is not taken: see mesh_of_plane.
bool mesh_of_shape(const Object *shape, Arena *arena, Mesh *mesh);

// The two halves of that view.
bool mesh_view_vertices(const Object *shape, Mesh *mesh);
bool mesh_view_triangles(const Object *shape, Mesh *mesh);

// Reports a number in the shape's array that is not below `limit`, its count of `things`.
bool mesh_check_numbers(const Object *shape, const char *name, size_t width, size_t limit,
                        const char *things);

// The plane y = 0, facing up, with u = x and v = -z. It is a square of half-width `core` inside
// rings that grow geometrically to the horizon, so that triangles near the middle are small and
// hits on them are precise. False when memory is out.
bool mesh_of_plane(double core, Arena *arena, Mesh *mesh);

// Four floats for each corner of each triangle, as the `tangents` parameter has them, by
// MikkTSpace's rules from `uvs`, which is one of the mesh's sets. False when memory is out.
bool mesh_make_tangents(const Mesh *mesh, const float *uvs, float *corner_tangents);
