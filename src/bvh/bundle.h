// Dividing a run of slivers in two bundles, by where they lie and which way they point.
#pragma once

#include <stdbool.h>

#include "bvh/split.h"

// A sliver's item holds the ends of its long axis in place of the corners of its box. A run of them
// has no bounds or keys.
static inline Item segment_make(Float4 from, Float4 to, uint32_t number) {
    return (Item){(Float4)((Int4)xyz_only(from) | (Int4){0, 0, 0, (int32_t)number}), xyz_only(to)};
}

// Reorders a run of two or more segments into two, neither empty. Returns about half of the area of
// the oriented box around them all. With `must_halve` the two are as even as leaves allow.
float bundle_split(Item *segments, const Run *run, uint32_t leaf_size, bool must_halve,
                   Run sides[2]);
