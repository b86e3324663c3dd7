// The geometry of a shape in the scene's coordinates, through any groups, instances and files.
#pragma once

#include "scene/object.h"

// The smallest box around a shape, or the point where a light or camera is. Planes have no end, and
// are left out, so the box may be empty. False after a report.
bool measure_bounds(const Object *object, Box *bounds);
