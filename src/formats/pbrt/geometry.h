// One function for each of pbrt's shape types.
#pragma once

#include "formats/pbrt/description.h"

// A `mesh` in the shape's own coordinates, whose normals, or else whose anticlockwise sides, face
// as pbrt's do. NULL for a shape with no area, and after an error.
typedef Object *Tessellator(const Statement *shape);

// In meshes.c.
Tessellator pbrt_triangle_mesh, pbrt_ply_mesh, pbrt_loop_mesh;
// In patches.c.
Tessellator pbrt_bilinear_mesh, pbrt_height_field;
// In quadrics.c.
Tessellator pbrt_sphere, pbrt_disk, pbrt_cylinder, pbrt_cone, pbrt_paraboloid, pbrt_hyperboloid;

// Whether a "sphere" is not cut.
bool pbrt_sphere_is_whole(const Statement *shape);

// The vertices and faces of a shape that lists them. `normals` and `uvs` may be NULL, and so may
// `indices` where there is one face. Indices are whole, and in range.
typedef struct {
    const double *points, *normals, *uvs, *indices;
    size_t point_count, face_count;
} Faces;

bool pbrt_read_faces(const Statement *shape, int corners, Faces *faces);

typedef struct {
    Vec3 position, normal;
    double uv[2];
} Vertex;

// Patches that are each a function of u and v from 0 to 1. Their front is along du x dv.
typedef struct {
    Vertex (*evaluate)(const void *context, size_t patch, double u, double v);
    const void *context;
    size_t patch_count;
    int steps[2];
    bool has_normals;
} Patches;

// In grid.c.
Object *pbrt_tessellate(const Statement *shape, Patches patches);

// Counts triangles that the file does not list against a limit for the whole scene, so that a small
// file cannot fill the memory. `advice` ends the error.
bool pbrt_may_generate(const Statement *shape, double triangles, const char *advice);
