// Writes a layout's instances into the world.
#pragma once

#include "compile/geometry/parts.h"

// `origins` are the prototypes'. Marks the parts that an instance's material gives alpha as
// filtered. False when memory is out.
bool instances_write(Layout *layout, const Vec3 *origins, const PartSource *sources, World *world);
