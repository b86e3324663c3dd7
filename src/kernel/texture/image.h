// Image textures: nearest, bilinear, and bicubic by the B-spline, which never overshoots.
// Texels are made linear before they are blended.
#pragma once

#include "kernel/lanes/records.h"
#include "world/textures.h"

enum { MOST_TAPS = 4 };

// The columns, or rows, that a look-up blends.
typedef struct {
    vint texel[MOST_TAPS];
    vfloat weight[MOST_TAPS];
} Taps;

INLINE vfloat modulo(vfloat x, vfloat period) {
    return x - period * vfloor((x + 0.5f) / period);
}

// `position` is in texels, with 0 at the image's edge. Only bicubic lanes use more than two taps.
INLINE void taps_along(vfloat position, vfloat size, vint wrap, vint lookup, int count,
                       Taps *taps) {
    vmask is_cubic = lookup == LOOKUP_BICUBIC;
    vfloat first = vfloor(position - 0.5f), t = vclamp(position - 0.5f - first, 0, 1);
    t = vselect(lookup == LOOKUP_NEAREST, only_where(t >= 0.5f, splat(1)), t);
    vfloat s = 1 - t;
    const vfloat cubic[] = {s * s * s / 6, 2.f / 3 - t * t * (1 - t / 2),
                            2.f / 3 - s * s * (1 - s / 2), t * t * t / 6};
    first -= only_where(is_cubic, splat(1));
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        vfloat texel = first + (float)i, weight = i == 0 ? s : t;
        if (count > 2)
            weight = vselect(is_cubic, cubic[i], weight);
        vfloat wrapped = modulo(texel, size);
        if (any(wrap != WRAP_REPEAT)) {
            vfloat there_and_back = modulo(texel, 2 * size);
            wrapped = vselect(wrap == WRAP_REPEAT, wrapped, texel);
            wrapped = vselect(wrap == WRAP_MIRROR,
                              vmin(there_and_back, 2 * size - 1 - there_and_back), wrapped);
            weight = only_where((wrap != WRAP_BLACK) | ((texel >= 0) & (texel < size)), weight);
        }
        taps->texel[i] = to_int(vclamp(wrapped, 0, vmax(size - 1, 0)));
        taps->weight[i] = weight;
    }
}

INLINE void blend_texels(TexelSource source, const Texels *texels, PixelType type, int count,
                         const Taps *columns, const Taps *rows, int lane, V3 *sums) {
    float sum[3] = {0};
#pragma GCC unroll 2
    for (int y = 0; y < count; y++) {
        size_t row = (size_t)rows->texel[y][lane] * texels->row_step;
#pragma GCC unroll 2
        for (int x = 0; x < count; x++) {
            size_t at = row + (size_t)columns->texel[x][lane] * texels->pixel_step;
            float weight = rows->weight[y][lane] * columns->weight[x][lane];
#pragma GCC unroll 3
            for (int i = 0; i < 3; i++)
                sum[i] += weight * texel_value(source, type, at + (size_t)i * texels->channel_step);
        }
    }
    sums->x[lane] = sum[0];
    sums->y[lane] = sum[1];
    sums->z[lane] = sum[2];
}

// Scattered rays miss the cache at nearly every look-up. Asking for all lanes' rows first lets
// those misses overlap.
INLINE void prefetch_texels(const Textures *textures, vint node, const Taps *columns,
                            const Taps *rows, vmask active) {
    for (unsigned lanes = mask_bits(active); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const Texels *texels = &textures->nodes.items[node[lane]].texels;
        const char *values = texel_source(textures, texels).values;
        for (int y = 0; y < 2; y++) {
            size_t at = (size_t)rows->texel[y][lane] * texels->row_step +
                        (size_t)columns->texel[0][lane] * texels->pixel_step;
            __builtin_prefetch(values + at * pixel_value_size(texels->type));
        }
    }
}

typedef struct {
    vfloat width, height;
    vint wrap_u, wrap_v;
} ImageLanes;
LANES_OF(ImageLanes, Texture, width, height, wrap_u, wrap_v);

// Lanes may read different images, so each fetches its own texels.
static V3 image_lookup(const Textures *textures, vint node, vint lookup, V2 uv, vmask active) {
    const Texture *nodes = textures->nodes.items;
    ImageLanes image = load_lanes(ImageLanes, nodes, node);
    vfloat x = uv.x * image.width, y = (1 - uv.y) * image.height;
    Taps columns, rows;
    if (any(active & (lookup == LOOKUP_BICUBIC))) {
        taps_along(x, image.width, image.wrap_u, lookup, MOST_TAPS, &columns);
        taps_along(y, image.height, image.wrap_v, lookup, MOST_TAPS, &rows);
    } else {
        taps_along(x, image.width, image.wrap_u, lookup, 2, &columns);
        taps_along(y, image.height, image.wrap_v, lookup, 2, &rows);
    }
    prefetch_texels(textures, node, &columns, &rows, active);
    V3 sums = {0};
    for (unsigned lanes = mask_bits(active); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        const Texels *texels = &nodes[node[lane]].texels;
        TexelSource source = texel_source(textures, texels);
        bool is_cubic = lookup[lane] == LOOKUP_BICUBIC;
        if (texels->type == PIXEL_U8 && !is_cubic) // The usual case gets its own copy of the loop.
            blend_texels(source, texels, PIXEL_U8, 2, &columns, &rows, lane, &sums);
        else
            blend_texels(source, texels, texels->type, is_cubic ? MOST_TAPS : 2, &columns, &rows,
                         lane, &sums);
    }
    return sums;
}
