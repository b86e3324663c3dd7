// Where an index of refraction depends on the wavelength, a path's four would go four ways. Only
// its hero goes on, and counts for them all. Each is the hero as often, so no light is lost.
#pragma once

#include "kernel/surface/solids.h"

// What the curve makes of an index at the hero's wavelength.
INLINE vfloat hero_index(const Wavelengths *wavelengths, vfloat index, vint curve) {
    Spectrum values = curve_values(wavelengths, curve);
    vfloat value = values.c[0];
    FOR_CHANNELS (i)
        value = vselect(wavelengths->hero == i, values.c[i], value);
    return value * (index / curve_color(wavelengths, curve).x);
}

// Gives `at` the indices on both sides of the boundary, and returns the path's new throughput.
INLINE Spectrum disperse(const World *world, MaterialType type, const Boundary *boundary,
                         Shading *at, Wavelengths *wavelengths, Spectrum throughput) {
    if (!SPECTRAL || !(world->materials.all_flags & DISPERSES) || !may_refract(type))
        return throughput;
    int input = ior_input(type);
    vint own = input_as_color(at, input).curve;
    vint outside = key_interior(world, boundary->outside).ior_curve;
    vmask separates = ((own | outside) != NO_CURVE) & ~boundary->is_false;
    if (!any(separates))
        return throughput;
    at->inputs[input].x = hero_index(wavelengths, at->inputs[input].x, own);
    at->outside_ior = hero_index(wavelengths, at->outside_ior, outside);

    separates &= ~wavelengths->is_alone;
    wavelengths->is_alone |= separates;
    FOR_CHANNELS (i)
        throughput.c[i] =
            vselect(separates, only_where(wavelengths->hero == i, throughput.c[i] * CHANNELS),
                    throughput.c[i]);
    return throughput;
}
