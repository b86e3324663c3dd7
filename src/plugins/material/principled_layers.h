// Divides light among the layers of the principled material, for one viewer. From the top:
//
//     fuzz, coat, sheen, then by `metallic` a metal or a dielectric,
//     which by `transmission` is glass or a gloss over a diffuse base.
//
// Each layer takes what it reflects toward the viewer in all, and hands the rest down. Unlike
// glTF's sample formulas, which weigh layers by one Fresnel term, that keeps every photon.
#pragma once

#include "plugins/material/openpbr_layers.h"

typedef enum {
    LOBE_DIFFUSE,
    LOBE_TRANSLUCENT, // Diffuse transmission.
    LOBE_GLOSS,       // The metal's and the opaque dielectric's reflection, off the same facets.
    LOBE_GLASS,
    LOBE_SHEEN, // Or OpenPBR's fuzz.
    LOBE_COAT,
    LOBE_COUNT
} Lobe;

#define FOR_LOBES(lobe) _Pragma("GCC unroll 8") for (int lobe = 0; (lobe) < LOBE_COUNT; (lobe)++)

typedef struct {
    Ggx ggx;
    Dielectric dielectric;
    Spectrum metal_color;
    Spectrum dielectric_weight, metal_weight;
    vmask has_dielectric, has_metal;
    bool has_edge;
    MetalEdge edge;
} Gloss;

typedef struct {
    Frame frame;
    Ggx ggx;
    vfloat ior, weight;
} Coat;

// A lobe's fields are set only if some lane has a chance of it.
typedef struct {
    vfloat chance[LOBE_COUNT]; // Of being sampled: its share of the albedo.
    Spectrum diffuse, translucent;
    vfloat varnish; // How far the diffuse lobe has the shape of light that leaves through a coat.
    bool has_rough_diffuse, has_fibres;
    RoughDiffuse rough;
    Gloss gloss;
    Glass glass;
    Spectrum glass_weight;
    Fibres fibres;
    Fuzz fuzz;
    vmask is_fuzz;
    Spectrum sheen;
    Coat coat;
} Principled;

INLINE vmask has_lobe(const Principled *material, Lobe lobe) {
    return material->chance[lobe] > 0;
}

INLINE Spectrum gloss_metal_reflectance(const Gloss *gloss, vfloat cosine) {
    const Film *film = &gloss->dielectric.film;
    Spectrum reflectance;
    FOR_CHANNELS (i)
        reflectance.c[i] = fresnel_schlick(cosine, gloss->metal_color.c[i]);
    if (gloss->has_edge)
        reflectance = metal_edge_apply(&gloss->edge, reflectance, cosine);
    if (any(film->strength > 0))
        return film_blend(film, reflectance, film_reflectance(film, gloss->metal_color, cosine));
    return reflectance;
}

// For a layer that light cannot be inside: it takes its index as the greater of the two that meet.
INLINE vfloat index_contrast(vfloat ior, vfloat above) {
    return vmax(ior, above) / vmin(ior, above);
}

// The index on top of the base. A coat keeps the surroundings off it, and the base's parameters say
// how it looks under that coat.
INLINE vfloat index_above_base(const Shading *at) {
    return at->outside_ior + (1 - at->outside_ior) * at->inputs[PRINCIPLED_COAT].x;
}

// A coat reflects some of the base's light back down, for the base to absorb more of it. This is
// OpenPBR's estimate of what gets out, relative to a coat that does not. Without multiscatter, a
// rough coat also loses light at each meeting, as pbrt's does; those losses are fits to the glass
// lobe's integrals, for indices from 1.25 to 2.
INLINE Spectrum coat_darkening(const Shading *at, vfloat coat_albedo, vmask multiscatter) {
    const V3 *in = at->inputs;
    vfloat ior = vmax(in[PRINCIPLED_COAT_IOR].x / at->outside_ior, 1);
    // The mean reflectance is d'Eon's fit.
    vfloat mean_outside = vlog((10893 * ior - 1438.2f) / polynomial(ior, 1, 10212, -774.4f));
    vfloat mean_inside = 1 - (1 - mean_outside) / square(ior);
    vfloat metal_spread = vmin(2 * square(in[PRINCIPLED_ROUGHNESS].x), 1);
    vfloat spread =
        vlerp(1 - in[PRINCIPLED_TRANSMISSION].x, metal_spread, in[PRINCIPLED_METALLIC].x);
    // Off 0 and 1, so that neither quotient below is 0 / 0.
    vfloat returned = vclamp(vlerp(coat_albedo, mean_inside, spread), 1e-6f, 0.999f);

    vfloat lossy = only_where(~multiscatter, in[PRINCIPLED_COAT_ROUGHNESS].x),
           alpha = square(lossy);
    vfloat escaped = (1 - returned) / (1 + 0.47f * square(alpha));
    returned *= returned / (returned + 2 * alpha * lossy * vsqrt(lossy));
    Spectrum darkening = input_color(at, PRINCIPLED_COLOR);
    if (any(openpbr_lanes(in)))
        darkening = spectrum_select(
            openpbr_lanes(in),
            reflectance_spectrum(&at->wavelengths, plain_color(principled_color(in))), darkening);
    FOR_CHANNELS (i)
        darkening.c[i] = escaped / (1 - returned * darkening.c[i]);
    return darkening;
}

