// Finds the cell that a point is in, and samples what it has learned of where to bounce.
#pragma once

#include "kernel/learned/quadtree.h"
#include "kernel/sampling/warp.h"

typedef struct {
    vfloat split;
    vint axis, link;
} CellNodeLanes;
LANES_OF(CellNodeLanes, CellNode, split, axis, link);

typedef struct {
    vfloat to_lamps, to_environment, to_suns, as_usual;
    vfloat sky_share, bounce_share;
    V2 unused;
    Quad spot_shares;
    vfloat radiance, branching, survival;
} CellLanes;
LANES_OF(CellLanes, LearnedCell, to_lamps, to_environment, to_suns, as_usual, sky_share,
         bounce_share, unused, spot_shares, radiance, branching, survival);

INLINE CellLanes load_cells(const Learned *learned, vint cell) {
    return load_lanes(CellLanes, learned->cells, cell);
}

INLINE vint side_of(V3 normal) {
    V3 size = v3_abs(normal);
    vmask is_x = size.x >= vmax(size.y, size.z), is_y = ~is_x & (size.y >= size.z);
    vfloat along = vselect(is_x, normal.x, vselect(is_y, normal.y, normal.z));
    return vselect_int(is_x, 0, vselect_int(is_y, 2, 4)) + ((along < 0) & 1);
}

static inline vint cell_at(const Learned *learned, vint side, V3 point) {
    for (vint number = side;;) {
        CellNodeLanes node = load_lanes(CellNodeLanes, learned->nodes, number);
        if (!any(node.link >= 0))
            return ~node.link;
        vfloat along = vselect(node.axis == 0, point.x, vselect(node.axis == 1, point.y, point.z));
        number = vselect_int(node.link >= 0, node.link + ((along >= node.split) & 1), number);
    }
}

typedef struct {
    V3 center;
    vfloat radius;
} HotSpotLanes;
LANES_OF(HotSpotLanes, HotSpot, center, radius);

typedef struct {
    V3 axis;
    vfloat depth; // 1 - the cosine of its half angle
} Cone;

INLINE Cone cone_toward(HotSpotLanes spot, V3 from) {
    const float least_depth = 1e-5f; // A float can still tell which directions are inside.
    V3 offset = sub(spot.center, from);
    vfloat distance_squared = vmax(dot(offset, offset), 0x1p-100f);
    vfloat sine_squared = vmin(square(spot.radius) / distance_squared, 1);
    return (Cone){scale(offset, 1 / vsqrt(distance_squared)),
                  vmax(sine_squared / (1 + vsqrt(1 - sine_squared)), least_depth)};
}

static inline vfloat learned_bounce_pdf(const Learned *learned, vint cell, V3 point, V3 direction) {
    vfloat histogram = quadtree_pdf(learned->bounces, BOUNCE_LEVELS, cell, direction),
           pdf = histogram;
    if (learned->spot_count == 0)
        return pdf;
    Quad shares = load_cells(learned, cell).spot_shares;
    for (uint32_t i = 0; i < learned->spot_count; i++) {
        Cone cone = cone_toward(broadcast_lanes(HotSpotLanes, &learned->spots[i]), point);
        V3 chord = sub(direction, cone.axis);
        vfloat inside = only_where(dot(chord, chord) <= 2 * cone.depth, 0.5f * INV_PI / cone.depth);
        pdf += shares.at[i] * (inside - histogram);
    }
    return pdf;
}

static inline V3 learned_bounce_sample(const Learned *learned, vint cell, V3 point, vfloat u_choice,
                                       V2 u) {
    V3 direction = quadtree_sample(learned->bounces, BOUNCE_LEVELS, cell, u);
    if (learned->spot_count == 0)
        return direction;
    Quad shares = load_cells(learned, cell).spot_shares;
    vint spot = {0};
    for (int i = 0; i < MOST_HOT_SPOTS; i++) {
        u_choice -= shares.at[i];
        spot += (u_choice >= 0) & 1;
    }
    vmask takes_spot = spot < MOST_HOT_SPOTS;
    if (!any(takes_spot))
        return direction;
    const float inset = 0.9995f; // So that rounding leaves the direction in its cone.
    Cone cone = cone_toward(load_lanes(HotSpotLanes, learned->spots, spot & takes_spot), point);
    Frame frame = frame_around(cone.axis);
    return v3_select(takes_spot, to_world(&frame, warp_to_cap(u, inset * cone.depth)), direction);
}
