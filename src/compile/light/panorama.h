// Pictures of all directions, made ready for sampling. Create one, fill its rows, and finish it.
#pragma once

#include "base/pool.h"
#include "base/vec.h"
#include "compile/light/distribution.h"

// False when memory is out. Its buffers must be released even then.
bool panorama_create(Panorama *map, Mapping mapping, int width, int height);

// Rows -1 and `height`, and the texels just off each row's ends, are the border.
static inline PanoramaTexel *panorama_row(const Panorama *map, int y) {
    return map->texels.items + ((size_t)map->width + 2) * (size_t)(y + 1) + 1;
}

// The direction of a texel's centre.
Vec3 panorama_direction(const Panorama *map, int x, int y);

// Of each texel in a row, in steradians.
double panorama_texel_size(const Panorama *map, int y);

// Multiplies the radiance by `strength`, and returns its mean brightness over all directions.
double panorama_finish(Panorama *map, Vec3 strength, Pool *pool);

// Makes the `on_ground` table of a finished equirectangular one, and gives the irradiance on that
// ground. `up` is in the panorama's frame. False when memory is out.
bool panorama_weigh_on_ground(const Panorama *map, Vec3 up, Pool *pool, CellTable *table,
                              float *irradiance);