// Each layer takes its part of `light`, which comes from above, and returns the rest.
static Spectrum layer_fuzz(const Shading *at, Principled *material, vfloat cover) {
    material->fuzz = fuzz_prepare(at->wo, at->inputs[PRINCIPLED_SHEEN_ROUGHNESS].x);
    material->is_fuzz = cover > 0;
    vfloat taken = cover * material->fuzz.albedo;
    material->sheen = spectrum_scale(input_color(at, PRINCIPLED_SHEEN_COLOR), taken);
    material->chance[LOBE_SHEEN] = spectrum_mean(material->sheen);
    return spectrum_grey(1 - taken);
}

static Spectrum layer_coat(const Shading *at, Principled *material, vmask multiscatter,
                           vfloat light) {
    const V3 *in = at->inputs;
    Coat *coat = &material->coat;
    vfloat strength = in[PRINCIPLED_COAT].x;
    vmask present = strength > 0;
    coat->frame = frame_around(v3_select(present, at->coat_normal, v3(0, 0, 1)));
    V3 wo = to_local(&coat->frame, at->wo);
    Ggx ggx = ggx_prepare(wo, in[PRINCIPLED_COAT_ROUGHNESS].x, splat(0), ALONG_U);
    if (any(openpbr_lanes(in)))
        ggx = openpbr_stretch(in, ggx, wo, in[PRINCIPLED_COAT_ROUGHNESS].x,
                              PRINCIPLED_COAT_ANISOTROPY);
    coat->ggx = ggx_reflecting(ggx);
    coat->ior = index_contrast(in[PRINCIPLED_COAT_IOR].x, at->outside_ior);

    FacetAlbedo facets;
    facet_albedo(at->albedo, &coat->ggx, present, splat(1), &facets);
    vfloat head_on = only_where(multiscatter, square(head_on_amplitude(coat->ior)));
    vfloat gain = multiscatter_gain(facets.total, head_on);
    vfloat albedo = {0};
    for (int node = 0; node < facets.count; node++)
        albedo +=
            facets.weights[node] * fresnel_dielectric(facets.cosines[node], coat->ior).reflectance;
    albedo *= gain * facets.total;
    coat->weight = light * strength * gain;
    material->chance[LOBE_COAT] = light * strength * albedo;

    Spectrum rest = spectrum_grey(light * vmax(1 - strength * albedo, 0));
    if (any(openpbr_lanes(in)))
        rest = spectrum_mul(
            rest,
            openpbr_coat_tint(at, fresnel_dielectric(coat->ggx.wo.z, coat->ior).cos_refracted));
    vfloat varnish = strength * in[PRINCIPLED_COAT_DARKENING].x;
    // A rough coat lets in grazing light that a smooth one reflects. A fit to the glass lobe.
    material->varnish = varnish / (1 + 7 * square(in[PRINCIPLED_COAT_ROUGHNESS].x));
    if (any(varnish > 0)) {
        Spectrum darkening = coat_darkening(at, albedo, multiscatter);
        FOR_CHANNELS (i)
            rest.c[i] *= vlerp(1, darkening.c[i], varnish);
    }
    return rest;
}

