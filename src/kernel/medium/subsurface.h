// Subsurface scattering: a part of the principled material's diffuse light goes under the surface,
// and walks at random through an isotropic medium until it comes out (Chiang, Kutz and Burley
// 2016). It goes in and comes out diffusely, and meets no reflection from inside.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/medium/flight.h"

// The share of collisions that must scatter, for a deep medium to reflect `color` of even light.
// This solves van de Hulst's (1980) fit, color = (1 - s) (1 - 0.139 s) / (1 + 1.17 s), where s^2 is
// the share that absorb.
INLINE vfloat single_scattering_albedo(vfloat color) {
    vfloat b = 1.139f + 1.17f * color, c = 1 - vclamp(color, 0, 1);
    return vmax(1 - square(2 * c / (b + vsqrt(square(b) - 4 * 0.139f * c))), 0);
}

typedef struct {
    vfloat chance;   // Of going under. The material's lobes have the rest.
    Spectrum weight; // Of a path that does.
    Coefficients sigma;
} Subsurface;

// The walk takes its light from the prepared material's diffuse lobe. A walk starts `clearance`
// deep, and would be lost there if its steps were not far longer.
static Subsurface subsurface_prepare(const Shading *at, vfloat clearance, Principled *material) {
    vfloat shortest_path = vmax(100 * clearance, 1e-20f);
    vfloat share = at->inputs[PRINCIPLED_SUBSURFACE].x;
    // OpenPBR's walk has a colour of its own, and the lobe has a blend of the two.
    Spectrum base = input_color(at, PRINCIPLED_COLOR), color = base, blend = base;
    vmask is_openpbr = openpbr_lanes(at->inputs);
    if (any(is_openpbr)) {
        share = only_where(~(is_openpbr & input_flag(at, PRINCIPLED_THIN)), share);
        color = openpbr_color(at, PRINCIPLED_SUBSURFACE_COLOR, base);
        blend = openpbr_matte_color(at);
    }
    Spectrum radius = input_unbounded(at, PRINCIPLED_SUBSURFACE_RADIUS);
    Subsurface under = {.chance = share * material->chance[LOBE_DIFFUSE]};
    FOR_CHANNELS (i) {
        // The walk itself gives the light its colour.
        under.weight.c[i] = only_where(blend.c[i] > 0, material->diffuse.c[i] / blend.c[i] /
                                                           material->chance[LOBE_DIFFUSE]);
        under.sigma.extinction.c[i] = 1 / vmax(radius.c[i], shortest_path);
        under.sigma.scattering.c[i] =
            single_scattering_albedo(color.c[i]) * under.sigma.extinction.c[i];
        if (any(is_openpbr))
            material->diffuse.c[i] *=
                vselect((share > 0) & (blend.c[i] > 0), base.c[i] / blend.c[i], 1);
    }
    material->diffuse = spectrum_scale(material->diffuse, 1 - share);
    material->chance[LOBE_DIFFUSE] -= under.chance;
    return under;
}
