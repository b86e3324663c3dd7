// A glowing medium as a lamp.
//
// A point is drawn in its volume, in proportion to the light of the cell around it. That competes
// with the paths that fly through the point, whose noise is in their directions alone. So for their
// weights, the sample claims the density of a flat lamp there that is as large as the glow looks:
// the squared distance over that area. Any such function would do, since both ways use the same.
//
// The sample has the lamp's mean radiance. The true light is found at the end of its shadow ray,
// which alone can tell whether the medium is there at all.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/medium/glow.h"
#include "kernel/sampling/sampler.h"

typedef struct {
    V3 corner;
    vfloat sum;
} GlowCellLanes;
LANES_OF(GlowCellLanes, GlowCell, corner, sum);

// The last of `count` cells whose sum is no more than `u`.
INLINE vint find_glow_cell(const GlowCell *cells, vint first, vint count, vfloat u) {
    while (any(count > 1)) {
        vint half = count >> 1;
        first += half & (load_field(cells, first + half, sum) <= u);
        count -= half;
    }
    return first;
}

// For samples that have only their lamp, and the chance of choosing it as their density.
static void glow_lamp_sample(const Media *media, V3 from, V2 u, vmask mask, LightSample *sample) {
    vint number = sample->primitive & mask;
    GlowCellsLanes glow = load_lanes(GlowCellsLanes, media->glows.items, number);
    vuint bits = hash32(bits_of(u.x) + hash32(bits_of(u.y)));
    V3 place = {u.x, u.y, unit_float(bits)};
    vfloat chance = splat(1);
    vmask has_cells = mask & (glow.cell_count > 0);
    if (any(has_cells)) {
        const GlowCell *cells = (const GlowCell *)media->words.items;
        vint found =
            find_glow_cell(cells, glow.first_cell & has_cells, glow.cell_count & has_cells, u.x);
        GlowCellLanes cell = load_lanes(GlowCellLanes, cells, found);
        chance = vselect(has_cells, load_field(cells, found + 1, sum) - cell.sum, 1);
        place = v3_select(
            has_cells, add(cell.corner, (V3){unit_float(hash32(bits)), place.y, place.z}), place);
    }
    Matrix from_cells = matrix_of(glow.from_cells);
    V3 point = matrix_point(&from_cells, place), offset = sub(point, from);
    vfloat squared = dot(offset, offset);
    vfloat pdf = sample->pdf * squared * load_field(media->glows.items, number, inverse_area);
    set_incoming(sample, mask, scale(offset, 1 / vsqrt(squared)), only_where(is_finite(pdf), pdf));
    set_lamp_point(sample, mask, point, point);
    sample->glow_scale =
        only_where(mask, load_field(media->glows.items, number, cell_by_intensity) / chance);
}
