// Writes a layout into the world's arrays. A part that the world already has as it should be is
// left alone.
#pragma once

#include "compile/geometry/parts.h"

// Chooses the origin, and finds the bounds. Planes are sized to those; one with no shape is the
// stage's ground, and goes under them. `sources` are those of the world's parts, before and after.
// After a failure, which is reported, the world's geometry is only fit to be released.
bool flatten(Layout *layout, Pool *pool, Report *report, PartSources *sources, World *world);
