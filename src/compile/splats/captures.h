// Gives the world its splats: a tree and colours for each `splats` shape, which are kept for as
// long as those shapes' arrays stay the same, and a tree over their instances.
#pragma once

#include "compile/geometry/parts.h"

// The world has its parts and instances. `origins` are the prototypes'. False when memory is out.
bool captures_write(const Numbering *numbering, const Vec3 *origins, Pool *pool, World *world);
