// Curves as closed tubes of triangles, for where rays must find their way out of them, or lamps
// must be sampled on them.
#pragma once

#include "compile/curves/strands.h"
#include "compile/geometry/mesh.h"

// Whether their tubes would be few enough triangles to be worth sampling as lamps.
bool tubes_are_few(const Strands *strands);

// For a `curves` shape. Errors are at its location.
bool tubes_of_shape(const Object *shape, Arena *arena, Mesh *mesh);
