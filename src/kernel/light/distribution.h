// Drawing from a table of weights by inverting its sums, which keeps the strata of the random
// number. A guide table starts the search within an item or two of its end.
#pragma once

#include "kernel/light/sample.h"

typedef struct {
    vint item;
    vfloat chance;
    vfloat remainder; // Where the number fell within the item: uniform again.
} Draw;

// The four sums from the start of an item on.
INLINE Row distribution_sums(const Distribution *table, vint row, vint item) {
    return load_row(table->sums.items, sizeof(float), row * (table->count + SUMS_PADDING) + item);
}

INLINE Draw distribution_draw(const Distribution *table, vint row, vfloat u) {
    u = unit_interval(u);
    vint slot = to_int(vmin(u * (float)table->count, (float)(table->count - 1)));
    vint item = gather_int(table->guide.items, row * table->count + slot);
    Row sums = distribution_sums(table, row, item);
    while (any(u >= sums.w)) {
        item += (u >= sums.w) & 3;
        sums = distribution_sums(table, row, item);
    }
    vmask past_first = u >= sums.y, past_second = u >= sums.z;
    vfloat low = vselect(past_second, sums.z, vselect(past_first, sums.y, sums.x));
    vfloat high = vselect(past_second, sums.w, vselect(past_first, sums.z, sums.y));
    return (Draw){item - past_first - past_second, high - low, (u - low) / (high - low)};
}

INLINE vfloat distribution_chance(const Distribution *table, vint row, vint item) {
    Row sums = distribution_sums(table, row, item);
    return sums.y - sums.x;
}
