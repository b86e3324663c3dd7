// The share of unpolarised light that a smooth boundary reflects. `cosine` is that of the angle of
// incidence, in [0, 1], and `eta` is the index beyond the boundary over the index before it.
#pragma once

#include "kernel/spectrum/spectrum.h"

typedef struct {
    vfloat reflectance;
    vfloat cos_refracted; // 0 where reflection is total.
} Refraction;

INLINE Refraction fresnel_dielectric(vfloat cosine, vfloat eta) {
    // g is eta times the refracted cosine. This order of terms keeps it exact at an eta of 1.
    vfloat eta2 = square(eta), g = safe_sqrt((eta2 - 1) + square(cosine));
    vfloat s_sum = cosine + g, p_sum = eta2 * cosine + g;
    vfloat s = (cosine - g) * p_sum, p = (eta2 * cosine - g) * s_sum;
    // vmin also turns the 0 / 0 of a grazing total reflection into 1.
    vfloat reflectance = vmin(0.5f * (square(s) + square(p)) / square(s_sum * p_sum), 1);
    return (Refraction){vselect(g > 0, reflectance, 1), g / eta};
}

// For the complex index eta + ik, in real arithmetic (Born and Wolf, section 14.2).
INLINE vfloat fresnel_conductor(vfloat cosine, vfloat eta, vfloat k) {
    vfloat cos2 = square(cosine), sin2 = 1 - cos2;
    vfloat real = square(eta) - square(k) - sin2;
    vfloat modulus = vsqrt(square(real) + square(2 * eta * k));
    vfloat s_cross = cosine * safe_sqrt(2 * (modulus + real)), s_base = modulus + cos2;
    vfloat p_cross = s_cross * sin2, p_base = modulus * cos2 + square(sin2);
    // Rs = (s_base - s_cross) / (s_base + s_cross), and Rp / Rs has the same form.
    return vmax(vmin((s_base - s_cross) * p_base / ((s_base + s_cross) * (p_base + p_cross)), 1),
                0);
}

// The reflected wave's amplitude head-on. It is negative where the index falls.
INLINE vfloat head_on_amplitude(vfloat eta) {
    return (eta - 1) / (eta + 1);
}

// Schlick 1994, from the reflectance head-on.
INLINE vfloat fresnel_schlick(vfloat cosine, vfloat head_on) {
    return vlerp(head_on, 1, pow5(1 - cosine));
}

// What a metal that reflects `in_air` head-on reflects under a medium of index `above`. A colour
// does not fix a complex index, so this takes the one whose real part is 1.
INLINE Spectrum immersed_metal_color(Spectrum in_air, vfloat above) {
    vmask is_immersed = above != 1;
    if (!any(is_immersed))
        return in_air;
    Spectrum immersed;
    FOR_CHANNELS (i) {
        vfloat absorbed = vmax(1 - in_air.c[i], 0), reflected = 4 * in_air.c[i];
        immersed.c[i] =
            (square(above - 1) * absorbed + reflected) / (square(above + 1) * absorbed + reflected);
    }
    return spectrum_select(is_immersed, immersed, in_air);
}
