// Makes the kernel's tables for a spectral render.
#pragma once

#include "base/pool.h"
#include "compile/spectrum/curves.h"

// Quadratics that `spectra` already has are kept, since they are the same for every scene. False
// when memory is out.
bool spectra_build(const Curves *curves, Pool *pool, Spectra *spectra);
