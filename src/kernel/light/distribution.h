// Drawing from a table of weights by inverting its sums, which keeps the strata of the random
// number. A guide table starts the search within an item or two of its end.
#pragma once

#include "kernel/light/sample.h"

typedef struct {
    vint item;
    vfloat chance;
    vfloat remainder; // Where the number fell within the item: uniform again.
} DiscreteSample;

// The four sums from the start of an item on.
INLINE Quad distribution_sums(const Distribution *table, vint row, vint item) {
    return load_quad(table->sums.items, row * (table->count + SUMS_PADDING) + item);
}

INLINE DiscreteSample distribution_draw(const Distribution *table, vint row, vfloat u) {
    u = unit_interval(u);
    vint slot = to_int(vmin(u * (float)table->count, (float)(table->count - 1)));
    vint item = gather_int(table->guide.items, row * table->count + slot);
    Quad sums = distribution_sums(table, row, item);
    while (any(u >= sums.at[3])) {
        item += (u >= sums.at[3]) & 3;
        sums = distribution_sums(table, row, item);
    }
    vmask past_first = u >= sums.at[1], past_second = u >= sums.at[2];
    vfloat low = vselect(past_second, sums.at[2], vselect(past_first, sums.at[1], sums.at[0]));
    vfloat high = vselect(past_second, sums.at[3], vselect(past_first, sums.at[2], sums.at[1]));
    return (DiscreteSample){item - past_first - past_second, high - low, (u - low) / (high - low)};
}

INLINE vfloat distribution_chance(const Distribution *table, vint row, vint item) {
    Quad sums = distribution_sums(table, row, item);
    return sums.at[1] - sums.at[0];
}
