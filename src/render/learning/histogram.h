// Histograms of the directions that light comes from, and the tables that sample them.
#pragma once

#include "world/learned.h"

// Over the octahedral map, row by row.
typedef struct {
    float light[DIRECTION_BINS];
    float squares[DIRECTION_BINS]; // Of the samples' light, which tell how many of them count.
} Histogram;

static inline void histogram_add(Histogram *histogram, uint32_t bin, float light) {
    histogram->light[bin] += light;
    histogram->squares[bin] += light * light;
}

// Turns `light` into chances that add to 1, and that follow the parent's wherever there are too few
// samples to tell better. The parent has been settled, or is NULL.
void histogram_settle(Histogram *histogram, const Histogram *parent);

// Of a settled histogram. Without one, the table is even over the map.
void histogram_write_table(const Histogram *histogram, DirectionTable *table);
