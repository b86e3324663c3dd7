// The wavelengths that a path carries, and the way from the scene's colours to spectra and back.
// In RGB there are no wavelengths, and each function here passes three channels through.
#pragma once

#include "kernel/spectrum/upsampling.h"

// A colour of the scene: a reflectance, a light or a coefficient.
typedef struct {
    V3 rgb;
    vint curve; // The measured spectrum that is a factor of it, or NO_CURVE.
} Color;

INLINE Color plain_color(V3 rgb) {
    return (Color){rgb, splat_int(NO_CURVE)};
}

INLINE Color color_scale(Color a, vfloat s) {
    return (Color){scale(a.rgb, s), a.curve};
}

INLINE Color color_select(vmask mask, Color yes, Color no) {
    return (Color){v3_select(mask, yes.rgb, no.rgb), vselect_int(mask, yes.curve, no.curve)};
}

INLINE Color color_only_where(vmask mask, Color a) {
    return (Color){
        {only_where(mask, a.rgb.x), only_where(mask, a.rgb.y), only_where(mask, a.rgb.z)},
        a.curve & mask};
}

typedef struct {
    const Spectra *spectra;
    vint set;
    vint hero; // The channel that goes on where dispersion separates them (Wilkie et al. 2014).
    vmask is_alone; // Only the hero is left.
} Wavelengths;

// Stratified points give stratified sets, and stratified heroes.
INLINE Wavelengths wavelengths_choose(const Spectra *spectra, V2 u) {
    return (Wavelengths){spectra, to_int(u.x * SET_COUNT), to_int(u.y * SET_SIZE), NO_LANES};
}

// A number for each of a path's four wavelengths.
INLINE Spectrum spectrum_of_set(Quad values) {
    Spectrum spectrum;
    FOR_CHANNELS (i)
        spectrum.c[i] = values.at[i];
    return spectrum;
}

// For RGB renders only, whose channels these are.
INLINE Spectrum spectrum_of_rgb(V3 rgb) {
    return (Spectrum){{rgb.x, rgb.y, rgb.z}};
}

typedef struct {
    Quad nanometres, red, green, blue;
} WavelengthSetLanes;
LANES_OF(WavelengthSetLanes, WavelengthSet, nanometres, red, green, blue);

INLINE WavelengthSetLanes load_set(const Wavelengths *wavelengths) {
    return load_lanes(WavelengthSetLanes, wavelengths->spectra->sets.items, wavelengths->set);
}

INLINE Spectrum nanometres_of(const Wavelengths *wavelengths) {
    return spectrum_of_set(load_set(wavelengths).nanometres);
}

typedef struct {
    V3 color;
} CurveLanes;
LANES_OF(CurveLanes, Curve, color);

INLINE V3 curve_color(const Wavelengths *wavelengths, vint curve) {
    return load_lanes(CurveLanes, wavelengths->spectra->curves.items, curve).color;
}

INLINE Spectrum curve_values(const Wavelengths *wavelengths, vint curve) {
    const int floats_per_curve = sizeof(Curve) / sizeof(float);
    return spectrum_of_set(load_quad(wavelengths->spectra->curves.items->at[0],
                                     curve * floats_per_curve + wavelengths->set * SET_SIZE));
}

INLINE vmask is_grey(V3 rgb) {
    return (rgb.x == rgb.y) & (rgb.y == rgb.z);
}

// As in pbrt-v4, what is not a reflectance takes the shape of the one that peaks at a half.
static inline Spectrum spectrum_of_color(const Wavelengths *wavelengths, const Color *color,
                                         bool is_reflectance) {
    V3 rgb = color->rgb;
    Spectrum spectrum = WHITE;
    if (any(color->curve != NO_CURVE)) {
        V3 own = curve_color(wavelengths, color->curve);
        rgb = (V3){rgb.x / own.x, rgb.y / own.y, rgb.z / own.z};
        spectrum = curve_values(wavelengths, color->curve);
    }
    if (all(is_grey(rgb)))
        return spectrum_scale(spectrum, rgb.x);

    vfloat size = is_reflectance ? vmax(largest(rgb), 1) : vmax(2 * largest(rgb), 0),
           shrink = 1 / size;
    V3 unit = {vclamp(rgb.x * shrink, 0, 1), vclamp(rgb.y * shrink, 0, 1),
               vclamp(rgb.z * shrink, 0, 1)};
    Spectrum smooth =
        upsample(wavelengths->spectra->quadratics.items, unit, nanometres_of(wavelengths));
    return spectrum_mul(spectrum, spectrum_select(is_grey(rgb), spectrum_grey(rgb.x),
                                                  spectrum_scale(smooth, size)));
}

// The spectrum stays within [0, 1] if the colour does.
INLINE Spectrum reflectance_spectrum(const Wavelengths *wavelengths, Color color) {
    return SPECTRAL ? spectrum_of_color(wavelengths, &color, true) : spectrum_of_rgb(color.rgb);
}

// For a light, or any other amount with no upper limit. Twice the colour gives twice the spectrum.
INLINE Spectrum unbounded_spectrum(const Wavelengths *wavelengths, Color color) {
    return SPECTRAL ? spectrum_of_color(wavelengths, &color, false) : spectrum_of_rgb(color.rgb);
}

INLINE vfloat spectrum_dot(Spectrum a, Spectrum b) {
    vfloat sum = {0};
    FOR_CHANNELS (i)
        sum = vfma(a.c[i], b.c[i], sum);
    return sum;
}

// The mean of this over all sets is the light's colour. One set's may have negative channels.
INLINE V3 spectrum_to_rgb(const Wavelengths *wavelengths, Spectrum light) {
    if (!SPECTRAL)
        return (V3){light.c[0], light.c[1], light.c[2]};
    WavelengthSetLanes set = load_set(wavelengths);
    return (V3){spectrum_dot(light, spectrum_of_set(set.red)),
                spectrum_dot(light, spectrum_of_set(set.green)),
                spectrum_dot(light, spectrum_of_set(set.blue))};
}

// A light's colour, which is exact unless the light has a measured spectrum.
INLINE V3 light_to_rgb(const Wavelengths *wavelengths, Color light) {
    if (!SPECTRAL || !any(light.curve != NO_CURVE))
        return light.rgb;
    return v3_select(light.curve != NO_CURVE,
                     spectrum_to_rgb(wavelengths, unbounded_spectrum(wavelengths, light)),
                     light.rgb);
}
