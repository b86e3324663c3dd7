// How far off a surface a ray must start, or stop, so that rounding cannot make it hit there.
#pragma once

#include "kernel/lanes/vector.h"

// Sixteen times a float's rounding error: what rebuilding a point, and testing a ray from it, add
// up to.
#define ROUNDING_BOUND 0x1p-20f

// Along the unit `normal`. Coordinates err only across the triangle's plane, so a level floor far
// from the origin keeps a small clearance; the intersection test errs with the triangle's size
// (van Antwerpen 2023, "Solving self-intersection artifacts in DirectX Raytracing").
INLINE vfloat triangle_clearance(V3 corner, V3 edge1, V3 edge2, V3 normal) {
    vfloat extent = largest(add(v3_abs(edge1), v3_abs(edge2)));
    return ROUNDING_BOUND * (0.25f * dot(v3_abs(corner), v3_abs(normal)) + 0.5f * extent);
}

INLINE vfloat sphere_clearance(V3 center, vfloat radius) {
    return 1.25f * ROUNDING_BOUND * (radius + largest(v3_abs(center)));
}
