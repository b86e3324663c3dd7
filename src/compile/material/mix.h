// What a mix of two materials is as a whole.
//
// A path shades one of the two, by chance. Whether the surface is there, what it gives off, and
// what solid it bounds are asked apart from that choice, so the mix answers for both.
#pragma once

#include "compile/material/materials.h"

// Blends the records `numbers` into the mix's own flags and traits. `amount` becomes the chance of
// the second one where the surface is there, which their alphas change.
void mix_blend(MaterialBuilder *materials, const uint32_t numbers[2], Input *amount, int32_t *flags,
               Traits *traits, Report *report);
