// Scattering at a surface, for any type of material that has some: diffuse, metal, glass or
// principled. The type is the same in every lane; the material need not be.
#pragma once

#include "kernel/bsdf/diffuse.h"
#include "kernel/bsdf/metal.h"
#include "kernel/bsdf/principled.h"

// A material at one point, for one viewer.
typedef union {
    Diffuse diffuse;
    Metal metal;
    Glass glass;
    Principled principled;
} Bsdf;

// Reads `at->albedo` for principled materials, and for rough metal and glass with multiscatter.
INLINE void bsdf_prepare(MaterialType type, const Shading *at, Bsdf *bsdf) {
    switch (type) {
    case MATERIAL_DIFFUSE:
        bsdf->diffuse = diffuse_prepare(at);
        break;
    case MATERIAL_METAL:
        metal_prepare(at, &bsdf->metal);
        break;
    case MATERIAL_GLASS:
        glass_prepare(at, &bsdf->glass);
        break;
    default:
        principled_prepare(at, &bsdf->principled);
    }
}

INLINE BsdfValue bsdf_evaluate(MaterialType type, const Bsdf *bsdf, V3 wi) {
    switch (type) {
    case MATERIAL_DIFFUSE:
        return diffuse_evaluate(&bsdf->diffuse, wi);
    case MATERIAL_METAL:
        return metal_evaluate(&bsdf->metal, wi);
    case MATERIAL_GLASS:
        return glass_evaluate(&bsdf->glass, wi);
    default:
        return principled_evaluate(&bsdf->principled, wi);
    }
}

INLINE BsdfSample bsdf_sample(MaterialType type, const Bsdf *bsdf, vfloat u_lobe, V2 u) {
    switch (type) {
    case MATERIAL_DIFFUSE:
        return diffuse_sample(&bsdf->diffuse, u);
    case MATERIAL_METAL:
        return metal_sample(&bsdf->metal, u);
    case MATERIAL_GLASS:
        return glass_sample(&bsdf->glass, u_lobe, u);
    default:
        return principled_sample(&bsdf->principled, u_lobe, u);
    }
}

// Where some lobe is not a delta, so that sampling lights is worth doing.
INLINE vmask bsdf_has_smooth_lobes(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
    case MATERIAL_DIFFUSE:
        return ALL_LANES;
    case MATERIAL_METAL:
        return ~bsdf->metal.ggx.is_mirror;
    case MATERIAL_GLASS:
        return ~bsdf->glass.ggx.is_mirror;
    default:
        return principled_has_smooth_lobes(&bsdf->principled);
    }
}

// Where such a lobe takes light from below the surface.
INLINE vmask bsdf_transmits(MaterialType type, const Bsdf *bsdf) {
    if (type == MATERIAL_PRINCIPLED)
        return principled_transmits(&bsdf->principled);
    return type == MATERIAL_GLASS ? ~bsdf->glass.ggx.is_mirror : NO_LANES;
}

// Where light passes through by refraction, rough or smooth, and none passes diffusely.
INLINE vmask bsdf_is_glass(MaterialType type, const Bsdf *bsdf) {
    if (type == MATERIAL_PRINCIPLED)
        return has_lobe(&bsdf->principled, LOBE_GLASS) &
               ~has_lobe(&bsdf->principled, LOBE_TRANSLUCENT);
    return mask_if(type == MATERIAL_GLASS);
}

// The share of light that the delta transmission lobe passes, without the 1 / eta^2.
INLINE Spectrum bsdf_clear_transmittance(MaterialType type, const Bsdf *bsdf) {
    if (type == MATERIAL_PRINCIPLED)
        return principled_clear_transmittance(&bsdf->principled);
    return type == MATERIAL_GLASS ? glass_clear_transmittance(&bsdf->glass) : BLACK;
}
