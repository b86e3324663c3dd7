// pbrt walks rays at random between a rough dielectric and the base under it. `principled` has an
// analytic coat, which is clear and sums every bounce; the base is darkened here by what pbrt's
// coat absorbs, and by the bounces that its walk leaves out.
#include "formats/pbrt/surfaces.h"

// How far diffuse light goes inside the coat, in thicknesses: to the base and out, and on each
// further bounce.
static const double path_in_and_out = 2.3, path_up_and_down = 5;

typedef struct {
    double ior, alpha; // Typical values, where they are textures.
    double thickness;  // In mean free paths of a black medium.
    int bounces;       // On the base, before pbrt gives up.
    double returned;
} Coat;

static double typical(Input input, double for_texture) {
    return input.texture ? for_texture : input_mean(input);
}

// One alpha for both directions, which keeps the area of the highlight.
static Input round_alpha(const Statement *statement, Alphas alphas) {
    if (alphas.u.texture == alphas.v.texture &&
        (alphas.u.texture || input_is(alphas.u, alphas.v.value.x)))
        return alphas.u;
    statement_warning(statement, "the coat has one roughness: between those in u and v");
    Scene *scene = statement->pbrt->scene;
    return input_power(scene, input_times(scene, alphas.u, alphas.v), 0.5);
}

// Returns the alpha for `coat_roughness`. Only OpenPBR's coat can be anisotropic.
static Input stretch_coat(const Statement *statement, Object *material, Alphas alphas) {
    double u = clamp(input_mean(alphas.u), 0, 1), v = clamp(input_mean(alphas.v), 0, 1);
    if (alphas.u.texture || alphas.v.texture || u == v)
        return round_alpha(statement, alphas);
    object_set_number(material, "coat_roughness_anisotropy", 1 - fmin(u, v) / fmax(u, v));
    object_set_number(material, "anisotropy_rotation", u > v ? 0 : 90);
    return input_number(hypot(u, v) / M_SQRT2);
}

static Coat set_coat(const Statement *statement, Object *material, Input alpha,
                     const char *index_name) {
    Input ior = pbrt_index_input(statement, index_name, 1.5);
    object_set_number(material, "specular", 0);
    object_set_number(material, "coat", 1);
    object_set_number(material, "coat_darkening", 1);
    input_set(material, "coat_ior", ior);
    input_set(material, "coat_roughness", input_power(statement->pbrt->scene, alpha, 0.5));

    Input thickness = pbrt_float_input(statement, "thickness", 0.01);
    if (thickness.texture)
        statement_warning(statement, "a textured \"thickness\" is ignored");
    if (!input_is(pbrt_color_input(statement, "albedo", 0), 0))
        statement_warning(statement,
                          "\"albedo\" is ignored: the coat absorbs but does not scatter");
    statement_ignore(statement, "g nsamples");
    return (Coat){fmax(typical(ior, 1.5), 1), clamp(typical(alpha, 0.1), 0, 1),
                  fmax(typical(thickness, 0.01), 0),
                  statement_integer(statement, "maxdepth", 10, 0, INT32_MAX) / 2};
}

// Egan and Hilgeman's fit, as in Jensen et al., "A Practical Model for Subsurface Light Transport"
// (2001).
double pbrt_inner_reflectance(double ior) {
    return clamp(-1.4399 / (ior * ior) + 0.7099 / ior + 0.6681 + 0.0636 * ior, 0.001, 0.999);
}

// The share of diffuse light from the base that the coat sends back down. A rough one loses some,
// as `principled` has it.
static double returned_share(const Coat *coat) {
    double smooth = pbrt_inner_reflectance(coat->ior);
    return smooth * smooth / (smooth + 2 * pow(coat->alpha, 1.75));
}

// The light that the base sends up to the coat, over all of pbrt's bounces.
static double rising_light(const Coat *coat, double reflectance) {
    double ratio = reflectance * coat->returned * exp(-path_up_and_down * coat->thickness);
    return exp(-path_in_and_out * coat->thickness) * reflectance * (1 - pow(ratio, coat->bounces)) /
           (1 - ratio);
}

