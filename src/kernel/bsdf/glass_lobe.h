// The lobe of a clear dielectric, smooth or rough (Walter et al. 2007), which the glass and
// principled materials share. It is the boundary of a solid or a thin wall, which does not bend
// light: what passes through it is its reflection, mirrored.
#pragma once

#include "kernel/bsdf/dielectric.h"
#include "kernel/bsdf/tables.h"

typedef struct {
    Ggx ggx;
    Dielectric dielectric;
    vmask is_thin;
    vmask has_two_faces;    // Light bounces between the faces of a thin wall.
    Spectrum color;         // Of the light that passes.
    Spectrum gain;          // Makes up for light that bounces between facets.
    float least_reflection; // The least chance of sampling a reflection, however faint it is.
} Glass;

// Below this difference from 1, rounding hides which facet refracted a ray, so a solid is smooth.
#define MATCHED_ETA 1e-4f

// The index beyond the surface over the index on the viewer's side.
INLINE vfloat relative_index(const Shading *at, vfloat ior, vmask is_thin) {
    vmask leaving = at->from_back & ~is_thin;
    return vselect(leaving, at->outside_ior, ior) / vselect(leaving, ior, at->outside_ior);
}

// The direction beyond a facet that is seen from `wo`. Like wo, it points away from the facet.
INLINE V3 refract(V3 wo, V3 normal, vfloat cos_refracted, vfloat eta) {
    vfloat shrink = 1 / eta;
    return add_scaled(scale(wo, -shrink), normal, dot(wo, normal) * shrink - cos_refracted);
}

// What the boundary of a solid reflects and refracts in one bounce, by quadrature.
static Spectrum integrate_solid(const Ggx *ggx, const Dielectric *dielectric, Lattice lattice) {
    Spectrum sum = BLACK;
    for (int i = 0; i < lattice.count; i++) {
        V3 normal = ggx_sample_normal(ggx, lattice_point(lattice, i));
        Split split = dielectric_split(dielectric, vclamp(dot(ggx->wo, normal), 0, 1));
        V3 back = reflect(ggx->wo, normal);
        V3 on = refract(ggx->wo, normal, split.cos_refracted, dielectric->eta);
        vfloat reflected = only_where(back.z > 0, ggx_weight(ggx, back));
        vfloat refracted = only_where(on.z < 0, ggx_weight(ggx, on));
        FOR_CHANNELS (c)
            sum.c[c] += vlerp(reflected, refracted, split.passed.c[c]);
    }
    return spectrum_scale(sum, splat(1.f / (float)lattice.count));
}

// A small albedo rests on few of the points, so it is taken again with more.
INLINE Spectrum rare_solid_albedo(const Ggx *ggx, const Dielectric *dielectric, vmask wanted) {
    Spectrum albedo = integrate_solid(ggx, dielectric, (Lattice){377, 233});
    vmask small = wanted & (spectrum_mean(albedo) < 0.4f);
    if (any(small))
        return spectrum_select(small, integrate_solid(ggx, dielectric, (Lattice){2584, 1597}),
                               albedo);
    return albedo;
}

// The table covers ordinary frosted glass. Other rough solids are rare, and integrated on the spot.
INLINE vmask is_tabulated(const Ggx *ggx, const Dielectric *dielectric) {
    // Below this alpha so little is lost that a film hardly changes it.
    const float polished = 0.03f;
    return (ggx->alpha.x == ggx->alpha.y) & (dielectric->is_plain | (ggx->alpha.x < polished)) &
           (solid_place(dielectric->eta) >= 0);
}

// Completes a Glass whose other fields are set, with a `ggx` that samples every visible facet.
static void glass_finish(Glass *glass, const AlbedoTables *tables, vmask multiscatter) {
    const float least_albedo = 0.02f; // Below this, too few points of the quadrature count.
    const Dielectric *dielectric = &glass->dielectric;
    Ggx *ggx = &glass->ggx;
    ggx->is_mirror |= ~glass->is_thin & (vabs(dielectric->eta - 1) < MATCHED_ETA);
    glass->gain = WHITE;
    glass->least_reflection = 0;
    if (all(ggx->is_mirror))
        return;
    ggx->cap = vselect(glass->is_thin, ggx_reflecting(*ggx).cap, ggx->cap);

    vmask solid = multiscatter & ~glass->is_thin & ~ggx->is_mirror;
    vmask tabulated = solid & is_tabulated(ggx, dielectric), rare = solid & ~tabulated;
    vfloat total = facet_total(tables, ggx, multiscatter & glass->is_thin);
    if (any(tabulated))
        total = vselect(tabulated, solid_albedo(tables, ggx, dielectric->eta), total);
    Spectrum albedo = spectrum_grey(total);
    if (any(rare))
        albedo = spectrum_select(rare, rare_solid_albedo(ggx, dielectric, rare), albedo);
    FOR_CHANNELS (i)
        glass->gain.c[i] = 1 / vmax(albedo.c[i], least_albedo);
}

