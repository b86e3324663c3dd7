// Many small blocks that are freed one by one. They have no headers, so each costs no more than it
// would in an arena, and a freed one serves the next request of its size. Larger blocks come from
// malloc. A zeroed Slab is an empty one.
#pragma once

#include "base/arena.h"

enum { SLAB_ALIGNMENT = 8, SLAB_LARGEST = 256 };

typedef struct SlabBlock SlabBlock;

typedef struct {
    Arena pages;
    char *next; // What is left of the latest page.
    size_t room;
    SlabBlock *freed[SLAB_LARGEST / SLAB_ALIGNMENT + 1]; // A list for each size.
    size_t bytes_in_use;
} Slab;

// Zeroed memory, aligned for doubles and pointers. `size` is above 0. NULL when memory is out.
void *slab_alloc(Slab *slab, size_t size);

// Takes the size that the block was asked for with.
void slab_release(Slab *slab, void *block, size_t size);

// After every block has been released.
void slab_free(Slab *slab);
