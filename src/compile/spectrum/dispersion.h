// Indices of refraction that depend on the wavelength.
#pragma once

#include "compile/spectrum/curves.h"
#include "world/material_types.h"

// By its position, from 1, among GLASS_WORDS.
Spd glass_preset_index(int preset);

// The index that a glass or principled material's parameters give, where it is more than the
// number in `ior`. That number is `plain`. False where it is not, or after an error.
bool material_index(Curves *curves, const Object *material, double plain, Spd *index);