static Spectrum layer_sheen(const Shading *at, Principled *material, Spectrum light) {
    Spectrum color =
        spectrum_only_where(~openpbr_lanes(at->inputs), input_color(at, PRINCIPLED_SHEEN_COLOR));
    material->has_fibres = true;
    material->fibres = fibres_prepare(at->wo, at->inputs[PRINCIPLED_SHEEN_ROUGHNESS].x);
    vfloat total = fibres_total(at->albedo, &material->fibres);
    vfloat gain = 1 / vmax(material->fibres.wo.z, total);
    Spectrum sheen = spectrum_scale(spectrum_mul(light, color), gain);
    material->sheen =
        any(material->is_fuzz) ? spectrum_select(material->is_fuzz, material->sheen, sheen) : sheen;
    material->chance[LOBE_SHEEN] += spectrum_mean(sheen) * total;
    return spectrum_scale(light, vmax(1 - spectrum_max(color) * total * gain, 0));
}

static void layer_metal(Principled *material, const FacetAlbedo *facets, vmask multiscatter,
                        Spectrum light) {
    Gloss *gloss = &material->gloss;
    Spectrum albedo = BLACK;
    for (int node = 0; node < facets->count; node++)
        albedo = spectrum_add(albedo,
                              spectrum_scale(gloss_metal_reflectance(gloss, facets->cosines[node]),
                                             facets->weights[node]));
    FOR_CHANNELS (i) {
        vfloat head_on = only_where(multiscatter, gloss->metal_color.c[i]);
        gloss->metal_weight.c[i] = light.c[i] * multiscatter_gain(facets->total, head_on);
        albedo.c[i] *= gloss->metal_weight.c[i];
    }
    material->chance[LOBE_GLOSS] += spectrum_mean(albedo) * facets->total;
}

static Spectrum layer_gloss(Principled *material, const FacetAlbedo *facets, vmask multiscatter,
                            Spectrum light) {
    Gloss *gloss = &material->gloss;
    const Dielectric *dielectric = &gloss->dielectric;
    vfloat head_on = spectrum_max(dielectric->head_on);
    vfloat gain = multiscatter_gain(facets->total, only_where(multiscatter, head_on));
    gloss->dielectric_weight = spectrum_scale(light, gain);

    Spectrum reflected = BLACK, held = BLACK;
    for (int node = 0; node < facets->count; node++) {
        Split split = dielectric_split(dielectric, facets->cosines[node]);
        vfloat weight = facets->weights[node] * facets->total * gain;
        FOR_CHANNELS (i) {
            reflected.c[i] += weight * split.reflected.c[i];
            held.c[i] += weight * (1 - split.passed.c[i]);
        }
    }
    material->chance[LOBE_GLOSS] += spectrum_mean(spectrum_mul(light, reflected));
    FOR_CHANNELS (i)
        light.c[i] *= vmax(1 - held.c[i], 0);
    return light;
}

INLINE void layer_diffuse(const Shading *at, Principled *material, Spectrum light) {
    vfloat through = at->inputs[PRINCIPLED_DIFFUSE_TRANSMISSION].x;
    Spectrum color = input_color(at, PRINCIPLED_COLOR);
    material->has_rough_diffuse = false;
    if (any(openpbr_lanes(at->inputs))) {
        color = openpbr_matte_color(at);
        vfloat roughness = openpbr_number(at->inputs, PRINCIPLED_DIFFUSE_ROUGHNESS, 0);
        material->has_rough_diffuse = any(roughness > 0);
        if (material->has_rough_diffuse)
            material->rough = rough_diffuse_prepare(at->wo, roughness, color);
    }
    material->diffuse = spectrum_scale(spectrum_mul(light, color), 1 - through);
    material->translucent = spectrum_scale(
        spectrum_mul(light, input_color(at, PRINCIPLED_DIFFUSE_TRANSMISSION_COLOR)), through);
    material->chance[LOBE_DIFFUSE] = spectrum_mean(material->diffuse);
    material->chance[LOBE_TRANSLUCENT] = spectrum_mean(material->translucent);
}

// A film lies on the side of the lower index, as Dielectric has it, but always on top of a metal.
INLINE Film film_immersed(const Shading *at, Film film, vfloat metallic) {
    vfloat above = vmax(index_above_base(at), 1);
    vfloat lower = vmin(vmax(at->inputs[PRINCIPLED_IOR].x, 1), above);
    above = lower + (above - lower) * metallic;
    film.ior /= above;
    film.thickness *= above;
    return film;
}

