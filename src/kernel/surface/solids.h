// Keeps track of the clear solids that a path is inside, so that each interface gets the right pair
// of indices even where solids overlap, as a drink does its glass (Schmidt and Budge 2002).
//
// The solid of highest priority fills the space, and among equals the last entered. A boundary
// that does not change what fills the space is false, and light goes straight through it.
#pragma once

#include "kernel/surface/material.h"

enum { DEEPEST_SOLIDS = 4 }; // A path forgets the oldest beyond these.

// False boundaries between solids do not count as bounces, so they need a limit of their own.
enum { MOST_FALSE_BOUNDARIES = 64 };

// A key is a solid's priority above the number of its traits; 0 is air. The last entered is first.
typedef struct {
    vint key[DEEPEST_SOLIDS];
} Solids;

// One ray's keys, in memory.
typedef struct {
    int32_t key[DEEPEST_SOLIDS];
} SolidKeys;
LANES_OF(Solids, SolidKeys, key);

INLINE Solids load_keys(const SolidKeys *keys, vint slot) {
    return load_lanes(Solids, keys, slot);
}

INLINE void store_keys(SolidKeys *keys, vint slot, Solids solids) {
    store_lanes(Solids, keys, slot, solids);
}

INLINE vint key_priority(vint key) {
    return key >> 24;
}

INLINE InteriorLanes key_interior(const World *world, vint key) {
    return load_interiors(world, key & (MOST_TRAITS - 1));
}

// The key of the solid that fills the space.
INLINE vint current_solid(const Solids *solids) {
    vint current = solids->key[0];
    for (int i = 1; i < DEEPEST_SOLIDS; i++)
        current = vselect_int(key_priority(solids->key[i]) > key_priority(current), solids->key[i],
                              current);
    return current;
}

INLINE Solids solids_select(vmask mask, Solids yes, Solids no) {
    for (int i = 0; i < DEEPEST_SOLIDS; i++)
        yes.key[i] = vselect_int(mask, yes.key[i], no.key[i]);
    return yes;
}

INLINE Solids solids_with(const Solids *solids, vint key) {
    Solids with = {{key}};
    for (int i = 1; i < DEEPEST_SOLIDS; i++)
        with.key[i] = solids->key[i - 1];
    return with;
}

// Removes the key in the lanes that leave its solid.
INLINE Solids solids_without(const Solids *solids, vint key, vmask leaves, vmask *was_inside) {
    Solids without;
    *was_inside = NO_LANES;
    for (int i = 0; i < DEEPEST_SOLIDS; i++) {
        *was_inside |= leaves & (solids->key[i] == key);
        vint next = i + 1 < DEEPEST_SOLIDS ? solids->key[i + 1] : splat_int(0);
        without.key[i] = vselect_int(*was_inside, next, solids->key[i]);
    }
    return without;
}

// What a path meets at a surface.
typedef struct {
    Solids beyond;      // What it would be inside after crossing.
    vint before;        // The key of what it has just come through.
    vint outside;       // The key of what is around the surface's own solid,
    vfloat outside_ior; // and its index.
    vmask is_false;
} Boundary;

// The faces of one solid may have several materials. A path that leaves one that it never entered
// takes it for the last that it entered of the same index.
INLINE vint key_of_exit(const World *world, const Solids *solids, vint key, vmask leaves) {
    vmask is_unknown = leaves & (solids->key[0] != 0);
    for (int i = 0; i < DEEPEST_SOLIDS; i++)
        is_unknown &= solids->key[i] != key;
    if (!any(is_unknown))
        return key;
    vfloat ior = key_interior(world, key).ior;
    for (int i = DEEPEST_SOLIDS - 1; i >= 0; i--) {
        vint entered = solids->key[i];
        key = vselect_int(is_unknown & (entered != 0) & (key_interior(world, entered).ior == ior),
                          entered, key);
    }
    return key;
}

// The key of the solid that the surface bounds, or 0 if it bounds none.
INLINE vint solid_key(const Contact *contact) {
    vint priority = load_field(all_traits(contact->world), contact->material.traits, priority);
    return ((priority + 1) << 24 | contact->material.traits) &
           has_flag(contact->material.flags, IS_SOLID);
}

// `material` is the one that is shaded. The solid is the surface's own, even if that is a mix.
static Boundary boundary_at(const Contact *contact, MaterialLanes material, const Solids *solids) {
    vmask is_solid = has_flag(contact->material.flags, IS_SOLID);
    vmask is_unnested = has_flag(material.flags, IS_UNNESTED);
    vmask enters = is_solid & (contact->side > 0), leaves = is_solid & ~enters;
    vint key = key_of_exit(contact->world, solids, solid_key(contact), leaves);

    vmask was_inside;
    Solids without = solids_without(solids, key, leaves, &was_inside);
    Boundary boundary = {solids_select(enters, solids_with(solids, key), without),
                         current_solid(solids)};

    boundary.outside = current_solid(&without) & ~is_unnested;
    boundary.outside_ior = key_interior(contact->world, boundary.outside).ior;
    boundary.is_false = (enters | was_inside) & has_flag(material.flags, IS_SOLID) & ~is_unnested &
                        (current_solid(&boundary.beyond) == boundary.before);
    // A path that came in through a hole learns of the solid on the way out.
    boundary.before = vselect_int(leaves & (boundary.before == 0), key, boundary.before);
    return boundary;
}

// Beer's law, over `distance` inside the solid of that key.
INLINE Spectrum solid_transmittance(const World *world, const Wavelengths *wavelengths, vint key,
                                    vfloat distance) {
    Spectrum left = solid_absorption(world, wavelengths, key & (MOST_TRAITS - 1));
    FOR_CHANNELS (i)
        left.c[i] = vexp(-left.c[i] * distance);
    return left;
}
