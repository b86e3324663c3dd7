// Histograms of directions: see world/learned.h.
#pragma once

#include "kernel/lanes/records.h"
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

INLINE V3 octahedral_direction(V2 place) {
    vfloat x = 2 * place.x - 1, y = 2 * place.y - 1, z = 1 - vabs(x) - vabs(y);
    V2 folded = fold_corners(x, y, z < 0);
    return normalize((V3){folded.x, folded.y, z});
}

// The square of the last level that a direction is in, counted row by row.
INLINE vint quadtree_bin(int levels, V3 direction) {
    V2 place = octahedral_point(direction).place;
    float side = (float)(1 << levels);
    return (to_int(place.y * side) << levels) + to_int(place.x * side);
}

// Puts a zero before each of eight bits.
INLINE vint spread_bits(vint x) {
    x = (x | x << 4) & 0x0f0f;
    x = (x | x << 2) & 0x3333;
    return (x | x << 1) & 0x5555;
}

// `trees` has one for each cell.
INLINE vfloat quadtree_pdf(const float *trees, int levels, vint cell, V3 direction) {
    OctahedralPoint at = octahedral_point(direction);
    float side = (float)(1 << levels);
    vint leaf = spread_bits(to_int(at.place.x * side)) | spread_bits(to_int(at.place.y * side))
                                                             << 1;
    return gather_float(trees + QUADTREE_SIZE(levels - 1), cell * QUADTREE_SIZE(levels) + leaf) *
           (side * side) * at.density;
}

// Each level takes a column by u.x and then a row by u.y, which keeps the samples' strata.
INLINE V3 quadtree_sample(const float *trees, int levels, vint cell, V2 u) {
    const float margin = 1e-4f; // So that rounding leaves the direction in its square.
    vint square = {0};
    V2 corner = {0};
    for (int level = 0; level < levels; level++) {
        Quad chances =
            load_quad(trees + QUADTREE_SIZE(level), cell * QUADTREE_SIZE(levels) + 4 * square);
        vfloat left = chances.at[0] + chances.at[2], right = chances.at[1] + chances.at[3];
        vfloat x = u.x * (left + right);
        vmask is_right = x >= left;
        vfloat upper = vselect(is_right, chances.at[1], chances.at[0]);
        vfloat lower = vselect(is_right, chances.at[3], chances.at[2]);
        vfloat y = u.y * (upper + lower);
        vmask is_lower = y >= upper;
        u.x = vmin((x - only_where(is_right, left)) / (upper + lower), ALMOST_ONE);
        u.y = vmin((y - only_where(is_lower, upper)) / vselect(is_lower, lower, upper), ALMOST_ONE);
        square = 4 * square + (is_right & 1) + (is_lower & 2);
        corner = (V2){2 * corner.x + only_where(is_right, splat(1)),
                      2 * corner.y + only_where(is_lower, splat(1))};
    }
    float width = 1 / (float)(1 << levels);
    return octahedral_direction((V2){(corner.x + vclamp(u.x, margin, 1 - margin)) * width,
                                     (corner.y + vclamp(u.y, margin, 1 - margin)) * width});
}
