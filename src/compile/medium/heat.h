// The light of a hot medium.
#pragma once

#include "compile/spectrum/curves.h"
#include "scene/medium_types.h"
#include "world/media.h"

// A black body's luminance under the medium's law. 0 for one that is too cool to see.
double heat_luminance(BlackbodyLaw law, double kelvin);

// The temperature of a voxel is offset + scale * its value.
typedef struct {
    double offset, scale;
} KelvinScale;

// For voxels that reach `peak`.
KelvinScale heat_scale(const Object *medium, double peak, bool is_of_flames);

// The rows, for voxels from 0 to `peak`, as shares of the hottest's luminance. Returns that.
double heat_tabulate(const Object *medium, KelvinScale kelvins, double peak,
                     HeatRow rows[HEAT_STEPS + 1]);

// What the kernel's own Planck spectra must be multiplied by. In RGB it is white.
Tint heat_tint(Curves *curves, Report *report);
