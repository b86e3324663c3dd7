// The BSDFs that hold no others. Each function sets the inputs of a new material, whose type is in
// the table of materials.c.
#pragma once

#include "formats/mitsuba/plugin.h"

typedef void Surface(const Element *bsdf, Object *material);

// The smooth and the rough kind of each are one function.
Surface mitsuba_diffuse, mitsuba_conductor, mitsuba_dielectric, mitsuba_plastic, mitsuba_principled,
    mitsuba_hair, mitsuba_null;

// Of Mitsuba 0.6.
Surface mitsuba_rough_diffuse, mitsuba_diffuse_transmitter, mitsuba_glossy;

// Puts the coat of a `coating` or `roughcoating` on a `principled` material.
Surface mitsuba_coat;
