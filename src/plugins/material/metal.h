// A conductor: GGX facets with the exact Fresnel term of a complex index or, for a metal given by
// its colour alone, Schlick's.

MATERIAL_TYPE(METAL, metal, "A conductor; a mirror at roughness 0.", IMMERSED_PARAMS,
              INPUT(METAL_COLOR, "color", PARAM_COLOR,
                    "Its reflectance head-on; with a complex index, a tint.", DEFAULT(1, 1, 1),
                    UNIT, TEXTURED),
              INPUT(METAL_ROUGHNESS, ROUGHNESS(0)), INPUT(METAL_ANISOTROPY, ANISOTROPY),
              INPUT(METAL_ANISOTROPY_ROTATION, ANISOTROPY_ROTATION),
              INPUT(METAL_PRESET, "preset", PARAM_WORD, "A measured eta and k.",
                    .words = "none|aluminium|brass|chromium|copper|gold|iron|silver|titanium"),
              INPUT(METAL_ETA, "eta", PARAM_COLOR,
                    "The real part of its index of refraction, used where k is not 0.",
                    DEFAULT(1, 1, 1), NOT_NEGATIVE, TEXTURED, .is_data = true),
              INPUT(METAL_K, "k", PARAM_COLOR, "The imaginary part.", NOT_NEGATIVE, TEXTURED,
                    .is_data = true),
              INPUT(METAL_MULTISCATTER, MULTISCATTER))
WITH_RULE(METAL, metal)
WITH_BSDF(METAL, metal, Metal)
WITH_MIRROR(METAL, metal)

#ifdef COMPILE_SECTION

static void metal_rule(Draft *draft) {
    Input *inputs = draft->inputs;
    int preset = (int)inputs[METAL_PRESET].value[0];
    if (preset > 0) {
        const MeasuredMetal *metal = metal_preset(preset);
        Spd eta = spd_from_table(metal->eta_samples, METAL_SAMPLES);
        Spd k = spd_from_table(metal->k_samples, METAL_SAMPLES);
        inputs[METAL_ETA] = input_of_spd(draft, &eta, metal->eta);
        inputs[METAL_K] = input_of_spd(draft, &k, metal->k);
    }
    flag_if(draft, !input_is(inputs[METAL_ANISOTROPY], 0), USES_TANGENT);
    cannot_focus_if(draft, is_too_rough_to_focus(inputs[METAL_ROUGHNESS]));
    draft->record.flags |= NEEDS_ALBEDO;
}

#endif

#ifdef KERNEL_SECTION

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

static BsdfSample metal_sample(const Metal *metal, vfloat u_lobe, V2 u) {
    (void)u_lobe;
    V3 wi = ggx_sample_reflection(&metal->ggx, u);
    BsdfValue value = metal_facet_value(metal, ggx_sampled_reflection(&metal->ggx, wi));
    return sample_with_value(wi, value, metal->ggx.is_mirror, splat(1));
}

INLINE vmask metal_has_smooth_lobes(const Metal *metal) {
    return ~metal->ggx.is_mirror;
}

INLINE vmask metal_is_like_a_mirror(const V3 *inputs) {
    return inputs[METAL_ROUGHNESS].x < MIRROR_ROUGHNESS;
}

INLINE void metal_favor_caustics(Metal *metal) {
    (void)metal;
}

INLINE vfloat metal_matte_share(const Metal *metal) {
    return vclamp(2 * metal->ggx.alpha.y - 0.25f, 0, 1);
}

INLINE vmask metal_may_focus(const V3 *inputs) {
    return inputs[METAL_ROUGHNESS].x < FOCUS_ROUGHNESS;
}

#endif
