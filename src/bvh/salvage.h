// The first half of an update: a walk over an old tree, which refits what can be used again.
#pragma once

#include <stdatomic.h>

#include "bvh/builder.h"
#include "bvh/update.h"

typedef struct {
    const Geometry *geometry;
    const GeometryChanges *changes;
    Pool *pool;
    TreeRecord *trees; // For each prototype. A tree that must be built has LINK_DONE for a root.
    bool *stays_whole; // For each old tree.
    char *lines;

    // Lines that others share are never written. Their changed copies go after them.
    size_t shared_lines, room; // Both are counted in lines, from the start.
    atomic_size_t used_lines;
    atomic_bool is_out_of_room, is_out_of_memory;

    // What the new trees are to hold: a bit for each loose primitive and instance, and grafts.
    _Atomic uint64_t *is_loose;
    GraftList grafts;
} Salvage;

static inline void salvage_loosen(Salvage *salvage, uint32_t number) {
    atomic_fetch_or_explicit(&salvage->is_loose[number / 64], (uint64_t)1 << number % 64,
                             memory_order_relaxed);
}

// Gives the tree's primitives their new numbers and filtering, and returns its root.
Link salvage_whole(Salvage *salvage, Link root);

// Takes a tree apart into grafts and loose items. The trees that stay whole must have been
// salvaged.
void salvage_parts(Salvage *salvage, Link root);

// Replaces the world's largest grafts by their children, until there are about `more` more. False
// when memory is out.
bool salvage_open_largest(Salvage *salvage, size_t more);

// Takes apart the grafts that are slivers, since the builder can orient only loose ones.
void salvage_loosen_slivers(Salvage *salvage);
