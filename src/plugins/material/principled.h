// glTF 2.0's metallic-roughness material with its extensions, or OpenPBR, as a sum of lobes. One is
// sampled, and the direction is weighed against all that could have given it (Veach's one-sample
// model). principled_layers.h says how much light each lobe has.

MATERIAL_TYPE(
    PRINCIPLED, principled, "Layers that cover glTF's, OpenPBR's and Disney's materials.",
    LAYERED_PARAMS,
    INPUT(PRINCIPLED_COLOR, "color", PARAM_COLOR, "The base colour.", DEFAULT(0.8, 0.8, 0.8), UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_METALLIC, "metallic", PARAM_NUMBER, "From dielectric to metal.", UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_ROUGHNESS, ROUGHNESS(0.5)),
    INPUT(PRINCIPLED_IOR, "ior", PARAM_NUMBER, "The dielectric's index of refraction.",
          DEFAULT(1.5), IOR, TEXTURED),
    INPUT(PRINCIPLED_SPECULAR, "specular", PARAM_NUMBER, "Scales the dielectric's reflection.",
          DEFAULT(1), UNIT, TEXTURED),
    INPUT(PRINCIPLED_SPECULAR_COLOR, "specular_color", PARAM_COLOR,
          "Tints that reflection head-on.", DEFAULT(1, 1, 1), NOT_NEGATIVE, TEXTURED),
    INPUT(PRINCIPLED_ANISOTROPY, ANISOTROPY),
    INPUT(PRINCIPLED_ANISOTROPY_ROTATION, ANISOTROPY_ROTATION),
    INPUT(PRINCIPLED_ANISOTROPY_MAP, "anisotropy_map", PARAM_COLOR,
          "As in glTF: red and green give the tangent, and blue scales anisotropy.",
          DEFAULT(1, 0.5, 1), UNIT, TEXTURED, .is_data = true),
    INPUT(PRINCIPLED_TRANSMISSION, "transmission", PARAM_NUMBER, "From an opaque base to glass.",
          UNIT, TEXTURED),
    INPUT(PRINCIPLED_THIN, THIN),
    INPUT(PRINCIPLED_DIFFUSE_TRANSMISSION, "diffuse_transmission", PARAM_NUMBER,
          "The share of diffuse light that leaves by the other side.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_DIFFUSE_TRANSMISSION_COLOR, "diffuse_transmission_color", PARAM_COLOR,
          "The colour of that light.", DEFAULT(1, 1, 1), UNIT, TEXTURED),
    INPUT(PRINCIPLED_SUBSURFACE, "subsurface", PARAM_NUMBER,
          "The share of diffuse light that spreads under the surface.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_SUBSURFACE_RADIUS, "subsurface_radius", PARAM_COLOR,
          "Its mean free path there, in scene units.", DEFAULT(0.05, 0.05, 0.05), NOT_NEGATIVE,
          TEXTURED, .is_data = true),
    INPUT(PRINCIPLED_COAT, "coat", PARAM_NUMBER, "The strength of a clear coat.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_COAT_ROUGHNESS, "coat_roughness", PARAM_NUMBER, "Its roughness.", UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_COAT_IOR, "coat_ior", PARAM_NUMBER, "Its index of refraction.", DEFAULT(1.5),
          RANGE(1, 10), TEXTURED),
    INPUT(PRINCIPLED_COAT_DARKENING, "coat_darkening", PARAM_NUMBER,
          "How much reflection inside the coat deepens the base, as varnish does.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_COAT_NORMAL, "coat_normal", PARAM_COLOR,
          "The coat's own normal map. Without one it follows the smooth surface.",
          DEFAULT(0.5, 0.5, 1), UNIT, TEXTURED, .is_data = true),
    INPUT(PRINCIPLED_SHEEN_COLOR, "sheen_color", PARAM_COLOR,
          "The colour of fibres, as on velvet. Black is none.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_SHEEN_ROUGHNESS, "sheen_roughness", PARAM_NUMBER,
          "How far the sheen spreads from the rim.", DEFAULT(0.5), UNIT, TEXTURED),
    INPUT(PRINCIPLED_IRIDESCENCE, "iridescence", PARAM_NUMBER, "The strength of a thin film.", UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_IRIDESCENCE_IOR, "iridescence_ior", PARAM_NUMBER, "Its index of refraction.",
          DEFAULT(1.3), RANGE(1, 10), TEXTURED),
    INPUT(PRINCIPLED_IRIDESCENCE_THICKNESS, "iridescence_thickness", PARAM_NUMBER, "In nanometres.",
          DEFAULT(400), NOT_NEGATIVE, TEXTURED),
    INPUT(PRINCIPLED_MULTISCATTER, MULTISCATTER),
    INPUT(PRINCIPLED_UNLIT, "unlit", PARAM_FLAG,
          "Shows the base colour as it is, with no shading."),
    INPUT(PRINCIPLED_OPENPBR, "openpbr", PARAM_FLAG,
          "Takes OpenPBR's layers and defaults. Setting any parameter that is marked OpenPBR "
          "implies it."),
    INPUT(PRINCIPLED_DIFFUSE_ROUGHNESS, "base_diffuse_roughness", PARAM_NUMBER,
          "OpenPBR: flattens the matte base, as on clay.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_SPECULAR_WEIGHT, "specular_weight", PARAM_NUMBER,
          "OpenPBR: scales a metal's reflection, and a dielectric's head-on by changing its index.",
          DEFAULT(1), RANGE(0, 1000), TEXTURED),
    INPUT(PRINCIPLED_SPECULAR_ANISOTROPY, "specular_roughness_anisotropy", PARAM_NUMBER,
          "OpenPBR: 1 less the ratio of alpha across the tangent to alpha along it.", UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_TRANSMISSION_COLOR, "transmission_color", PARAM_COLOR,
          "OpenPBR: the colour of light that passes through.", DEFAULT(1, 1, 1), UNIT, TEXTURED),
    INPUT(PRINCIPLED_SUBSURFACE_COLOR, "subsurface_color", PARAM_COLOR,
          "OpenPBR: the colour of light that spreads under the surface.", DEFAULT(0.8, 0.8, 0.8),
          UNIT, TEXTURED),
    INPUT(PRINCIPLED_COAT_COLOR, "coat_color", PARAM_COLOR,
          "OpenPBR: what the coat leaves of the base's light, head-on.", DEFAULT(1, 1, 1), UNIT,
          TEXTURED),
    INPUT(PRINCIPLED_COAT_ANISOTROPY, "coat_roughness_anisotropy", PARAM_NUMBER,
          "OpenPBR: as specular_roughness_anisotropy, for the coat.", UNIT, TEXTURED),
    INPUT(PRINCIPLED_FUZZ_WEIGHT, "fuzz_weight", PARAM_NUMBER,
          "OpenPBR: the cover of fibres or dust, on top of the coat.", UNIT, TEXTURED))
