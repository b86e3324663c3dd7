// Dicing for those who have no camera: readers, and users who measure a shape.
#pragma once

#include "compile/geometry/mesh.h"

// As mesh_of_shape, but a subdivided or displaced shape is diced. Unless it says how finely, that
// is as if it alone filled a small picture.
bool dice_alone(const Object *shape, Arena *arena, Mesh *mesh);