INLINE Split glass_split(const Glass *glass, vfloat cosine) {
    Split split = dielectric_split(&glass->dielectric, cosine);
    if (any(glass->has_two_faces)) {
        vfloat once = split.reflected.c[0], summed = 2 * once / (1 + once);
        split.reflected =
            spectrum_select(glass->has_two_faces, spectrum_grey(summed), split.reflected);
        split.passed =
            spectrum_select(glass->has_two_faces, spectrum_grey(1 - summed), split.passed);
    }
    split.passed = spectrum_mul(split.passed, glass->color);
    return split;
}

INLINE vfloat chance_of_reflection(const Glass *glass, const Split *split) {
    vfloat reflected = spectrum_mean(split->reflected);
    return vmax(vmin(reflected / (reflected + spectrum_mean(split->passed)), 1),
                glass->least_reflection);
}

// A rare photon that is as bright as the common ones is a speck in the picture, so a faint
// reflection gets more and dimmer ones.
INLINE void glass_favor_caustics(Glass *glass) {
    glass->least_reflection = 0.125f;
}

INLINE vfloat glass_eta(const Glass *glass, vmask crosses) {
    return vselect(crosses & ~glass->is_thin, glass->dielectric.eta, 1);
}

// The side of `split` that was taken, and its chance. Radiance spreads by eta^2 as it crosses.
INLINE BsdfValue glass_side(const Glass *glass, const Split *split, vmask crosses) {
    vfloat chance = chance_of_reflection(glass, split);
    Spectrum share =
        spectrum_mul(spectrum_select(crosses, split->passed, split->reflected), glass->gain);
    return (BsdfValue){spectrum_scale(share, 1 / square(glass_eta(glass, crosses))),
                       vselect(crosses, 1 - chance, chance)};
}

static BsdfValue glass_evaluate(const Glass *glass, V3 wi) {
    vmask crosses = wi.z < 0;
    wi.z = vselect(glass->is_thin, vabs(wi.z), wi.z);
    Facet facet = ggx_scattering(&glass->ggx, wi, glass->dielectric.eta);
    Split split = glass_split(glass, facet.cosine);
    BsdfValue side = glass_side(glass, &split, crosses);
    return (BsdfValue){spectrum_scale(side.value, facet.pdf * facet.weight), side.pdf * facet.pdf};
}

// A direction from the lobe, before it is weighed.
typedef struct {
    V3 wi;
    vmask is_lost;    // It left a facet for the wrong side of the surface.
    BsdfValue mirror; // If the glass is smooth, the light that goes that way and its chance.
} GlassBounce;

static GlassBounce glass_bounce(const Glass *glass, vfloat u_side, V2 u) {
    const Ggx *ggx = &glass->ggx;
    V3 normal = v3(0, 0, 1);
    if (!all(ggx->is_mirror))
        normal = v3_select(ggx->is_mirror, normal, ggx_sample_normal(ggx, u));
    vfloat cosine = vclamp(dot(ggx->wo, normal), 0, 1);
    Split split = glass_split(glass, cosine);
    vmask crosses = u_side >= chance_of_reflection(glass, &split),
          bends = crosses & ~glass->is_thin;

    V3 wi = v3_select(bends, refract(ggx->wo, normal, split.cos_refracted, glass->dielectric.eta),
                      reflect(ggx->wo, normal));
    vmask is_lost = vselect(bends, -wi.z, wi.z) <= 0;
    wi.z = vselect(crosses & glass->is_thin, -wi.z, wi.z);
    // Refraction out of a very high index magnifies rounding, so wi may not be unit.
    return (GlassBounce){ggx_from_tangent(ggx->tangent, normalize(wi)), is_lost,
                         glass_side(glass, &split, crosses)};
}

static BsdfSample glass_sample(const Glass *glass, vfloat u_side, V2 u) {
    GlassBounce bounce = glass_bounce(glass, u_side, u);
    vmask is_mirror = glass->ggx.is_mirror;
    BsdfValue value = bounce.mirror;
    if (!all(is_mirror))
        value = value_select(is_mirror, value, glass_evaluate(glass, bounce.wi));
    return sample_with_value(bounce.wi, value_only_where(~bounce.is_lost, value), is_mirror,
                             glass_eta(glass, bounce.wi.z < 0));
}

INLINE Spectrum glass_clear_transmittance(const Glass *glass) {
    return spectrum_only_where(glass->ggx.is_mirror, glass_split(glass, glass->ggx.wo.z).passed);
}