WITH_RULE(PRINCIPLED, principled)
WITH_BSDF(PRINCIPLED, principled, Principled)
WITH_MIRROR(PRINCIPLED, principled)
WITH_TRANSMISSION(PRINCIPLED, principled)
WITH_REFRACTION(PRINCIPLED, principled, PRINCIPLED_IOR)

#define OPENPBR_FIRST_INPUT (PRINCIPLED_OPENPBR + 1)

#ifdef COMPILE_SECTION

#include "plugins/material/openpbr_rule.h"

static void put_emission_under_coat(Draft *draft) {
    Input index = draft->inputs[PRINCIPLED_COAT_IOR];
    float ior = is_textured(index) ? USUAL_IOR : index.value[0], amplitude = (ior - 1) / (ior + 1);
    draft->traits.coat = draft->inputs[PRINCIPLED_COAT];
    draft->traits.coat_head_on = amplitude * amplitude;
}

static void principled_rule(Draft *draft) {
    Input *inputs = draft->inputs;
    bool is_openpbr = follows_openpbr(draft->object);
    if (is_openpbr)
        read_openpbr_inputs(draft);
    if (!input_is(inputs[PRINCIPLED_UNLIT], 0)) {
        draft->record.type = MATERIAL_EMISSIVE;
        draft->record.flags |= IS_UNLIT;
        draft->emission = inputs[PRINCIPLED_COLOR];
        cannot_focus_if(draft, true);
        return;
    }
    bool is_clear = !input_is(inputs[PRINCIPLED_TRANSMISSION], 0);
    read_index(draft, &inputs[PRINCIPLED_IOR], is_clear && input_is(inputs[PRINCIPLED_THIN], 0));
    // Diffuse transmission alone does not refract, so the inside matters only if it absorbs.
    bool absorbs_diffuse_light = !input_is(inputs[PRINCIPLED_DIFFUSE_TRANSMISSION], 0) &&
                                 input_is(inputs[PRINCIPLED_THIN], 0) &&
                                 object_has(draft->object, "absorption_color");
    if (is_clear || absorbs_diffuse_light)
        read_interior(draft, inputs[PRINCIPLED_IOR], inputs[PRINCIPLED_THIN]);
    if (is_openpbr && is_clear)
        read_openpbr_interior(draft);
    if (is_openpbr || object_flag(draft->object, "emission_under_coat"))
        put_emission_under_coat(draft);
    flag_if(draft, !input_is(inputs[PRINCIPLED_ANISOTROPY], 0), USES_TANGENT);
    flag_if(draft,
            !input_is(inputs[PRINCIPLED_SUBSURFACE], 0) &&
                (!is_openpbr || input_is(inputs[PRINCIPLED_THIN], 0)),
            HAS_SUBSURFACE);
    flag_if(draft, object_has(draft->object, "coat_normal"), HAS_COAT_MAP | USES_TANGENT);
    cannot_focus_if(draft, !is_clear && is_too_rough_to_focus(inputs[PRINCIPLED_ROUGHNESS]) &&
                               (input_is(inputs[PRINCIPLED_COAT], 0) ||
                                is_too_rough_to_focus(inputs[PRINCIPLED_COAT_ROUGHNESS])));
    draft->record.flags |= NEEDS_ALBEDO;
}

