// The records of world/materials.h, in lanes. Traits is large, so it is read in parts.
#pragma once

#include "kernel/lanes/records.h"
#include "world/world.h"

typedef struct {
    vint type, flags, first_input, traits;
} MaterialLanes;
LANES_OF(MaterialLanes, Material, type, flags, first_input, traits);

INLINE MaterialLanes load_materials(const World *world, vint number) {
    return load_lanes(MaterialLanes, world->materials.records.items, number);
}

// Whether what goes clear through a surface is unbent. A mix with a solid in it counts as bending.
INLINE vmask may_be_sheet(MaterialLanes material) {
    return (material.flags & (MAY_BE_CLEAR | IS_SOLID)) == MAY_BE_CLEAR;
}

INLINE const Traits *all_traits(const World *world) {
    return world->materials.traits.items;
}

// What a clear solid is made of.
typedef struct {
    V3 absorption;
    vfloat ior, absorption_distance;
    vint absorption_curve, ior_curve;
} InteriorLanes;
LANES_OF(InteriorLanes, Traits, absorption, ior, absorption_distance, absorption_curve, ior_curve);

INLINE InteriorLanes load_interiors(const World *world, vint traits) {
    return load_lanes(InteriorLanes, all_traits(world), traits);
}

typedef struct {
    vfloat bump_step, bump_length;
} BumpLanes;
LANES_OF(BumpLanes, Traits, bump_step, bump_length);

// The media on a surface's two sides.
typedef struct {
    vint inside_key, outside_key;
} MediumKeyLanes;
LANES_OF(MediumKeyLanes, Traits, inside_key, outside_key);
