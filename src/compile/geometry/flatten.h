// Writes a layout's pieces and instances into the world's arrays.
#pragma once

#include "compile/geometry/layout.h"
#include "world/world.h"

// Chooses the origin, and finds the bounds. Planes are sized to those; one with no shape is the
// stage's ground, and goes under them.
bool flatten(Layout *layout, Pool *pool, Report *report, World *world);
