// Trees over things that are not the geometry's primitives, and that the builder knows only by
// their boxes. Their nodes are all plain.
#pragma once

#include "bvh/bounds.h"
#include "bvh/bvh.h"

typedef struct {
    const void *context;
    uint32_t count;
    size_t leaf_bytes; // Whole lines.
    Bounds (*box)(const void *context, uint32_t number);
    // Writes the rest of a leaf that has its `count` numbers, as every leaf starts. May be NULL.
    void (*write_leaf)(const void *context, uint32_t count, void *leaf);
} BoxedItems;

// Adds a tree to the lines of `bvh`, which may be a zeroed one, and makes it the root. False when
// memory is out.
bool bvh_add_boxed(const BoxedItems *items, Pool *pool, Bvh *bvh);

Bounds bvh_root_bounds(const char *lines, Link root);
