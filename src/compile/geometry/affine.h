// From the scene's double-precision transforms to the kernel's.
#pragma once

#include "base/transform.h"
#include "bvh/geometry.h"

static inline Affine affine_narrow(const Transform *transform) {
    Affine affine;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            affine.m[row][column] = (float)transform->m[row][column];
    return affine;
}

static inline Transform affine_widen(const Affine *affine) {
    Transform transform;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            transform.m[row][column] = affine->m[row][column];
    return transform;
}

// Matrices are blended linearly between keys, which cuts the corner of a turn. With keys under six
// degrees apart the shortfall is about a thousandth of the radius.
static inline uint32_t motion_key_count(const Transform *start, const Transform *end) {
    if (transform_equal(start, end))
        return 1;
    return 2 + (uint32_t)(transform_turn_between(start, end) / M_PI * (MOST_MOTION_KEYS - 2));
}

static inline Transform motion_key(const Transform *start, const Transform *end, uint32_t key,
                                   uint32_t count) {
    return key == 0 ? *start : transform_interpolate(start, end, (double)key / (count - 1));
}
