// Keeps track of the medium that a ray is in.
//
// Shapes with a medium nest as solids.h's solids do, with keys that hold a medium's number. A clear
// solid with none is filled with the empty medium, so it keeps out the fog around it. A ray that is
// inside nothing is in the stage's medium. A surface may instead name the media on both its sides,
// as pbrt's do; then it need not be closed.
#pragma once

#include "kernel/surface/solids.h"

INLINE vint medium_around(const Solids *surroundings) {
    return current_solid(surroundings) & (MOST_MEDIA - 1);
}

// The surroundings of a ray that leaves the contact by the side that `exit_side` has the sign of.
static Solids surroundings_after(const Contact *contact, Solids before, vfloat exit_side) {
    MediumKeyLanes keys =
        load_lanes(MediumKeyLanes, all_traits(contact->world), contact->material.traits);
    vint inside = keys.inside_key, outside = keys.outside_key;
    vmask in_front = ~has_sign_bit(exit_side), from_front = contact->side > 0;
    vmask crosses = (inside != 0) & (in_front ^ from_front), was_inside;
    Solids without = solids_without(&before, inside, crosses & in_front, &was_inside);
    Solids after = solids_select(crosses & from_front, solids_with(&before, inside), without);
    return solids_select(outside != 0, (Solids){{vselect_int(in_front, outside, inside)}}, after);
}