#endif

#ifdef KERNEL_SECTION

#include "plugins/material/principled_layers.h"

static BsdfValue gloss_value(const Gloss *gloss, Facet facet) {
    Spectrum sum = BLACK;
    if (any(gloss->has_dielectric))
        sum = spectrum_mul(gloss->dielectric_weight,
                           dielectric_split(&gloss->dielectric, facet.cosine).reflected);
    if (any(gloss->has_metal))
        sum = spectrum_add(
            sum, spectrum_mul(gloss->metal_weight, gloss_metal_reflectance(gloss, facet.cosine)));
    return (BsdfValue){spectrum_scale(sum, facet.pdf * facet.weight), facet.pdf};
}

// Under its own normal, a coat could reflect through the surface. It must not.
INLINE BsdfValue coat_value(const Coat *coat, Facet facet, V3 wi) {
    vfloat pdf = only_where(wi.z > 0, facet.pdf);
    vfloat reflectance = fresnel_dielectric(facet.cosine, coat->ior).reflectance;
    return (BsdfValue){spectrum_grey(coat->weight * reflectance * pdf * facet.weight), pdf};
}

INLINE BsdfValue glass_weighted(const Principled *material, BsdfValue value) {
    return (BsdfValue){spectrum_mul(value.value, material->glass_weight), value.pdf};
}

// Both diffuse lobes, with their chances. Under varnish the light leaves through the coat, whose
// transmittance is taken as Schlick's, over its mean.
INLINE BsdfValue diffuse_lobes_value(const Principled *material, V3 wi) {
    vmask above = wi.z > 0;
    vfloat pdf = vabs(wi.z) * INV_PI;
    vfloat shape = vlerp(1, (21.f / 20) * (1 - pow5(1 - vabs(wi.z))), material->varnish);
    Spectrum color = spectrum_select(above, material->diffuse, material->translucent);
    if (material->has_rough_diffuse)
        color = spectrum_select(
            above, spectrum_mul(color, rough_diffuse_gain(&material->rough, wi)), color);
    return (BsdfValue){
        spectrum_scale(color, pdf * shape),
        pdf * vselect(above, material->chance[LOBE_DIFFUSE], material->chance[LOBE_TRANSLUCENT])};
}

static BsdfValue sheen_value(const Principled *material, V3 wi) {
    vfloat value = {0}, pdf = splat(0.5f * INV_PI);
    if (material->has_fibres)
        value = fibres_scatter(&material->fibres, wi);
    if (any(material->is_fuzz)) {
        pdf = vselect(material->is_fuzz, fuzz_density(&material->fuzz, wi), pdf);
        value = vselect(material->is_fuzz, pdf, value);
    }
    return value_only_where(wi.z > 0, (BsdfValue){spectrum_scale(material->sheen, value), pdf});
}

