// A hair: a rough dielectric cylinder that absorbs (Chiang, Bitterli, Tappan and Burley 2016, "A
// practical and controllable hair and fur model for production path tracing"). Light reflects off
// it, passes through it, or reflects inside it once or more often. Each of those four lobes is a
// spread along the fibre times a spread around it. All light leaves where it came, and the model is
// not reciprocal.
//
// x runs along the fibre, toward its tip, and z is the cylinder's normal. Theta is the angle out of
// the plane of y and z, and azimuths in that plane are measured from z.

MATERIAL_TYPE(
    HAIR, hair, "Fibres of hair or fur, for curves.", IMMERSED_PARAMS,
    INPUT(HAIR_COLOR, "color", PARAM_COLOR,
          "A dye: about the colour that it gives a mass of white hair.", DEFAULT(1, 1, 1), UNIT,
          TEXTURED),
    INPUT(HAIR_MELANIN, "melanin", PARAM_NUMBER,
          "Natural pigment, from white by blond at 0.2 to black. If unset it is 0.7, a brown, or 0 "
          "beside color or absorption.",
          DEFAULT(0.7), UNIT, TEXTURED, OPTIONAL),
    INPUT(HAIR_REDNESS, "redness", PARAM_NUMBER, "The share of that pigment that is pheomelanin.",
          DEFAULT(0.3), UNIT, TEXTURED),
    INPUT(HAIR_ABSORPTION, "absorption", PARAM_COLOR,
          "A coefficient of absorption, for each radius of the fibre.", NOT_NEGATIVE, TEXTURED,
          .is_data = true),
    INPUT(HAIR_ROUGHNESS, "roughness", PARAM_NUMBER, "How far light spreads along the fibre.",
          DEFAULT(0.3), UNIT, TEXTURED),
    INPUT(HAIR_AZIMUTHAL_ROUGHNESS, "azimuthal_roughness", PARAM_NUMBER,
          "How far light spreads around it.", DEFAULT(0.3), UNIT, TEXTURED),
    INPUT(HAIR_TILT, "tilt", PARAM_NUMBER,
          "The slope of the scales, in degrees, which parts the highlights.", DEFAULT(2),
          RANGE(-90, 90), TEXTURED),
    INPUT(HAIR_IOR, "ior", PARAM_NUMBER, "Its index of refraction.", DEFAULT(1.55), RANGE(1, 10),
          TEXTURED))
WITH_RULE(HAIR, hair)
WITH_BSDF(HAIR, hair, Hair)
WITH_TRANSMISSION(HAIR, hair)

#ifdef COMPILE_SECTION

static void hair_rule(Draft *draft) {
    const Object *object = draft->object;
    if (!object_has(object, "melanin") &&
        (object_has(object, "color") || object_has(object, "absorption")))
        draft->inputs[HAIR_MELANIN] = grey(0);
    draft->record.flags |= USES_TANGENT;
}

#endif

#ifdef KERNEL_SECTION

// R, TT and TRT, by how often the light crosses the fibre. The last stands for all longer paths.
enum { HAIR_LOBES = 4, HAIR_REST = HAIR_LOBES - 1 };

#define FOR_HAIR_LOBES(p) _Pragma("GCC unroll 4") for (int p = 0; (p) < HAIR_LOBES; (p)++)

// Sharper lobes than this would be lost in a float's rounding.
#define SMOOTHEST_HAIR 0.01f

typedef struct {
    Spectrum attenuation;
    vfloat chance;
    SinCos theta;     // Of the middle of its cone.
    vfloat sharpness; // Along the fibre: the reciprocal of the paper's variance.
    vfloat floor;     // What is left of it at its far side.
    vfloat azimuth;   // Of its middle, in turns.
} HairLobe;

typedef struct {
    HairLobe lobes[HAIR_LOBES];
    // The spread around the fibre is a logistic distribution, cut off at half a turn.
    vfloat steepness; // The reciprocal of its scale, in turns.
    vfloat tail;      // What is cut off on each side.
} Hair;

// Melanin's scale and coefficients are those of Blender's hair, so that its numbers carry over.
INLINE V3 hair_pigment(const V3 *inputs) {
    vfloat amount = -vlog(vmax(1 - inputs[HAIR_MELANIN].x, 1e-4f)), red = inputs[HAIR_REDNESS].x;
    return scale(
        v3(vlerp(0.506f, 0.343f, red), vlerp(0.841f, 0.733f, red), vlerp(1.653f, 1.924f, red)),
        amount);
}

// A mass of hair has the colour exp(-depth * sqrt(absorption)): the paper's equation 9.
INLINE vfloat hair_depth(const V3 *inputs) {
    return polynomial(inputs[HAIR_AZIMUTHAL_ROUGHNESS].x, 5.969f, -0.215f, 2.532f, -10.73f, 5.574f,
                      0.245f);
}

