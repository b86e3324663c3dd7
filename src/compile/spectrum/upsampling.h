// The smooth, bounded spectrum that an RGB reflectance stands for.
#pragma once

#include "base/pool.h"
#include "image/spd.h"
#include "world/spectra.h"

enum { QUADRATIC_COUNT = KNOTS * KNOTS * KNOTS };

// Fills the kernel's table.
void upsampling_tabulate(Quadratic table[QUADRATIC_COUNT], Pool *pool);

// For one colour, which is held to [0, 1].
Spd upsampling_spectrum(Vec3 color);