INLINE void principled_dielectric(const Shading *at, Dielectric *dielectric, vfloat eta,
                                  Spectrum tint, vfloat metallic) {
    const V3 *in = at->inputs;
    vfloat thickness = in[PRINCIPLED_IRIDESCENCE_THICKNESS].x;
    Film film = {only_where(thickness > 0, in[PRINCIPLED_IRIDESCENCE].x),
                 in[PRINCIPLED_IRIDESCENCE_IOR].x, thickness};
    if (any(film.strength > 0))
        film = film_immersed(at, film, metallic);
#if SPECTRAL
    film.nanometres = any(film.strength > 0) ? nanometres_of(&at->wavelengths) : WHITE;
#endif
    if (any(openpbr_lanes(in)))
        eta = openpbr_weighted_index(in, eta);
    dielectric_prepare(dielectric, eta, in[PRINCIPLED_SPECULAR].x, tint, film);
}

static void layer_glass(const Shading *at, Principled *material, const Ggx *ggx, Spectrum light) {
    Glass *glass = &material->glass;
    glass->ggx = *ggx;
    glass->is_thin = input_flag(at, PRINCIPLED_THIN);
    principled_dielectric(at, &glass->dielectric,
                          relative_index(at, at->inputs[PRINCIPLED_IOR].x, glass->is_thin),
                          input_color(at, PRINCIPLED_SPECULAR_COLOR), splat(0));
    glass->has_two_faces = openpbr_lanes(at->inputs) & glass->is_thin & glass->dielectric.is_plain;
    glass->color = input_color(at, PRINCIPLED_COLOR);
    if (any(openpbr_lanes(at->inputs)))
        glass->color = openpbr_color(at, PRINCIPLED_TRANSMISSION_COLOR, glass->color);
    vmask present = spectrum_max(light) > 0;
    glass_finish(glass, at->albedo, present & input_flag(at, PRINCIPLED_MULTISCATTER));
    material->glass_weight = light;

    // The facets' own reflectance is not known yet. This floor keeps black glass in the draw.
    const float least_albedo = 0.1f;
    material->chance[LOBE_GLASS] =
        spectrum_mean(light) * vlerp(least_albedo, 1, spectrum_mean(glass->color));
}

INLINE Ggx principled_ggx(const Shading *at) {
    const V3 *in = at->inputs;
    V3 map = in[PRINCIPLED_ANISOTROPY_MAP];
    vfloat anisotropy = in[PRINCIPLED_ANISOTROPY].x * map.z;
    V2 tangent = ALONG_U;
    if (any(anisotropy > 0)) {
        V3 mapped = v3(2 * map.x - 1, 2 * map.y - 1, 0);
        mapped = v3_select(dot(mapped, mapped) > 0, normalize(mapped), v3(1, 0, 0));
        mapped = ggx_from_tangent(tangent_at_degrees(in[PRINCIPLED_ANISOTROPY_ROTATION].x), mapped);
        tangent = (V2){vselect(anisotropy > 0, mapped.x, 1), only_where(anisotropy > 0, mapped.y)};
    }
    if (!any(openpbr_lanes(in)))
        return ggx_prepare(at->wo, in[PRINCIPLED_ROUGHNESS].x, anisotropy, tangent);
    vfloat roughness = openpbr_roughness(in);
    return openpbr_stretch(in, ggx_prepare(at->wo, roughness, anisotropy, tangent), at->wo,
                           roughness, PRINCIPLED_SPECULAR_ANISOTROPY);
}

// In OpenPBR, `specular_color` tints a metal's edge and all of a dielectric's reflection, so the
// Dielectric has no tint of its own. Under a coat, that reflects by the ratio of their two indices.
static Spectrum openpbr_gloss(const Shading *at, Gloss *gloss, vfloat *eta,
                              Spectrum *head_on_tint) {
    const V3 *in = at->inputs;
    vmask follows = openpbr_lanes(in);
    Spectrum tint;
    FOR_CHANNELS (i)
        tint.c[i] = vselect(follows, vmin(head_on_tint->c[i], 1), 1);
    *head_on_tint = spectrum_select(follows, WHITE, *head_on_tint);
    vfloat ior = in[PRINCIPLED_IOR].x;
    *eta = vselect(follows,
                   vlerp(index_contrast(ior, at->outside_ior),
                         index_contrast(ior, in[PRINCIPLED_COAT_IOR].x), in[PRINCIPLED_COAT].x),
                   *eta);
    gloss->edge = metal_edge_prepare(gloss->metal_color, tint,
                                     openpbr_number(in, PRINCIPLED_SPECULAR_WEIGHT, 1));
    return tint;
}