// The dye, the pigment and the given coefficient add up.
INLINE Spectrum hair_absorption(const Shading *at) {
    const float most = 1e4f; // Nothing gets through, and no product overflows.
    Spectrum sum = input_unbounded(at, HAIR_ABSORPTION);
    if (any(at->inputs[HAIR_MELANIN].x > 0))
        sum = spectrum_add(
            sum, unbounded_spectrum(&at->wavelengths, plain_color(hair_pigment(at->inputs))));
    Spectrum dye = input_color(at, HAIR_COLOR);
    FOR_CHANNELS (i) {
        if (any(dye.c[i] != 1))
            sum.c[i] += square(vlog(dye.c[i]) / hair_depth(at->inputs));
        sum.c[i] = vmin(sum.c[i], most);
    }
    return sum;
}

INLINE vfloat hair_mass_reflectance(vfloat dye, vfloat absorption, vfloat depth) {
    return vexp(-vsqrt(square(vlog(dye)) + square(depth) * absorption));
}

// What a mass of it looks like, for the albedo pass.
static inline V3 hair_color(const V3 *inputs) {
    V3 dye = inputs[HAIR_COLOR], more = add(inputs[HAIR_ABSORPTION], hair_pigment(inputs));
    vfloat depth = hair_depth(inputs);
    return v3(hair_mass_reflectance(dye.x, more.x, depth),
              hair_mass_reflectance(dye.y, more.y, depth),
              hair_mass_reflectance(dye.z, more.z, depth));
}

INLINE SinCos angle_sum(SinCos a, SinCos b) {
    return (SinCos){a.sin * b.cos + a.cos * b.sin, a.cos * b.cos - a.sin * b.sin};
}

INLINE SinCos hair_theta(V3 w) {
    return (SinCos){w.x, vsqrt(square(w.y) + square(w.z))};
}

INLINE vfloat hair_azimuth(vfloat y, vfloat z) {
    return vatan2(y, z) * (0.5f * INV_PI);
}

// The paper's equations 7 and 8, and Marschner's shifts and widths of the three highlights.
INLINE void hair_shape_lobes(const V3 *inputs, V3 wo, Hair *hair) {
    vfloat along = vmax(inputs[HAIR_ROUGHNESS].x, SMOOTHEST_HAIR);
    vfloat sharpness =
        1 / square(along * (0.726f + 0.812f * along) + 3.7f * square(square(pow5(along))));
    vfloat widest_floor = vexp(-0.5f * sharpness), floor = square(square(widest_floor));
    const vfloat sharpnesses[] = {sharpness, 4 * sharpness, 0.25f * sharpness, 0.25f * sharpness};
    const vfloat floors[] = {floor, square(square(floor)), widest_floor, widest_floor};

    SinCos mirrored = hair_theta(v3(-wo.x, wo.y, wo.z));
    SinCos tilt = sincos_turns(inputs[HAIR_TILT].x * (-1.f / 360)), twice = angle_sum(tilt, tilt);
    const SinCos thetas[] = {angle_sum(mirrored, (SinCos){-twice.sin, twice.cos}),
                             angle_sum(mirrored, tilt),
                             angle_sum(mirrored, angle_sum(twice, twice)), mirrored};
    FOR_HAIR_LOBES(p) {
        hair->lobes[p].sharpness = sharpnesses[p];
        hair->lobes[p].floor = floors[p];
        hair->lobes[p].theta = (SinCos){thetas[p].sin, vabs(thetas[p].cos)};
    }

    const float root_of_pi_over_8 = 0.626657069f;
    vfloat around = vmax(inputs[HAIR_AZIMUTHAL_ROUGHNESS].x, SMOOTHEST_HAIR);
    hair->steepness =
        (2 * PI / root_of_pi_over_8) /
        (around * (0.265f + 1.194f * around) + 5.372f * square(around * square(pow5(around))));
    vfloat odds = vexp(-0.5f * hair->steepness);
    hair->tail = odds / (1 + odds);
}

static void hair_prepare(const Shading *at, Hair *hair) {
    V3 wo = v3(at->wo.x, at->wo.y, vmax(at->wo.z, GRAZING_COSINE));
    hair_shape_lobes(at->inputs, wo, hair);

    // Inside, the light's direction is (wo.x, wo.y, inward) / eta, and it crosses along a chord.
    vfloat eta = vmax(at->inputs[HAIR_IOR].x / at->outside_ior, 1);
    Refraction entry = fresnel_dielectric(wo.z, eta);
    vfloat inward = entry.cos_refracted * eta, reflected = entry.reflectance;
    vfloat chord = 2 * inward * eta / (square(inward) + square(wo.y));
    vfloat mirrored = -hair_azimuth(wo.y, wo.z), each_chord = 0.5f + 2 * hair_azimuth(wo.y, inward);

    HairLobe *lobes = hair->lobes;
    Spectrum absorption = hair_absorption(at);
    FOR_CHANNELS (i) {
        vfloat passed = vexp(-absorption.c[i] * chord), again = passed * reflected;
        vfloat through = square(1 - reflected) * passed;
        lobes[0].attenuation.c[i] = reflected;
        lobes[1].attenuation.c[i] = through;
        lobes[2].attenuation.c[i] = through * again;
        lobes[HAIR_REST].attenuation.c[i] = through * square(again) / vmax(1 - again, 0x1p-24f);
    }
    vfloat albedo = splat(0x1p-100f); // What reflects and passes nothing is left with no chances.
    FOR_HAIR_LOBES(p) {
        lobes[p].azimuth = mirrored + (float)p * each_chord;
        lobes[p].chance = spectrum_mean(lobes[p].attenuation);
        albedo += lobes[p].chance;
    }
    vfloat to_share = 1 / albedo;
    FOR_HAIR_LOBES(p)
    lobes[p].chance *= to_share;
}

