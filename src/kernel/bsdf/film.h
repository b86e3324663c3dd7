// Interference in a thin film: Belcour and Barla 2017, as glTF's KHR_materials_iridescence has it.
// In RGB, Airy's series is cut after two orders and integrated against Gaussian fits of the CIE
// observer. At a wavelength it is summed whole. Unlike in glTF, the film's outer face has the exact
// Fresnel term.
#pragma once

#include "kernel/bsdf/fresnel.h"

typedef struct {
    vfloat strength;
    vfloat ior;       // Over that of the medium above it.
    vfloat thickness; // In nanometres, times that medium's index, which keeps the optical path.
#if SPECTRAL
    Spectrum nanometres;
#endif
} Film;

#if SPECTRAL
// The phase that light gains in a round trip through the film, as its cosine.
typedef Spectrum Fringes;

INLINE Fringes film_fringes(const Film *film, vfloat path) {
    const float longest = 1e6f; // Keeps the phase in range.
    Fringes cosine;
    FOR_CHANNELS (i)
        cosine.c[i] = sincos_turns(vmin(path, longest) / film->nanometres.c[i]).cos;
    return cosine;
}

// The sum of ratio^(m - 1) cos(m phase), over the orders m from 1 up.
INLINE vfloat sum_of_orders(const Fringes *cosine, int channel, vfloat ratio) {
    vfloat lead = cosine->c[channel] - ratio;
    return lead / vmax(square(lead) + (1 - square(cosine->c[channel])), 1 - ALMOST_ONE);
}
#else
typedef struct {
    Spectrum first, second;
} Fringes;

INLINE vfloat observer_lobe(vfloat phase, float area, float wavenumber, float variance) {
    return area * vsincos(wavenumber * phase).cos * vexp(-variance * square(phase));
}

// The colour of the fringe cos(2 pi path / wavelength), for a path difference in nanometres.
static Spectrum fringe_color(vfloat path) {
    const float faded = 1e5f; // No fringe is left by then, and its phase is still in range.
    vfloat phase = vmin(path, faded) * (2 * PI * 1e-3f); // In micrometres, as are the fits.
    V3 xyz = {observer_lobe(phase, 0.84663f, 1.6810f, 4.3278e-3f) +
                  observer_lobe(phase, 0.15384f, 2.2399f, 4.5282e-3f),
              observer_lobe(phase, 1.00022f, 1.7953f, 9.3046e-3f),
              observer_lobe(phase, 1.00112f, 2.2084f, 6.6121e-3f)};
    return (Spectrum){{dot(xyz, v3(3.2404542f, -1.5371385f, -0.4985314f)),
                       dot(xyz, v3(-0.9692660f, 1.8760108f, 0.0415560f)),
                       dot(xyz, v3(0.0556434f, -0.2040259f, 1.0572252f))}};
}

INLINE Fringes film_fringes(const Film *film, vfloat path) {
    (void)film;
    return (Fringes){fringe_color(path), fringe_color(2 * path)};
}

INLINE vfloat sum_of_orders(const Fringes *orders, int channel, vfloat ratio) {
    return orders->first.c[channel] + ratio * orders->second.c[channel];
}
#endif

// The reflectance of the film on a base that, bare, reflects `base` head-on.
static Spectrum film_reflectance(const Film *film, Spectrum base, vfloat cosine) {
    Refraction top = fresnel_dielectric(cosine, film->ior);
    vfloat path = 2 * film->ior * film->thickness * top.cos_refracted;
    Fringes orders = film_fringes(film, path);
    Spectrum sum;
    vfloat into_film = head_on_amplitude(film->ior), through = 1 - top.reflectance;
    FOR_CHANNELS (i) {
        vfloat bare = vsqrt(base.c[i]), amplitude = (bare - into_film) / (1 - bare * into_film);
        vfloat bottom = fresnel_schlick(top.cos_refracted, square(amplitude));
        vfloat round_trip = top.reflectance * bottom;
        vfloat returned = square(through) * bottom / vmax(1 - round_trip, 1 - ALMOST_ONE);
        vfloat ratio = times_sign(vsqrt(round_trip), -amplitude * into_film);
        vfloat fringes = 2 * (returned - through) * ratio * sum_of_orders(&orders, i, ratio);
        sum.c[i] = vclamp(top.reflectance + returned + fringes, 0, 1);
    }
    return sum;
}

// The range of cosines over which the reflectance is close to a cubic: half a fringe at most.
INLINE vfloat film_steady_range(const Film *film) {
    const float half_wave = 260; // In nanometres.
    return vselect(film->strength > 0, vmin(0.5f * half_wave * film->ior / film->thickness, 0.35f),
                   1);
}

// `bare`, with the film's share of it replaced by `filmed`.
INLINE Spectrum film_blend(const Film *film, Spectrum bare, Spectrum filmed) {
    FOR_CHANNELS (i)
        bare.c[i] = vlerp(bare.c[i], filmed.c[i], film->strength);
    return bare;
}
