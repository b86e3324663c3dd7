// Which hits count. Traversal asks about those on materials with alpha, and about all of them
// when a ray is traced again to see past a hidden surface, or to find the boundaries of media.
#pragma once

#include "kernel/surface/material.h"

// When a part-transparent surface is there.
typedef enum {
    ALPHA_BY_CHANCE, // Each one by its own, so that light is right on average.
    ALPHA_ROUNDED,   // If its alpha is at least a half.
    ALPHA_STRATIFIED // If its alpha is above the ray's time. Layers then hide too little, but with
                     // little noise.
} AlphaRule;

typedef struct {
    const World *world;
    int32_t hidden_backs, hidden; // Material flags that hide the back of a surface, or all of it.
    AlphaRule alpha_rule;

    // If set, surfaces count if they have this flag, whatever their alpha. With `after`, they must
    // also come later than the hit that it has for the ray, which is one of `rays`.
    int32_t only;
    const Ray *rays;
    const Hit *after;
} HitFilter;

INLINE vmask is_hidden(const HitFilter *filter, const Contact *contact) {
    return has_flag(contact->material.flags, filter->hidden) |
           (has_flag(contact->material.flags, filter->hidden_backs) & (contact->side < 0));
}

// Drops the bits that rounding may change, so that instruction sets nearly always agree.
INLINE vuint leading_bits(vfloat x) {
    return bits_of(x) >> 14;
}
