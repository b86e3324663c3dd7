// Oren and Nayar's (1994) rough matte surface, in the terms of the principled material's.
#pragma once

#include <math.h>

typedef struct {
    double roughness; // For base_diffuse_roughness.
    double weight;    // For base_weight, since the first model loses light.
} OrenNayar;

// `sigma` is the standard deviation of the facets' slopes, in radians. The two models then have the
// same ratio of their terms, and about the same mean albedo.
static inline OrenNayar oren_nayar_of(double sigma) {
    double variance = fmin(sigma * sigma, M_PI * M_PI / 4);
    double even = 1 - 0.5 * variance / (variance + 0.33);
    double backward = 0.45 * variance / (variance + 0.09);
    return (OrenNayar){fmin(backward / even, 1),
                       fmin(even + (2. / 3 - 64 / (45 * M_PI)) * backward, 1)};
}
