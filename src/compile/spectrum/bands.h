// Makes the kernel's tables for a spectral render.
#pragma once

#include "base/pool.h"
#include "compile/spectrum/curves.h"

// They live in the arena. False when memory is out.
bool spectra_build(const Curves *curves, Pool *pool, Arena *arena, Spectra *spectra);
