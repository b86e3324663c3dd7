// Writes what tells a shape in one world from the others, and finds it in another: see
// world/parts.h.
#pragma once

#include "compile/geometry/parts.h"

// `origins` has one for each prototype. False when memory is out.
bool tags_write(Layout *layout, const Numbering *numbering, const Vec3 *origins, World *world);
