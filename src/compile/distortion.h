// Compiles a lens's distortion, and tells framing how much such a lens takes in.
#pragma once

#include "scene/object.h"
#include "world/camera.h"

// All zeros for a camera that has none. A fisheye always has a range.
Distortion distortion_compile(const Object *object, CameraType type);

bool distortion_equal(const Distortion *a, const Distortion *b);

// Where the lens puts what an ideal one would at (x, y), with y down.
Vec3 distortion_apply(const Distortion *lens, double x, double y);

// The slopes, in x and y, of a wide pyramid that a perspective camera or a fisheye shows within
// the share `fill` of its picture. `half` is half of the picture's extent, in focal lengths.
Vec3 slopes_in_view(const Camera *camera, Vec3 half, double fill);
