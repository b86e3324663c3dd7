// Scattering at a surface, for any type of material. Each function here calls the one of the same
// name in the type's file in plugins/material/: bsdf_sample calls metal_sample, for one.
//
// The type is the same in every lane, though the material need not be. Where the type is a constant
// too, the switches cost nothing.
#pragma once

// The building blocks that those files use.
#include "kernel/bsdf/fuzz.h"
#include "kernel/bsdf/glass_lobe.h"
#include "kernel/bsdf/rough_diffuse.h"
#include "kernel/bsdf/sheen.h"
#include "kernel/lanes/matrix.h"
#include "kernel/sampling/warp.h"
#include "world/materials.h"

// A reflection this sharp shows things that the denoiser must not blur.
#define MIRROR_ROUGHNESS 0.1f

#define KERNEL_SECTION
#include "plugins/materials.h"

// A material at one point, for one viewer.
typedef union {
#define WITH_BSDF(NAME, name, Struct) Struct name;
#include "plugins/materials.h"
} Bsdf;

// The colour that stands for a material in the albedo pass, and in previews.
INLINE V3 base_color_of(MaterialType type, const V3 *inputs) {
    return type == MATERIAL_HAIR         ? hair_color(inputs)
           : type == MATERIAL_PRINCIPLED ? principled_color(inputs)
                                         : inputs[INPUT_COLOR];
}

// For the types WITH_BSDF, and no others.

// Reads `at->albedo` only for a material that has the flag NEEDS_ALBEDO.
INLINE void bsdf_prepare(MaterialType type, const Shading *at, Bsdf *bsdf) {
    switch (type) {
#define WITH_BSDF(NAME, name, Struct)                                                              \
    case MATERIAL_##NAME:                                                                          \
        name##_prepare(at, &bsdf->name);                                                           \
        break;
#include "plugins/materials.h"
    default:
        __builtin_unreachable();
    }
}

INLINE BsdfValue bsdf_evaluate(MaterialType type, const Bsdf *bsdf, V3 wi) {
    switch (type) {
#define WITH_BSDF(NAME, name, Struct)                                                              \
    case MATERIAL_##NAME:                                                                          \
        return name##_evaluate(&bsdf->name, wi);
#include "plugins/materials.h"
    default:
        __builtin_unreachable();
    }
}

INLINE BsdfSample bsdf_sample(MaterialType type, const Bsdf *bsdf, vfloat u_lobe, V2 u) {
    switch (type) {
#define WITH_BSDF(NAME, name, Struct)                                                              \
    case MATERIAL_##NAME:                                                                          \
        return name##_sample(&bsdf->name, u_lobe, u);
#include "plugins/materials.h"
    default:
        __builtin_unreachable();
    }
}

// For the types WITH_TRANSMISSION.

// Where a lobe that is not a delta takes light from below the surface.
INLINE vmask bsdf_transmits(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
#define WITH_TRANSMISSION(NAME, name)                                                              \
    case MATERIAL_##NAME:                                                                          \
        return name##_transmits(&bsdf->name);
#include "plugins/materials.h"
    default:
        return NO_LANES;
    }
}

// For the types WITH_MIRROR. The others get the default.

// Where some lobe is not a delta, so that sampling lights is worth doing.
INLINE vmask bsdf_has_smooth_lobes(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
#define WITH_MIRROR(NAME, name)                                                                    \
    case MATERIAL_##NAME:                                                                          \
        return name##_has_smooth_lobes(&bsdf->name);
#include "plugins/materials.h"
    default:
        return ALL_LANES;
    }
}

// Where the denoiser's guides should show what the surface reflects or refracts.
INLINE vmask bsdf_is_like_a_mirror(MaterialType type, const V3 *inputs) {
    switch (type) {
#define WITH_MIRROR(NAME, name)                                                                    \
    case MATERIAL_##NAME:                                                                          \
        return name##_is_like_a_mirror(inputs);
#include "plugins/materials.h"
    default:
        return NO_LANES;
    }
}

// Where some lobe may be sharp enough to throw a caustic, as every delta is.
INLINE vmask bsdf_may_focus(MaterialType type, const V3 *inputs) {
    switch (type) {
#define WITH_MIRROR(NAME, name)                                                                    \
    case MATERIAL_##NAME:                                                                          \
        return name##_may_focus(inputs);
#include "plugins/materials.h"
    default:
        return NO_LANES;
    }
}

// Roughly the share of the samples that go to lobes so wide that the light matters more than they
// do. It must be 0 where any light passes through the surface.
INLINE vfloat bsdf_matte_share(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
#define WITH_MIRROR(NAME, name)                                                                    \
    case MATERIAL_##NAME:                                                                          \
        return name##_matte_share(&bsdf->name);
#include "plugins/materials.h"
    default:
        return only_where(~bsdf_transmits(type, bsdf), splat(1));
    }
}

// For a photon, which goes on only by a sharp lobe: may change the chances of sampling the lobes.
INLINE void bsdf_favor_caustics(MaterialType type, Bsdf *bsdf) {
    switch (type) {
#define WITH_MIRROR(NAME, name)                                                                    \
    case MATERIAL_##NAME:                                                                          \
        name##_favor_caustics(&bsdf->name);                                                        \
        break;
#include "plugins/materials.h"
    default:
        break;
    }
}

// For the types WITH_REFRACTION.

// Where light passes through by refraction, rough or smooth, and none passes diffusely.
INLINE vmask bsdf_is_glass(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
#define WITH_REFRACTION(NAME, name, INDEX)                                                         \
    case MATERIAL_##NAME:                                                                          \
        return name##_is_glass(&bsdf->name);
#include "plugins/materials.h"
    default:
        return NO_LANES;
    }
}

// The share of light that the delta transmission lobe passes, without the 1 / eta^2.
INLINE Spectrum bsdf_clear_transmittance(MaterialType type, const Bsdf *bsdf) {
    switch (type) {
#define WITH_REFRACTION(NAME, name, INDEX)                                                         \
    case MATERIAL_##NAME:                                                                          \
        return name##_clear_transmittance(&bsdf->name);
#include "plugins/materials.h"
    default:
        return BLACK;
    }
}
