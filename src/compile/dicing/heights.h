// The textures that displace shapes. They are compiled apart from those of the materials, which are
// decoded only after the geometry is made.
#pragma once

#include "compile/material/textures.h"
#include "world/world.h"

typedef struct {
    const Textures *textures;
    Input input;
    double midlevel, height;
    Digest digest; // Of all that the heights depend on.
} HeightMap;

typedef struct {
    World holder;    // Only its textures are used.
    HeightMap *maps; // For each shape.
} HeightMaps;

// The result must not move, and must be freed even after a failure, which is reported.
bool height_maps_compile(const Object *const *shapes, size_t count, Cache *cache, Pool *pool,
                         HeightMaps *maps);
void height_maps_free(HeightMaps *maps);
