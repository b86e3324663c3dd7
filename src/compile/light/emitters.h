// Lists the primitives that are sampled as lamps.
#pragma once

#include "compile/geometry/parts.h"

typedef struct {
    Emitter *items;
    Digest digest; // Of them, and of their primitives.
} EmitterList;

// The world must have its materials and textures. `sources` are those of its parts. The list is the
// cache's. NULL when memory is out.
const EmitterList *emitters_list(const World *world, const PartSource *sources, Cache *cache);
