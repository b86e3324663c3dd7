// A `splats` shape's arrays, and each splat's place and size.
#pragma once

#include "scene/object.h"

// Any but `centers` and `scales` may be NULL.
typedef struct {
    size_t count;
    const float *centers, *scales, *rotations, *opacities, *colors, *harmonics;
    uint32_t harmonic_count; // For each splat, besides its colour.
} Gaussians;

// Errors are at the shape's location.
bool gaussians_of_shape(const Object *shape, Gaussians *gaussians);

// An ellipsoid, out to where the splat is too faint to count.
typedef struct {
    Vec3 center, axes[3];
    double deviations[3];
    double reach; // In deviations. 0 for a splat that never shows.
} Gaussian;

Gaussian gaussian_at(const Gaussians *gaussians, size_t number);
Box gaussian_bounds(const Gaussian *gaussian);

// The radius of the ball that stands for it in framing: about what shows of it.
double gaussian_radius(const Gaussians *gaussians, size_t number);
