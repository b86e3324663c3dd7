// The triangles of built-in shapes, around the origin. Vertices that meet at a seam have the same
// bits, so closed shapes are watertight. Both functions are false when memory is out.
#pragma once

#include "compile/geometry/mesh.h"

enum { SPHERE_SEGMENTS = 192 }; // Around a sphere that cannot be exact.

// A sphere, disk, cylinder or torus.
bool primitive_revolve(const Object *shape, Arena *arena, Mesh *mesh);

// A quad, box or regular solid.
bool primitive_facet(const Object *shape, Arena *arena, Mesh *mesh);
