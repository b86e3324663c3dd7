// Brings the trees up to date with changed geometry, at a cost that follows the change. Subtrees
// whose primitives are all still there, and moved together if at all, are salvaged; the builder
// then makes a new top over those and the rest. Rays find the same hits as in a new tree.
#pragma once

#include "bvh/bvh.h"

// Consecutive primitives that were in the trees, and are still there. A part that was in a pile
// counts as new, since the trees lack some of it.
typedef struct {
    uint32_t old_first, first, count;
    uint32_t prototype; // Where they are now.
    bool is_rewritten;  // Their places, numbers or filtering have changed.
    uint64_t motion;    // Equal for those that moved together, and 0 for those that stayed.
} Survivors;

#define NEW_PROTOTYPE UINT32_MAX

// A prototype that has all of an old one's primitives, unmoved, and no others keeps its tree. The
// others, and the world, count as new.
typedef struct {
    uint32_t old_number;
    bool is_rewritten; // Some of its Survivors are.
} PrototypeHistory;

typedef struct {
    const Survivors *survivors; // In the order of their old numbers.
    size_t survivor_count;
    const PrototypeHistory *prototypes;
    const bool *instance_is_same; // In its number, its keys, and their numbers.
} GeometryChanges;

// The trees must have been built. Their other owners see no change. False when memory is out, which
// leaves no trees.
bool bvh_update(const Geometry *geometry, const GeometryChanges *changes, Pool *pool, Bvh *bvh);
