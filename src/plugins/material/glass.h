// A clear dielectric, smooth or rough. It is the one lobe of kernel/bsdf/glass_lobe.h, which has
// its struct, glass_evaluate, glass_sample, glass_favor_caustics and glass_clear_transmittance.

MATERIAL_TYPE(GLASS, glass, "A clear or frosted dielectric.", SOLID_PARAMS,
              INPUT(GLASS_COLOR, "color", PARAM_COLOR, "Tints light at each crossing.",
                    DEFAULT(1, 1, 1), UNIT, TEXTURED),
              INPUT(GLASS_IOR, "ior", PARAM_NUMBER, "Its index of refraction.", DEFAULT(1.5), IOR,
                    TEXTURED),
              INPUT(GLASS_ROUGHNESS, ROUGHNESS(0)), INPUT(GLASS_ANISOTROPY, ANISOTROPY),
              INPUT(GLASS_ANISOTROPY_ROTATION, ANISOTROPY_ROTATION), INPUT(GLASS_THIN, THIN),
              INPUT(GLASS_MULTISCATTER, MULTISCATTER))
WITH_RULE(GLASS, glass)
WITH_BSDF(GLASS, glass, Glass)
WITH_MIRROR(GLASS, glass)
WITH_TRANSMISSION(GLASS, glass)
WITH_REFRACTION(GLASS, glass, GLASS_IOR)

#ifdef COMPILE_SECTION

static void glass_rule(Draft *draft) {
    Input *inputs = draft->inputs;
    read_index(draft, &inputs[GLASS_IOR], input_is(inputs[GLASS_THIN], 0));
    read_interior(draft, inputs[GLASS_IOR], inputs[GLASS_THIN]);
    flag_if(draft, !input_is(inputs[GLASS_ANISOTROPY], 0), USES_TANGENT);
    draft->record.flags |= NEEDS_ALBEDO;
}

#endif

#ifdef KERNEL_SECTION

static void glass_prepare(const Shading *at, Glass *glass) {
    const V3 *in = at->inputs;
    glass->ggx = ggx_prepare(at->wo, in[GLASS_ROUGHNESS].x, in[GLASS_ANISOTROPY].x,
                             tangent_at_degrees(in[GLASS_ANISOTROPY_ROTATION].x));
    glass->is_thin = glass->has_two_faces = input_flag(at, GLASS_THIN);
    dielectric_prepare_plain(&glass->dielectric,
                             relative_index(at, in[GLASS_IOR].x, glass->is_thin));
    glass->color = input_color(at, GLASS_COLOR);
    glass_finish(glass, at->albedo, input_flag(at, GLASS_MULTISCATTER));
}

INLINE vmask glass_has_smooth_lobes(const Glass *glass) {
    return ~glass->ggx.is_mirror;
}

INLINE vmask glass_is_like_a_mirror(const V3 *inputs) {
    return inputs[GLASS_ROUGHNESS].x < MIRROR_ROUGHNESS;
}

INLINE vfloat glass_matte_share(const Glass *glass) {
    (void)glass;
    return splat(0);
}

// Refraction spreads light far less than reflection does, at any roughness.
INLINE vmask glass_may_focus(const V3 *inputs) {
    (void)inputs;
    return ALL_LANES;
}

INLINE vmask glass_transmits(const Glass *glass) {
    return ~glass->ggx.is_mirror;
}

INLINE vmask glass_is_glass(const Glass *glass) {
    (void)glass;
    return ALL_LANES;
}

#endif
