// Tables of directions: see world/learned.h.
#pragma once

#include "kernel/lanes/records.h"
#include "kernel/sampling/warp.h"
#include "world/learned.h"

// A direction's place on the unit square, by the plain octahedral map. That is not of equal area,
// but it needs no trigonometry.
typedef struct {
    V2 place;
    vfloat density; // In solid angle, of places that are even over the square.
} OctahedralPoint;

// The lower half of the octahedron is the corners of the square. This is its own inverse.
INLINE V2 fold_corners(vfloat x, vfloat y, vmask is_lower) {
    return (V2){vselect(is_lower, times_sign(1 - vabs(y), x), x),
                vselect(is_lower, times_sign(1 - vabs(x), y), y)};
}

INLINE OctahedralPoint octahedral_point(V3 direction) {
    vfloat shrink = 1 / (vabs(direction.x) + vabs(direction.y) + vabs(direction.z));
    V2 folded = fold_corners(direction.x * shrink, direction.y * shrink, direction.z < 0);
    return (OctahedralPoint){{vclamp(0.5f * folded.x + 0.5f, 0, ALMOST_ONE),
                              vclamp(0.5f * folded.y + 0.5f, 0, ALMOST_ONE)},
                             0.25f * shrink * shrink * shrink};
}

// Not of unit length.
INLINE V3 octahedral_direction(V2 place) {
    vfloat x = 2 * place.x - 1, y = 2 * place.y - 1, z = 1 - vabs(x) - vabs(y);
    V2 folded = fold_corners(x, y, z < 0);
    return (V3){folded.x, folded.y, z};
}

INLINE vint bin_at(V2 place) {
    return (to_int(place.y * (float)DIRECTION_SIDE) << DIRECTION_LEVELS) +
           to_int(place.x * (float)DIRECTION_SIDE);
}

INLINE vint direction_bin(V3 direction) {
    return bin_at(octahedral_point(direction).place);
}

// `tables` has one for each cell.
INLINE vfloat direction_table_pdf(const DirectionTable *tables, vint cell, V3 direction) {
    enum { ITEMS_IN_A_TABLE = sizeof *tables / sizeof *tables->densities };
    OctahedralPoint at = octahedral_point(direction);
    vint density = load_ints_at(tables, sizeof *tables->densities,
                                cell * ITEMS_IN_A_TABLE + bin_at(at.place)) &
                   UINT16_MAX;
    return to_float(density) * ((float)DIRECTION_BINS / (STRIP_COUNT * DENSITY_OF_A_STRIP)) *
           at.density;
}

// The bits of a packed strip from `first` up to `end`.
INLINE vint strip_field(vint strip, int first, int end) {
    return strip >> first & ((1 << (end - first)) - 1);
}

// Not of unit length.
INLINE V3 direction_table_sample(const DirectionTable *tables, vint cell, V2 u) {
    enum { ITEMS_IN_A_TABLE = sizeof *tables / sizeof *tables->strips };
    vfloat place = unit_interval(u.x) * (float)STRIP_COUNT;
    vint strip = gather_int(tables->strips, cell * ITEMS_IN_A_TABLE + to_int(place));
    vfloat side = to_float(1 << strip_field(strip, STRIP_SHIFT, STRIP_NUMBER));
    vfloat across =
        (to_float(strip_field(strip, STRIP_NUMBER, STRIP_LAST)) + (place - vfloor(place))) /
        to_float(strip_field(strip, STRIP_LAST, 32) + 1);
    vfloat x = to_float(strip_field(strip, 0, STRIP_Y)) + side * across;
    vfloat y = to_float(strip_field(strip, STRIP_Y, STRIP_SHIFT)) + side * u.y;
    return octahedral_direction((V2){x * (1.f / DIRECTION_SIDE), y * (1.f / DIRECTION_SIDE)});
}