// The base that sends up as much under a clear coat, over endless bounces.
static double base_for(const Coat *coat, double rising) {
    return rising / (1 + coat->returned * rising);
}

// The response is not linear, so a vivid colour comes out differently at each wavelength, as
// pbrt-v4 has it, than it would channel by channel. The colour for RGB allows for that.
static Input constant_base(Pbrt *pbrt, const Coat *coat, Input color) {
    Spd rising = input_spectrum(color), base;
    FOR_SPD (i) {
        rising.at[i] = rising_light(coat, clamp(rising.at[i], 0, 1));
        base.at[i] = base_for(coat, rising.at[i]);
    }
    Vec3 rgb = color_without_negatives(spd_color(&rising));
    for (int c = 0; c < 3; c++)
        rgb.axis[c] = base_for(coat, rgb.axis[c]);
    return input_measured(pbrt, &base, rgb);
}

void pbrt_coated_diffuse(const Statement *statement, Object *material) {
    Alphas alphas = pbrt_read_alphas(statement, "", 0, pbrt_v4_alpha);
    Coat coat = set_coat(statement, material, stretch_coat(statement, material, alphas), "eta");
    coat.returned = returned_share(&coat);
    Input color = pbrt_color_input(statement, "reflectance", 0.5);
    if (color.texture) { // It is darkened as mid grey is.
        double darkening = base_for(&coat, rising_light(&coat, 0.5)) / 0.5;
        color = input_times(statement->pbrt->scene, color, input_number(darkening));
    } else {
        color = constant_base(statement->pbrt, &coat, color);
    }
    input_set(material, "color", color);
}

static Input conductor_color(const Statement *statement, double coat_ior) {
    if (pbrt_is_textured(statement, "reflectance"))
        return pbrt_color_input(statement, "reflectance", 1);
    const Parameter *parts[] = {statement_find(statement, "conductor.eta"),
                                statement_find(statement, "conductor.k")};
    if (pbrt_is_textured(statement, "conductor.eta") ||
        pbrt_is_textured(statement, "conductor.k")) {
        statement_warning(statement, "a textured index under a coat is replaced by copper's");
        parts[0] = parts[1] = NULL;
    }
    ComplexIndex index = pbrt_complex_index(statement, parts[0], parts[1]);
    if (statement_find(statement, "reflectance"))
        index =
            pbrt_index_for_color(statement->pbrt, pbrt_color_input(statement, "reflectance", 1));
    return pbrt_conductor_color(statement->pbrt, index, coat_ior);
}

// Refraction widens the metal's lobe by the coat's index. Each of the two crossings of a rough coat
// also bends a ray by (ior - 1) times a facet's slope, where a reflection would by twice the slope.
static Input widen(Scene *scene, Input alpha, Coat coat) {
    if (alpha.texture)
        return input_times(scene, alpha, input_number(coat.ior));
    return input_number(
        fmin(hypot(coat.ior * input_mean(alpha), (coat.ior - 1) * coat.alpha / M_SQRT2), 1));
}

void pbrt_coated_conductor(const Statement *statement, Object *material) {
    Scene *scene = statement->pbrt->scene;
    Input alpha =
        round_alpha(statement, pbrt_read_alphas(statement, "interface.", 0, pbrt_v4_alpha));
    Coat coat = set_coat(statement, material, alpha, "interface.eta");
    Alphas alphas = pbrt_read_alphas(statement, "conductor.", 0, pbrt_v4_alpha);
    Alphas widened = {widen(scene, alphas.u, coat)};
    bool share_a_texture = alphas.u.texture && alphas.u.texture == alphas.v.texture;
    widened.v = share_a_texture ? widened.u : widen(scene, alphas.v, coat);
    pbrt_set_alphas(statement, material, widened);
    object_set_number(material, "metallic", 1);
    input_set(material, "color",
              input_times(scene, conductor_color(statement, coat.ior),
                          input_number(exp(-path_in_and_out * coat.thickness))));
}
