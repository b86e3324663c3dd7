// How far light flies before it scatters, where the medium is the same all the way.
//
// Each channel has its own mean free path, but they must all fly together. One is drawn in
// proportion to its throughput and decides the distance, which is then weighed against all that
// could have. Over a whole path that is the balance heuristic among the channels, so their sum
// never grows (Kutz et al. 2017, "Spectral and decomposition tracking").
#pragma once

#include <float.h>

#include "kernel/spectrum/wavelengths.h"

typedef struct {
    Spectrum scattering, extinction; // For each unit of length.
} Coefficients;

typedef struct {
    Spectrum weight; // Multiplies the throughput.
    vfloat distance; // Where it scatters, if it does.
    vmask scatters;
    Spectrum glow; // The light that it gathered on the way, if it was asked to.
} Flight;

// The optical depth that light gets through.
INLINE vfloat sample_depth(vfloat u) {
    return -vlog(1 - u);
}

// Beer's law. The distance may be infinite.
INLINE Spectrum transmittance(Spectrum extinction, vfloat distance) {
    FOR_CHANNELS (i)
        extinction.c[i] = vexp(-extinction.c[i] * vmin(distance, FLT_MAX));
    return extinction;
}

// The chance that each channel decides the distance. They add to 1, unless the throughput is black.
INLINE Spectrum channel_chances(Spectrum throughput) {
    return spectrum_scale(throughput, 1 / vmax(CHANNELS * spectrum_mean(throughput), FLT_MIN));
}

// The distance to the next collision, which may be infinite.
INLINE vfloat sample_flight(Spectrum rates, Spectrum chances, V2 u) {
    vfloat chosen = rates.c[0];
    FOR_CHANNELS (i) {
        chosen = vselect((u.y >= 0) & (chances.c[i] > 0), rates.c[i], chosen);
        u.y -= chances.c[i];
    }
    return vselect(chosen > 0, sample_depth(u.x) / chosen, INFINITY);
}

// The weight of a flight that ended by scattering, or else at a surface. `rates` and `chances` are
// what sample_flight drew it with.
INLINE Spectrum flight_weight(const Coefficients *sigma, Spectrum rates, Spectrum chances,
                              vfloat distance, vmask scatters) {
    Spectrum reach = transmittance(rates, distance);
    vfloat pdf =
        spectrum_dot(chances, spectrum_select(scatters, spectrum_mul(reach, rates), reach));
    Spectrum left = transmittance(sigma->extinction, distance);
    left = spectrum_select(scatters, spectrum_mul(left, sigma->scattering), left);
    return spectrum_only_where(pdf > 0x1p-100f, spectrum_scale(left, 1 / pdf));
}

// Few paths would stop in thin haze, however brightly it is lit. They fly instead as if its optical
// depth were the root of what it is.
INLINE Spectrum boosted_extinction(const Coefficients *sigma, vfloat distance, vmask active) {
    const float most = 16;
    vfloat factor = vclamp(1 / vsqrt(spectrum_max(sigma->extinction) * distance), 1, most);
    return spectrum_scale(sigma->extinction, vselect(active, factor, 1));
}
