// A picture of all directions, filtered bilinearly. A sample picks a texel, by row and then column,
// and spreads around it by the same filter, so that even a sun of one texel gives no noise.
#pragma once

#include "kernel/light/distribution.h"

// A direction in the environment's own frame, and its place on the unit square.
typedef struct {
    V3 direction;
    V2 place;
    vfloat stretch; // Solid angle for each unit of the square's area.
} MapPoint;

INLINE MapPoint map_point_select(vmask mask, MapPoint yes, MapPoint no) {
    return (MapPoint){
        v3_select(mask, yes.direction, no.direction),
        {vselect(mask, yes.place.x, no.place.x), vselect(mask, yes.place.y, no.place.y)},
        vselect(mask, yes.stretch, no.stretch)};
}

INLINE MapPoint equirectangular_from_place(V2 place) {
    SinCos around = sincos_turns(place.x), down = sincos_turns(0.5f * place.y);
    V3 direction = {-down.sin * around.sin, down.cos, down.sin * around.cos};
    return (MapPoint){direction, place, 2 * PI * PI * down.sin};
}

INLINE MapPoint equirectangular_from_direction(V3 w) {
    vfloat sine = vsqrt(square(w.x) + square(w.z));
    V2 place = {vfma(vatan2(w.x, -w.z), 0.5f * INV_PI, 0.5f), vatan2(sine, w.y) * INV_PI};
    return (MapPoint){w, place, 2 * PI * PI * sine};
}

// The octahedral map of Clarberg 2008: +z is the middle of the square, and -z its corners.
INLINE MapPoint equal_area_from_place(V2 place) {
    vfloat x = 2 * place.x - 1, y = 2 * place.y - 1;
    vfloat inside = 1 - vabs(x) - vabs(y), radius = 1 - vabs(inside);
    SinCos around =
        sincos_turns(0.125f * (only_where(radius > 0, (vabs(y) - vabs(x)) / radius) + 1));
    vfloat sine = radius * vsqrt(2 - square(radius));
    V3 direction = {times_sign(sine * around.cos, x), times_sign(sine * around.sin, y),
                    times_sign(1 - square(radius), inside)};
    return (MapPoint){direction, place, splat(4 * PI)};
}

INLINE MapPoint equal_area_from_direction(V3 w) {
    vfloat radius = vsqrt((square(w.x) + square(w.y)) / (1 + vabs(w.z)));
    vfloat y = radius * (2 * INV_PI) * vatan2(vabs(w.y), vabs(w.x)), x = radius - y;
    V2 folded = {vselect(w.z < 0, 1 - y, x), vselect(w.z < 0, 1 - x, y)};
    V2 place = {0.5f * (times_sign(folded.x, w.x) + 1), 0.5f * (times_sign(folded.y, w.y) + 1)};
    return (MapPoint){w, place, splat(4 * PI)};
}

INLINE MapPoint panorama_locate(const Panorama *map, V3 direction) {
    return map->mapping == MAPPING_EQUAL_AREA ? equal_area_from_direction(direction)
                                              : equirectangular_from_direction(direction);
}

typedef struct {
    V3 radiance;
    vfloat density;
} TexelLanes;
LANES_OF(TexelLanes, PanoramaTexel, radiance, density);

INLINE TexelLanes texel_lerp(TexelLanes a, TexelLanes b, vfloat t) {
    return (TexelLanes){add_scaled(scale(a.radiance, 1 - t), b.radiance, t),
                        vfma(b.density, t, a.density * (1 - t))};
}

INLINE DistantValue panorama_evaluate(const Panorama *map, const MapPoint *at) {
    vfloat x = vfma(unit_interval(at->place.x), (float)map->width, 0.5f);
    vfloat y = vfma(unit_interval(at->place.y), (float)map->height, 0.5f);
    const PanoramaTexel *upper = map->texels.items, *lower = upper + map->width + 2;
    vint first = to_int(y) * (map->width + 2) + to_int(x);
    vfloat right = x - vfloor(x);
    TexelLanes above = texel_lerp(load_lanes(TexelLanes, upper, first),
                                  load_lanes(TexelLanes, upper + 1, first), right);
    TexelLanes below = texel_lerp(load_lanes(TexelLanes, lower, first),
                                  load_lanes(TexelLanes, lower + 1, first), right);
    TexelLanes texel = texel_lerp(above, below, y - vfloor(y));
    V3 radiance = scale(texel.radiance, splat(map->scale));
    radiance = v3(vmin(radiance.x, MOST_RADIANCE), vmin(radiance.y, MOST_RADIANCE),
                  vmin(radiance.z, MOST_RADIANCE));
    return (DistantValue){{radiance, splat_int(map->curve)},
                          only_where(at->stretch > 0, texel.density / at->stretch)};
}

// On (-1, 1), with the density 1 - |x|.
INLINE vfloat warp_to_tent(vfloat u) {
    vfloat centered = 2 * u - 1;
    return times_sign(1 - safe_sqrt(1 - vabs(centered)), centered);
}

// Along one side of the square, whose last cell may be short. May be half a texel outside.
INLINE vfloat place_near_cell(const Panorama *map, DiscreteSample cell, int32_t texels) {
    vfloat start = to_float(cell.item << map->cell_shift);
    vfloat size = vmin((float)texels - start, (float)(1 << map->cell_shift));
    vfloat within = unit_interval(cell.remainder) * size, texel = vfloor(within);
    return (start + texel + 0.5f + warp_to_tent(within - texel)) * (1 / (float)texels);
}

// Reflects what has crossed 0 or 1.
INLINE vfloat fold_back(vfloat x) {
    return vmin(vabs(x), 2 - x);
}

// Places past an edge are brought back the way that the border of texels continues the picture.
INLINE MapPoint panorama_sample(const Panorama *map, const CellTable *table, V2 u) {
    DiscreteSample row = distribution_draw(&table->rows, splat_int(0), u.y);
    DiscreteSample column = distribution_draw(&table->columns, row.item, u.x);
    vfloat x = place_near_cell(map, column, map->width), y = place_near_cell(map, row, map->height);
    if (map->mapping == MAPPING_EQUIRECTANGULAR)
        return equirectangular_from_place((V2){x - vfloor(x), fold_back(y)});
    V2 folded = {fold_back(x), fold_back(y)};
    return equal_area_from_place((V2){vselect(folded.y == y, folded.x, 1 - folded.x),
                                      vselect(folded.x == x, folded.y, 1 - folded.y)});
}