INLINE void add_lobe(BsdfValue *sum, const Principled *material, Lobe lobe, BsdfValue value) {
    value = value_only_where(has_lobe(material, lobe), value);
    sum->value = spectrum_add(sum->value, value.value);
    sum->pdf = vfma(value.pdf, material->chance[lobe], sum->pdf);
}

// The lanes where a lobe of facets is there and not a mirror.
INLINE vmask rough_lanes(const Principled *material, Lobe lobe, const Ggx *ggx) {
    return any(has_lobe(material, lobe)) ? has_lobe(material, lobe) & ~ggx->is_mirror : NO_LANES;
}

static BsdfValue principled_evaluate(const Principled *material, V3 wi) {
    const Gloss *gloss = &material->gloss;
    const Coat *coat = &material->coat;
    BsdfValue sum = diffuse_lobes_value(material, wi);
    if (any(rough_lanes(material, LOBE_GLOSS, &gloss->ggx)))
        add_lobe(&sum, material, LOBE_GLOSS, gloss_value(gloss, ggx_reflection(&gloss->ggx, wi)));
    if (any(rough_lanes(material, LOBE_GLASS, &material->glass.ggx)))
        add_lobe(&sum, material, LOBE_GLASS,
                 glass_weighted(material, glass_evaluate(&material->glass, wi)));
    if (any(has_lobe(material, LOBE_SHEEN)))
        add_lobe(&sum, material, LOBE_SHEEN, sheen_value(material, wi));
    if (any(rough_lanes(material, LOBE_COAT, &coat->ggx))) {
        Facet facet = ggx_reflection(&coat->ggx, to_local(&coat->frame, wi));
        add_lobe(&sum, material, LOBE_COAT, coat_value(coat, facet, wi));
    }
    return sum;
}

// The lobe that each lane samples.
typedef struct {
    vint lobe;
    vfloat chance;
    vfloat u_rest; // What is left of the number that chose it: uniform again.
} LobeChoice;

// If rounding leaves the chances short of u, the last lobe that has any is chosen.
INLINE LobeChoice choose_lobe(const Principled *material, vfloat u) {
    LobeChoice choice = {splat_int(LOBE_DIFFUSE), splat(0), u};
    FOR_LOBES (lobe) {
        vmask reached = (u >= 0) & has_lobe(material, lobe);
        choice = (LobeChoice){vselect_int(reached, lobe, choice.lobe),
                              vselect(reached, material->chance[lobe], choice.chance),
                              vselect(reached, u, choice.u_rest)};
        u -= material->chance[lobe];
    }
    choice.u_rest = vmin(choice.u_rest / choice.chance, ALMOST_ONE);
    return choice;
}

// A direction from the chosen lobes, before it is weighed.
typedef struct {
    V3 wi;
    vmask is_lost, is_delta;
    BsdfValue mirror; // Where is_delta: the light that goes that way, and its chance in the lobe.
} Bounce;

INLINE void bounce_off_facets(Bounce *bounce, vmask chosen, const Ggx *ggx, V3 wi, vmask is_lost) {
    bounce->wi = v3_select(chosen, wi, bounce->wi);
    bounce->is_lost |= chosen & is_lost;
    bounce->is_delta |= chosen & ggx->is_mirror;
}

INLINE Facet mirror_facet(const Ggx *ggx) {
    return (Facet){ggx->wo.z, splat(1), splat(1)};
}

