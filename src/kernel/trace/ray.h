// What goes into traversal and what comes out.
#pragma once

#include <stdint.h>

// A hit counts where 0 < t <= t_max, at origin + t * direction. `time` is in [0, 1).
typedef struct {
    float origin[3], t_max;
    float direction[3], time;
} Ray;

#define NO_PRIMITIVE UINT32_MAX
#define NO_INSTANCE UINT32_MAX

typedef struct {
    float t;
    // On a triangle, the weights of its second and third vertices. On a curve, u runs along its
    // segment. For a splat they hold the ray's radiance: see splat/color.h.
    float u, v;
    uint32_t primitive; // NO_PRIMITIVE for a miss, and then the rest means nothing.
    uint32_t instance;  // NO_INSTANCE for a primitive of the world itself.

    // Traversal leaves these to shading: whose the primitive is, and the material that is shaded,
    // which differs where `material` is a mix.
    uint32_t part, material, chosen_material;
} Hit;
