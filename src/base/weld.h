// Finds what belongs together among millions of vertices or edges, in a few bytes for each.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// For each of `count` keys of `words` 32-bit words, the position of the first with the same bits.
// `count` is below UINT32_MAX. The caller frees the result, which is NULL when memory is out.
uint32_t *weld_keys(const void *keys, size_t words, size_t count);

// The same for points of three floats, among which -0 is 0.
uint32_t *weld_points(const float *points, size_t count);

// Disjoint sets. Each member starts as its own parent, and a set's root is its lowest member.
static inline uint32_t set_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void set_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = set_root(parents, a);
    b = set_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}
