// A matte surface of small facets, which looks flatter than Lambert's: Oren and Nayar's model in
// Fujii's form, with the light that bounces between facets put back (Portsmouth, Kutz and Hill
// 2024, "EON: a practical energy-preserving rough diffuse BRDF").
#pragma once

#include "kernel/bsdf/scattering.h"

// What single bounces lose, for each unit of roughness and before normalising: head-on, and in the
// mean over all views.
#define HEAD_ON_FACET_LOSS (0.5f - 2 * INV_PI / 3)
#define MEAN_FACET_LOSS (HEAD_ON_FACET_LOSS - (2.f / 3 - 28 * INV_PI / 15))

typedef struct {
    V3 wo;
    vfloat roughness, scale;
    Spectrum regained;
} RoughDiffuse;

// The same from one direction, by the paper's fit.
INLINE vfloat facet_loss(vfloat cosine) {
    return vmax(polynomial(1 - cosine, HEAD_ON_FACET_LOSS, -0.0571085289f, -0.491881867f,
                           0.332181442f, -0.0714429953f),
                0);
}

INLINE RoughDiffuse rough_diffuse_prepare(V3 wo, vfloat roughness, Spectrum color) {
    RoughDiffuse rough = {wo, roughness, 1 / (1 + HEAD_ON_FACET_LOSS * roughness)};
    vfloat mean_lost = rough.scale * roughness * MEAN_FACET_LOSS;
    vfloat lost = rough.scale * roughness * facet_loss(wo.z) * (1 / MEAN_FACET_LOSS);
    FOR_CHANNELS (i)
        rough.regained.c[i] = lost * color.c[i] * (1 - mean_lost) / (1 - color.c[i] * mean_lost);
    return rough;
}

// Its value over Lambert's, for a wi above the surface. It is exactly 1 at a roughness of 0.
INLINE Spectrum rough_diffuse_gain(const RoughDiffuse *rough, V3 wi) {
    vfloat backward = wi.x * rough->wo.x + wi.y * rough->wo.y;
    backward /= vselect(backward > 0, vmax(vmax(wi.z, rough->wo.z), GRAZING_COSINE), 1);
    return spectrum_add(spectrum_grey(rough->scale * vmax(1 + rough->roughness * backward, 0)),
                        spectrum_scale(rough->regained, facet_loss(vabs(wi.z))));
}
