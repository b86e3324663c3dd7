// How far the world reaches in given directions, for bounds and framing. Planes do not count;
// the reserved box does.
#pragma once

#include "world/world.h"

enum { MOST_DIRECTIONS = 6 };

// Sets reach[i] to the largest dot(directions[i], p) over the points p of the scene, or to minus
// infinity if there are none. It is exact, unless instances multiply to so many points that their
// prototypes' boxes must stand in for them.
void outline_reach(const World *world, const Vec3 *directions, int count, double *reach);

Box outline_bounds(const World *world);
