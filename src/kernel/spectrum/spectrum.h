// Light and reflectance over lanes. The kernel is compiled twice: with red, green and blue as its
// channels, and with SPECTRAL set, for four wavelengths. Code that loops with FOR_CHANNELS does not
// care which; colours enter and leave through wavelengths.h alone.
#pragma once

#include "kernel/lanes/records.h"

#ifndef SPECTRAL
#define SPECTRAL 0
#endif

enum { CHANNELS = SPECTRAL ? 4 : 3 };

#define FOR_CHANNELS(i) _Pragma("GCC unroll 4") for (int i = 0; (i) < CHANNELS; (i)++)

typedef struct {
    vfloat c[CHANNELS];
} Spectrum;

INLINE Spectrum spectrum_grey(vfloat value) {
    Spectrum grey;
    FOR_CHANNELS (i)
        grey.c[i] = value;
    return grey;
}

#define BLACK spectrum_grey(splat(0))
#define WHITE spectrum_grey(splat(1))

INLINE Spectrum spectrum_add(Spectrum a, Spectrum b) {
    FOR_CHANNELS (i)
        a.c[i] += b.c[i];
    return a;
}

INLINE Spectrum spectrum_mul(Spectrum a, Spectrum b) {
    FOR_CHANNELS (i)
        a.c[i] *= b.c[i];
    return a;
}

INLINE Spectrum spectrum_scale(Spectrum a, vfloat s) {
    FOR_CHANNELS (i)
        a.c[i] *= s;
    return a;
}

INLINE Spectrum spectrum_select(vmask mask, Spectrum yes, Spectrum no) {
    FOR_CHANNELS (i)
        yes.c[i] = vselect(mask, yes.c[i], no.c[i]);
    return yes;
}

INLINE Spectrum spectrum_only_where(vmask mask, Spectrum a) {
    FOR_CHANNELS (i)
        a.c[i] = only_where(mask, a.c[i]);
    return a;
}

INLINE vfloat spectrum_max(Spectrum a) {
    vfloat most = a.c[0];
    FOR_CHANNELS (i)
        most = vmax(most, a.c[i]);
    return most;
}

INLINE vfloat spectrum_mean(Spectrum a) {
    vfloat sum = {0};
    FOR_CHANNELS (i)
        sum += a.c[i];
    return sum * (1.f / CHANNELS);
}
