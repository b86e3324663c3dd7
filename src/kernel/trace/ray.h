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
    float u, v;         // On a triangle, the weights of its second and third vertices.
    uint32_t primitive; // NO_PRIMITIVE for a miss, and then the rest means nothing.
    uint32_t instance;  // NO_INSTANCE for a primitive of the world itself.
    uint32_t padding[3];
} Hit;
