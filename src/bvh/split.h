// Dividing a run of boxes in two by the surface area heuristic.
#pragma once

#include "base/pool.h"
#include "base/random.h"
#include "bvh/bounds.h"

// The box of a primitive or instance. The spare lane of `low` holds the bits of its number, and
// that of `high` its longest side.
typedef Bounds Item;

Item item_make(Bounds bounds, uint32_t number);

static inline uint32_t item_number(const Item *item) {
    return (uint32_t)((Int4)item->low)[3];
}

// Items are sorted along the three axes of space, or by size.
enum { AXIS_SIZE = 3, AXES };

typedef struct {
    Bounds bounds; // Around the items.
    Bounds keys;   // Around the values that they are sorted by.
    uint32_t begin, end;
} Run;

static inline uint32_t run_length(const Run *run) {
    return run->end - run->begin;
}

// Below `total`: one at random from the i-th of `count` equal stretches.
static inline uint32_t sample_index(uint32_t i, uint32_t count, uint32_t total) {
    if (count == total)
        return i;
    return (uint32_t)(((uint64_t)total * i + ((hash64(i) >> 32) * total >> 32)) / count);
}

Run run_measure(const Item *items, uint32_t begin, uint32_t end);
// Widens `run` to hold the boxes of `other`, and leaves its ends alone.
void run_include(Run *run, const Run *other);

// Reorders a run of two or more items into two, neither empty, and returns the axis along which
// the first comes before the second. The result is the same with any pool, or none.
int run_split(Item *items, const Run *run, Pool *pool, Run sides[2]);
// The same without regard to quality: as evenly as leaves allow.
int run_halve(const Item *items, const Run *run, Run sides[2]);
// Where that would divide it.
uint32_t run_middle(const Run *run);
