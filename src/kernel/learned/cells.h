// Finds the cell that a point is in.
#pragma once

#include "kernel/learned/mixture.h"

typedef struct {
    vfloat split;
    vint axis, link;
} CellNodeLanes;
LANES_OF(CellNodeLanes, CellNode, split, axis, link);

typedef struct {
    vfloat to_lamps, to_environment, to_suns, as_usual;
    vfloat radiance, branching, survival, bounce_share;
    Quad bounce_portal_shares, sky_portal_shares;
    vfloat sky_share;
} CellLanes;
LANES_OF(CellLanes, LearnedCell, to_lamps, to_environment, to_suns, as_usual, radiance, branching,
         survival, bounce_share, bounce_portal_shares, sky_portal_shares, sky_share);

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