INLINE Bounce principled_bounce(const Principled *material, LobeChoice choice, V2 u) {
    Bounce bounce = {.wi = warp_to_cosine_hemisphere(u), .is_lost = choice.chance == 0};
    bounce.wi.z = vselect(choice.lobe == LOBE_TRANSLUCENT, -bounce.wi.z, bounce.wi.z);

    vmask chosen = choice.lobe == LOBE_GLOSS;
    if (any(chosen)) {
        const Gloss *gloss = &material->gloss;
        V3 wi = ggx_sample_reflection(&gloss->ggx, u);
        bounce_off_facets(&bounce, chosen, &gloss->ggx, wi, wi.z <= 0);
        if (any(chosen & gloss->ggx.is_mirror))
            bounce.mirror = gloss_value(gloss, mirror_facet(&gloss->ggx));
    }
    chosen = choice.lobe == LOBE_GLASS;
    if (any(chosen)) {
        GlassBounce glass = glass_bounce(&material->glass, choice.u_rest, u);
        bounce_off_facets(&bounce, chosen, &material->glass.ggx, glass.wi, glass.is_lost);
        bounce.mirror = value_select(chosen, glass_weighted(material, glass.mirror), bounce.mirror);
    }
    chosen = choice.lobe == LOBE_SHEEN;
    if (any(chosen)) {
        bounce.wi = v3_select(chosen, warp_to_cap(u, splat(1)), bounce.wi);
        if (any(chosen & material->is_fuzz))
            bounce.wi =
                v3_select(chosen & material->is_fuzz, fuzz_sample(&material->fuzz, u), bounce.wi);
    }
    chosen = choice.lobe == LOBE_COAT;
    if (any(chosen)) {
        const Coat *coat = &material->coat;
        V3 local = ggx_sample_reflection(&coat->ggx, u), wi = to_world(&coat->frame, local);
        bounce_off_facets(&bounce, chosen, &coat->ggx, wi, vmin(local.z, wi.z) <= 0);
        bounce.mirror =
            value_select(chosen, coat_value(coat, mirror_facet(&coat->ggx), wi), bounce.mirror);
    }
    return bounce;
}

static BsdfSample principled_sample(const Principled *material, vfloat u_lobe, V2 u) {
    LobeChoice choice = choose_lobe(material, u_lobe);
    Bounce bounce = principled_bounce(material, choice, u);
    BsdfValue value = {bounce.mirror.value, bounce.mirror.pdf * choice.chance};
    if (!all(bounce.is_delta))
        value = value_select(bounce.is_delta, value, principled_evaluate(material, bounce.wi));
    vmask enters = has_lobe(material, LOBE_GLASS) & (bounce.wi.z < 0) & ~bounce.is_lost;
    return sample_with_value(bounce.wi, value_only_where(~bounce.is_lost, value), bounce.is_delta,
                             any(enters) ? glass_eta(&material->glass, enters) : splat(1));
}

INLINE vmask principled_transmits(const Principled *material) {
    return has_lobe(material, LOBE_TRANSLUCENT) |
           rough_lanes(material, LOBE_GLASS, &material->glass.ggx);
}

INLINE vmask principled_has_smooth_lobes(const Principled *material) {
    return has_lobe(material, LOBE_DIFFUSE) | has_lobe(material, LOBE_SHEEN) |
           rough_lanes(material, LOBE_GLOSS, &material->gloss.ggx) |
           rough_lanes(material, LOBE_COAT, &material->coat.ggx) | principled_transmits(material);
}

INLINE Spectrum principled_clear_transmittance(const Principled *material) {
    vmask present = has_lobe(material, LOBE_GLASS);
    if (!any(present))
        return BLACK;
    Spectrum passed = glass_clear_transmittance(&material->glass);
    return spectrum_only_where(present, spectrum_mul(passed, material->glass_weight));
}

INLINE vmask principled_is_glass(const Principled *material) {
    return has_lobe(material, LOBE_GLASS) & ~has_lobe(material, LOBE_TRANSLUCENT);
}

INLINE vmask principled_is_like_a_mirror(const V3 *inputs) {
    return (inputs[PRINCIPLED_ROUGHNESS].x < MIRROR_ROUGHNESS) &
           (vmax(inputs[PRINCIPLED_METALLIC].x, inputs[PRINCIPLED_TRANSMISSION].x) > 0.5f);
}

INLINE void principled_favor_caustics(Principled *material) {
    vfloat *chance = material->chance;
    chance[LOBE_DIFFUSE] = chance[LOBE_TRANSLUCENT] = chance[LOBE_SHEEN] = splat(0);
    normalize_chances(material);
    glass_favor_caustics(&material->glass);
}

INLINE vfloat principled_matte_share(const Principled *material) {
    return only_where(~has_lobe(material, LOBE_GLASS) & ~has_lobe(material, LOBE_TRANSLUCENT),
                      material->chance[LOBE_DIFFUSE]);
}

INLINE vmask principled_may_focus(const V3 *inputs) {
    return (inputs[PRINCIPLED_TRANSMISSION].x > 0) |
           (inputs[PRINCIPLED_ROUGHNESS].x < FOCUS_ROUGHNESS) |
           ((inputs[PRINCIPLED_COAT].x > 0) &
            (inputs[PRINCIPLED_COAT_ROUGHNESS].x < FOCUS_ROUGHNESS));
}

#endif
