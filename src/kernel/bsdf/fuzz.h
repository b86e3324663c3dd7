// A layer of fine fibres or dust, with all of its bounces: Zeltner, Burley and Chiang 2022,
// "Practical multiple-scattering sheen using linearly transformed cosines". The fits to the paper's
// tables are those of MaterialX.
#pragma once

#include "kernel/bsdf/ggx.h"
#include "kernel/sampling/warp.h"

// The lobe is the cosine lobe of the direction (stretch x + shear z, stretch y, z).
typedef struct {
    V2 tangent; // Its x, which points toward the viewer.
    vfloat stretch, shear;
    vfloat albedo;
} Fuzz;

static Fuzz fuzz_prepare(V3 wo, vfloat roughness) {
    const float smoothest = 0.01f; // Where the fits end.
    vfloat r = vmax(roughness, smoothest), cosine = vclamp(wo.z, 0, 1);
    V3 level = v3(wo.x, wo.y, 0);
    V3 toward = v3_select(dot(level, level) > 0x1p-100f, normalize(level), v3(1, 0, 0));
    vfloat width = polynomial(r, 0, 0.0206607f, 1.58491f) / polynomial(r, 0.0379424f, 1.32227f, 1);
    vfloat peak = polynomial(r, 0, -0.193854f, -1.14885f, 1.7932f, 0, -0.95943f) / (0.046391f + r);
    vfloat floor = polynomial(r, 0, 0.000654023f, -0.0207818f, 0.119681f) /
                   polynomial(r, 1.26264f, -1.92021f, 1);
    vfloat albedo = floor + vexp(-0.5f * square((cosine - peak) / width)) / (2.50662827f * width);
    return (Fuzz){{toward.x, toward.y},
                  r * (2.58126f * cosine + 0.813703f * r) /
                      (1 + cosine * (0.310327f * cosine + 2.60994f * r)),
                  vsqrt(1 - cosine) * (r - 1) * r * square(r) /
                      (0.0000254053f + cosine * (1.71228f - 1.71506f * r) + 1.34174f * square(r)),
                  vclamp(albedo, 0, 1)};
}

// In solid angle. Times the albedo, it is also the BRDF times the cosine.
INLINE vfloat fuzz_density(const Fuzz *fuzz, V3 wi) {
    wi = ggx_to_tangent(fuzz->tangent, wi);
    V3 plain = v3(fuzz->stretch * wi.x + fuzz->shear * wi.z, fuzz->stretch * wi.y, wi.z);
    return vmax(wi.z, 0) * INV_PI * square(fuzz->stretch / dot(plain, plain));
}

INLINE V3 fuzz_sample(const Fuzz *fuzz, V2 u) {
    V3 plain = warp_to_cosine_hemisphere(u);
    V3 wi = v3(plain.x - fuzz->shear * plain.z, plain.y, fuzz->stretch * plain.z);
    return ggx_from_tangent(fuzz->tangent, normalize(wi));
}