// The Bessel function I0(x) over exp(x), for x >= 0. A fit, which is right to 4 parts in 100,000.
INLINE vfloat scaled_bessel(vfloat x) {
    return vsqrt(polynomial(x, 1, 0.341046f, 0.2893204f, 0.07478203f, 0.04443505f) /
                 polynomial(x, 1, 2.342765f, 2.44838f, 1.591954f, 0.4025471f, 0.2791937f));
}

// A density in the sine of theta: a spherical Gaussian, swept around the fibre (d'Eon et al. 2011).
INLINE vfloat hair_spread_along(const HairLobe *lobe, SinCos theta) {
    vfloat gap_squared = square(theta.sin - lobe->theta.sin) + square(theta.cos - lobe->theta.cos);
    return vexp(-0.5f * lobe->sharpness * gap_squared) *
           scaled_bessel(lobe->sharpness * theta.cos * lobe->theta.cos) * lobe->sharpness /
           (1 - lobe->floor);
}

// A density in turns.
INLINE vfloat hair_spread_around(const Hair *hair, vfloat turns) {
    vfloat odds = vexp(-hair->steepness * vabs(turns - vfloor(turns + 0.5f)));
    return hair->steepness * odds / (square(1 + odds) * (1 - 2 * hair->tail));
}

static BsdfValue hair_evaluate(const Hair *hair, V3 wi) {
    SinCos theta = hair_theta(wi);
    vfloat azimuth = hair_azimuth(wi.y, wi.z);
    BsdfValue sum = {BLACK, splat(0)};
    FOR_HAIR_LOBES(p) {
        const HairLobe *lobe = &hair->lobes[p];
        vfloat density = hair_spread_along(lobe, theta) * (0.5f * INV_PI);
        if (p < HAIR_REST)
            density *= hair_spread_around(hair, azimuth - lobe->azimuth);
        sum.value = spectrum_add(sum.value, spectrum_scale(lobe->attenuation, density));
        sum.pdf = vfma(lobe->chance, density, sum.pdf);
    }
    return sum;
}

static BsdfSample hair_sample(const Hair *hair, vfloat u_lobe, V2 u) {
    HairLobe chosen = hair->lobes[0];
    vfloat u_rest = u_lobe;
    vmask is_rest = NO_LANES;
    FOR_HAIR_LOBES(p) {
        const HairLobe *lobe = &hair->lobes[p];
        vmask reached = (u_lobe >= 0) & (lobe->chance > 0);
        chosen.theta.sin = vselect(reached, lobe->theta.sin, chosen.theta.sin);
        chosen.theta.cos = vselect(reached, lobe->theta.cos, chosen.theta.cos);
        chosen.sharpness = vselect(reached, lobe->sharpness, chosen.sharpness);
        chosen.floor = vselect(reached, lobe->floor, chosen.floor);
        chosen.azimuth = vselect(reached, lobe->azimuth, chosen.azimuth);
        chosen.chance = vselect(reached, lobe->chance, chosen.chance);
        u_rest = vselect(reached, u_lobe, u_rest);
        is_rest = reached;
        u_lobe -= lobe->chance;
    }
    u_rest = vmin(u_rest / chosen.chance, 1);

    // A direction of the spherical Gaussian gives theta. `drop` is 1 - its cosine to the middle.
    vfloat drop = vclamp(-vlog(vlerp(1, chosen.floor, u.x)) / chosen.sharpness, 0, 2);
    vfloat aside = safe_sqrt(drop * (2 - drop)) * sincos_turns(0.5f * u_rest).cos;
    vfloat sine = vclamp((1 - drop) * chosen.theta.sin + aside * chosen.theta.cos, -1, 1);
    vfloat cosine = safe_sqrt((1 - sine) * (1 + sine));

    vfloat below = vlerp(hair->tail, 1 - hair->tail, u.y);
    vfloat offset = vclamp(vlog(below / (1 - below)) / hair->steepness, -0.5f, 0.5f);
    SinCos azimuth = sincos_turns(vselect(is_rest, u.y, chosen.azimuth + offset));
    V3 wi = v3(sine, cosine * azimuth.sin, cosine * azimuth.cos);
    return sample_with_value(wi, hair_evaluate(hair, wi), NO_LANES, splat(1));
}

INLINE vmask hair_transmits(const Hair *hair) {
    (void)hair;
    return ALL_LANES;
}

#endif
