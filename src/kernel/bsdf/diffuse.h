// Lambert's matte surface: equally bright from every direction.
#pragma once

#include "kernel/bsdf/scattering.h"
#include "kernel/sampling/warp.h"

typedef struct {
    Spectrum color;
} Diffuse;

INLINE Diffuse diffuse_prepare(const Shading *at) {
    return (Diffuse){input_color(at, DIFFUSE_COLOR)};
}

INLINE BsdfValue diffuse_evaluate(const Diffuse *diffuse, V3 wi) {
    vfloat pdf = vmax(wi.z, 0) * INV_PI;
    return (BsdfValue){spectrum_scale(diffuse->color, pdf), pdf};
}

INLINE BsdfSample diffuse_sample(const Diffuse *diffuse, V2 u) {
    V3 wi = warp_to_cosine_hemisphere(u);
    return (BsdfSample){wi, diffuse->color, wi.z * INV_PI, NO_LANES, splat(1)};
}
