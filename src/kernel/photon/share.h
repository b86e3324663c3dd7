// How caustic light is shared between paths from the camera and photons.
//
// A caustic is light that takes one or more *sharp* bounces, and then comes to a *receiver*. Both
// ways can find it, and their shares add to 1. A path finds it by luck, which does no harm while
// the light is dim. So a path brings as much of it as keeps the sample under a limit, and photons
// bring the rest: nothing of a sky, nearly all of the sun, and all of a light that has no size.
//
// This is multiple importance sampling with a photon's density taken to be in proportion to the
// light's radiance, which lets photons be aimed in any way at all.
#pragma once

#include "kernel/light/sample.h"

// A bounce that is sampled less densely than this, in solid angle, is wide: light sampling there
// gives samples that are about within the limit anyway.
#define SHARP_PDF 4.f

// For a bounce that is not a delta. `pdf` is that of sampling it on the way from the camera.
INLINE vmask is_sharp(vmask may_focus, vfloat pdf) {
    return may_focus & (pdf > SHARP_PDF);
}

// A light, as the sharp bounce nearest to it sees it. That vertex is always a two-sided Receiver,
// since a photon samples its light before it knows which way it will go.
typedef struct {
    vfloat radiance; // Of its brightest channel.
    vfloat pdf;
    vmask is_delta;
} CausticLight;

INLINE CausticLight caustic_light_of(const LightSample *light) {
    return (CausticLight){largest(light->radiance.rgb), light->pdf, light->is_delta};
}

// The paths' share at a matte receiver, which may be above 1. `bounce_pdf` is 0 for a delta. If the
// bounce is rough, light sampling spreads a small light over its lobe, and so dims it.
INLINE vfloat matte_path_share(float radiance_limit, CausticLight light, vfloat bounce_pdf) {
    return radiance_limit / light.radiance *
           (only_where(~light.is_delta, splat(1)) +
            only_where(bounce_pdf > 0, light.pdf / bounce_pdf));
}

// How many times more often a receiver samples a direction than a matte surface would.
INLINE vfloat receiver_narrowness(vfloat pdf, vfloat cosine) {
    return vmax(PI * pdf / vmax(vabs(cosine), 1e-6f), 1);
}

// A narrow receiver finds the light more often, and would find photons from its direction less.
INLINE vfloat path_share(vfloat matte_share, vfloat narrowness) {
    vfloat share = matte_share * narrowness;
    return vselect(share < 1, share, 1);
}