// The metal, and the dielectric that is not glass.
static void layer_opaque(const Shading *at, Principled *material, const Ggx *ggx, Spectrum light) {
    const V3 *in = at->inputs;
    Gloss *gloss = &material->gloss;
    vfloat metallic = in[PRINCIPLED_METALLIC].x, ior = in[PRINCIPLED_IOR].x;
    vfloat dielectric = (1 - metallic) * (1 - in[PRINCIPLED_TRANSMISSION].x);
    gloss->ggx = ggx_reflecting(*ggx);
    vfloat above = index_above_base(at);
    gloss->metal_color = immersed_metal_color(input_color(at, PRINCIPLED_COLOR), above);
    vfloat eta = index_contrast(ior, above);
    Spectrum head_on_tint = input_color(at, PRINCIPLED_SPECULAR_COLOR);
    gloss->has_edge = any(openpbr_lanes(in));
    Spectrum tint = gloss->has_edge ? openpbr_gloss(at, gloss, &eta, &head_on_tint) : WHITE;
    principled_dielectric(at, &gloss->dielectric, eta, head_on_tint, metallic);
    gloss->has_metal = metallic > 0;
    gloss->has_dielectric =
        (dielectric > 0) & (gloss->dielectric.strength + gloss->dielectric.film.strength > 0);

    vmask multiscatter = input_flag(at, PRINCIPLED_MULTISCATTER);
    FacetAlbedo facets;
    facet_albedo(at->albedo, &gloss->ggx, gloss->has_metal | gloss->has_dielectric,
                 vselect(gloss->has_dielectric, film_steady_range(&gloss->dielectric.film), 1),
                 &facets);
    if (any(gloss->has_metal))
        layer_metal(material, &facets, multiscatter, spectrum_scale(light, metallic));
    light = spectrum_scale(light, dielectric);
    if (any(gloss->has_dielectric)) {
        light = layer_gloss(material, &facets, multiscatter, light);
        gloss->dielectric_weight = spectrum_mul(gloss->dielectric_weight, tint);
    }
    layer_diffuse(at, material, light);
}

INLINE void normalize_chances(Principled *material) {
    vfloat albedo = splat(0x1p-100f); // A black material is left with no chances.
    FOR_LOBES (lobe)
        albedo += material->chance[lobe];
    vfloat to_share = 1 / albedo;
    FOR_LOBES (lobe)
        material->chance[lobe] *= to_share;
}

static void principled_prepare(const Shading *at, Principled *material) {
    const V3 *in = at->inputs;
    FOR_LOBES (lobe)
        material->chance[lobe] = splat(0);
    material->varnish = splat(0);
    material->is_fuzz = NO_LANES;
    material->has_fibres = false;

    Spectrum light = WHITE;
    vmask is_openpbr = openpbr_lanes(in);
    if (any(is_openpbr) && any(is_openpbr & (in[PRINCIPLED_FUZZ_WEIGHT].x > 0)))
        light = layer_fuzz(at, material, openpbr_number(in, PRINCIPLED_FUZZ_WEIGHT, 0));
    if (any(in[PRINCIPLED_COAT].x > 0))
        light = layer_coat(at, material, input_flag(at, PRINCIPLED_MULTISCATTER), light.c[0]);
    if (any(~is_openpbr & (largest(in[PRINCIPLED_SHEEN_COLOR]) > 0)))
        light = layer_sheen(at, material, light);
    Ggx ggx = principled_ggx(at);
    vfloat clear = (1 - in[PRINCIPLED_METALLIC].x) * in[PRINCIPLED_TRANSMISSION].x;
    if (any(clear > 0))
        layer_glass(at, material, &ggx, spectrum_scale(light, clear));
    layer_opaque(at, material, &ggx, light);
    // Light that enters a solid by one lobe may leave by the other, so both must compress it.
    if (any(clear > 0))
        material->translucent =
            spectrum_scale(material->translucent,
                           1 / square(glass_eta(&material->glass, has_lobe(material, LOBE_GLASS))));
    normalize_chances(material);
}
