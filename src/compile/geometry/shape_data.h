// What it takes a pass over a shape's arrays to know, cached for as long as they stay the same.
// Built-in shapes with equal parameters share one, and so their triangles.
#pragma once

#include "compile/cache.h"
#include "compile/curves/strands.h"
#include "compile/geometry/clumps.h"
#include "compile/splats/gaussians.h"

typedef struct {
    Mesh mesh; // Empty for spheres, curves and splats. Its offset does not count: see shape_offset.
    Strands strands;
    Gaussians gaussians;
    size_t sphere_count; // Those that the world gets for spheres, knots or splats.
    Box bounds;
    FaceSums sums;
    Clumps clumps;
    Digest topology;    // Of what the world's triangles depend on. All planes have the same.
    Digest contents;    // Of everything. Equal for identical shapes.
    bool *is_used;      // For each vertex, whether a triangle has it. NULL if all are used.
    float *tangents[2]; // As mesh_make_tangents gives them, from each set of UVs. Made on demand.
    Arena arena;
} ShapeData;

// Is added to the shape's points, before its transform.
Vec3 shape_offset(const Object *shape);

// For a shape that mesh_of_shape takes. NULL after a report.
ShapeData *shape_data_find(Cache *cache, const Object *shape);

// The same for `spheres`, `curves` and `splats`, as they are and with no triangles.
ShapeData *shape_data_find_exact(Cache *cache, const Object *shape);

// For a mesh in an arena, which it takes over, and leaves empty. NULL when memory is out.
ShapeData *shape_data_adopt(Cache *cache, Digest key, const Mesh *mesh, Arena *arena);

// For mesh_of_plane, with `slide` added to its UVs' x and z. NULL when memory is out.
ShapeData *shape_data_of_plane(Cache *cache, double core, Vec3 slide);

Spheres shape_spheres(const Object *shape);
Box spheres_bounds(const Spheres *spheres);
Digest spheres_digest(const Spheres *spheres);
