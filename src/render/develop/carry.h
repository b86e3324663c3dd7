// Takes a point of a shape to the same point of that shape in another world.
#pragma once

#include "world/world.h"

// The primitives that start a world's strands, in order.
typedef LIST(uint32_t) StrandStarts;

// False when memory is out.
bool strand_starts_find(const Geometry *geometry, StrandStarts *starts);

// A part of one world.
typedef struct {
    const Geometry *geometry;
    const Part *part;
    const PartTag *tag;
    const uint32_t *strands; // Its own among the starts.
    uint32_t strand_count;
} Carrier;

Carrier carrier_of(const World *world, const StrandStarts *starts, uint32_t number);

// How a point is followed. By its placing, a shape counts as rigid.
typedef enum { BY_VERTICES, BY_STRAND, BY_SPHERE, BY_PLACING } CarryWay;

CarryWay carry_way(const Carrier *from, const Carrier *to);

// Whether the shape's vertices, strands, spheres or splats have changed in number.
bool carry_is_in_doubt(const Carrier *from, const Carrier *to);

// Each point is in its prototype's coordinates. `primitive` counts within the part.
Vec3 carry(CarryWay way, const Carrier *from, uint32_t primitive, Vec3 point, const Carrier *to);
