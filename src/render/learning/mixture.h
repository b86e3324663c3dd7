// Learns the directions of one kind of a cell's samples: its table, and each portal's share.
#pragma once

#include "render/learning/histogram.h"
#include "render/learning/paths.h"

// For a node of the cells' tree.
typedef struct {
    Histogram histogram; // Of the light that the portals leave.
    float samples, light;
    float crossings, through_portals[MOST_PORTALS];
} MixtureSums;

void mixture_add(const Learned *learned, const Step *step, const PackedDirection direction,
                 uint32_t bin, float light, MixtureSums *sums);

// The parent has been settled, or is NULL. Afterwards `light` tells only whether there is any in
// the node's whole tree.
void mixture_settle(MixtureSums *sums, const MixtureSums *parent);

void mixture_write(const MixtureSums *sums, DirectionTable *table,
                   float portal_shares[MOST_PORTALS]);
