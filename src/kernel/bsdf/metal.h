// A conductor: GGX facets with the exact Fresnel term of a complex index or, for a metal given by
// its colour alone, Schlick's.
#pragma once

#include "kernel/bsdf/tables.h"

typedef struct {
    Ggx ggx;
    vmask has_index;
    Spectrum color, eta, k;
    Spectrum gain;
} Metal;

static Spectrum metal_reflectance(const Metal *metal, vfloat cosine) {
    Spectrum reflectance;
    FOR_CHANNELS (i)
        reflectance.c[i] = fresnel_schlick(cosine, metal->color.c[i]);
    if (any(metal->has_index))
        FOR_CHANNELS (i) {
            vfloat exact = fresnel_conductor(cosine, metal->eta.c[i], metal->k.c[i]);
            reflectance.c[i] =
                vselect(metal->has_index, metal->color.c[i] * exact, reflectance.c[i]);
        }
    return reflectance;
}

// Beside a complex index the colour is only a tint, which no medium changes.
static void metal_immerse(Metal *metal, vfloat above) {
    metal->color =
        spectrum_select(metal->has_index, metal->color, immersed_metal_color(metal->color, above));
    FOR_CHANNELS (i) {
        metal->eta.c[i] /= above;
        metal->k.c[i] /= above;
    }
}

static void metal_prepare(const Shading *at, Metal *metal) {
    const V3 *in = at->inputs;
    metal->ggx = ggx_reflecting(ggx_prepare(at->wo, in[METAL_ROUGHNESS].x, in[METAL_ANISOTROPY].x,
                                            tangent_at_degrees(in[METAL_ANISOTROPY_ROTATION].x)));
    metal->color = input_color(at, METAL_COLOR);
    metal->eta = input_unbounded(at, METAL_ETA);
    metal->k = input_unbounded(at, METAL_K);
    metal->has_index = largest(in[METAL_K]) > 0;
    if (any(at->outside_ior != 1))
        metal_immerse(metal, at->outside_ior);
    metal->gain = WHITE;

    vmask compensated = input_flag(at, METAL_MULTISCATTER) & ~metal->ggx.is_mirror;
    if (any(compensated)) {
        vfloat albedo = facet_total(at->albedo, &metal->ggx, compensated);
        Spectrum head_on = metal_reflectance(metal, splat(1));
        FOR_CHANNELS (i)
            metal->gain.c[i] = multiscatter_gain(albedo, head_on.c[i]);
    }
}

INLINE BsdfValue metal_facet_value(const Metal *metal, Facet facet) {
    Spectrum reflectance = spectrum_mul(metal_reflectance(metal, facet.cosine), metal->gain);
    return (BsdfValue){spectrum_scale(reflectance, facet.pdf * facet.weight), facet.pdf};
}

static BsdfValue metal_evaluate(const Metal *metal, V3 wi) {
    return metal_facet_value(metal, ggx_reflection(&metal->ggx, wi));
}

static BsdfSample metal_sample(const Metal *metal, V2 u) {
    V3 wi = ggx_sample_reflection(&metal->ggx, u);
    BsdfValue value = metal_facet_value(metal, ggx_sampled_reflection(&metal->ggx, wi));
    return sample_with_value(wi, value, metal->ggx.is_mirror, splat(1));
}
