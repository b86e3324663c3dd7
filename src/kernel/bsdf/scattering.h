// What the BSDFs of all materials take and give.
//
// Directions are unit vectors in the shading frame, and point away from the surface. The viewer is
// at `wo`, which is always above it (wo.z > 0); light comes from `wi`, which is below it for
// transmission. x and y run along u and v, so the frame may be left-handed.
#pragma once

#include "kernel/bsdf/types.h"
#include "kernel/spectrum/wavelengths.h"

typedef struct AlbedoTables AlbedoTables;

// A point to be shaded.
typedef struct {
    V3 inputs[MOST_INPUTS]; // The material's, with textures looked up and held to their ranges.
    V3 wo;
    V3 coat_normal;     // Unit, and facing wo. For a principled material, where it has a coat.
    vmask from_back;    // Inside the solid, if the material bounds one.
    vfloat outside_ior; // Of what surrounds that solid, or lies on any other surface.
    const AlbedoTables *albedo;

    // RGB needs none of these.
    bool has_curves;
    Wavelengths wavelengths;
    Spectrum color; // Of INPUT_COLOR, which most layers read.
    vint curves[MOST_INPUTS];
} Shading;

typedef struct {
    Spectrum value; // The BSDF times |wi.z|, without mirror-like lobes.
    vfloat pdf;     // In solid angle, of sampling wi by the lobes that `value` counts.
} BsdfValue;

typedef struct {
    V3 wi;
    Spectrum weight; // value / pdf. Black where there is no sample.
    vfloat pdf;      // As in BsdfValue. 0 where there is no sample; any positive value for a delta.
    vmask is_delta;  // A mirror-like lobe was chosen: light sampling could not have found wi.
    vfloat eta;      // The index at wi over that at wo. `weight` includes 1 / eta^2.
} BsdfSample;

// The least wo.z that is shaded. Terms that divide by its square stay finite.
#define GRAZING_COSINE 1e-6f

INLINE vmask input_flag(const Shading *at, int input) {
    return at->inputs[input].x != 0;
}

INLINE Color input_as_color(const Shading *at, int input) {
    return (Color){at->inputs[input],
                   SPECTRAL && at->has_curves ? at->curves[input] : splat_int(NO_CURVE)};
}

INLINE Spectrum input_color(const Shading *at, int input) {
    return SPECTRAL && input == INPUT_COLOR
               ? at->color
               : reflectance_spectrum(&at->wavelengths, input_as_color(at, input));
}

INLINE Spectrum input_unbounded(const Shading *at, int input) {
    return unbounded_spectrum(&at->wavelengths, input_as_color(at, input));
}

INLINE BsdfValue value_only_where(vmask mask, BsdfValue a) {
    return (BsdfValue){spectrum_only_where(mask, a.value), only_where(mask, a.pdf)};
}

// The weight of a sample is value / pdf, and black where the density is 0.
INLINE BsdfSample sample_with_value(V3 wi, BsdfValue a, vmask is_delta, vfloat eta) {
    vmask found = a.pdf > 0x1p-100f; // So that its reciprocal is finite.
    return (BsdfSample){wi, spectrum_only_where(found, spectrum_scale(a.value, 1 / a.pdf)),
                        only_where(found, a.pdf), is_delta, eta};
}

INLINE BsdfValue value_select(vmask mask, BsdfValue yes, BsdfValue no) {
    return (BsdfValue){spectrum_select(mask, yes.value, no.value), vselect(mask, yes.pdf, no.pdf)};
}
