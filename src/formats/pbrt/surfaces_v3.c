// pbrt-v3's materials. Those that add up lobes without regard for energy become `principled`,
// which conserves it, so they are a little darker where they are shiny.
#include "formats/pbrt/surfaces.h"

#include "formats/oren_nayar.h"

// pbrt-v3's curve is a quartic in the logarithm. For textures, a power stands in for it.
static Input v3_alpha(Scene *scene, Input roughness) {
    if (roughness.texture)
        return input_times(scene, input_power(scene, roughness, 0.54), input_number(1.62));
    double x = log(fmax(input_mean(roughness), 1e-3));
    return input_number(1.62142 + x * (0.819955 + x * (0.1734 + x * (0.0171201 + x * 6.40711e-4))));
}

static void set_roughness(const Statement *statement, Object *material, const char *u,
                          const char *v, double fallback) {
    pbrt_set_alphas(statement, material, pbrt_alphas_named(statement, u, v, fallback, v3_alpha));
}

static Input read_index(const Statement *statement) {
    return pbrt_index_input(statement, statement_either(statement, "eta", "index"), 1.5);
}

void pbrt_matte(const Statement *statement, Object *material) {
    input_set(material, "color", pbrt_color_input(statement, "Kd", 0.5));
    Input sigma = pbrt_float_input(statement, "sigma", 0);
    if (input_is(sigma, 0) || !object_set_type(material, "principled"))
        return;
    const double usual_degrees = 20;
    statement_warning(statement, "\"sigma\" is approximated by one roughness of a newer model");
    OrenNayar rough = oren_nayar_of(radians(sigma.texture ? usual_degrees : input_mean(sigma)));
    object_set_number(material, "specular", 0);
    object_set_number(material, "base_weight", rough.weight);
    object_set_number(material, "base_diffuse_roughness", rough.roughness);
}

void pbrt_mirror(const Statement *statement, Object *material) {
    // So large a k reflects everything, which leaves the tint as the reflectance at every angle.
    const double perfect_k = 1000;
    object_set_number(material, "k", perfect_k);
    input_set(material, "color", pbrt_color_input(statement, "Kr", 0.9));
}

void pbrt_metal(const Statement *statement, Object *material) {
    pbrt_set_complex_index(statement, material);
    pbrt_set_alphas(statement, material, pbrt_read_alphas(statement, "", 0.01, v3_alpha));
}

void pbrt_glass(const Statement *statement, Object *material) {
    input_set(material, "ior", read_index(statement));
    input_set(material, "color", pbrt_color_input(statement, "Kt", 1));
    if (!input_is(pbrt_color_input(statement, "Kr", 1), 1))
        statement_warning(statement,
                          "\"Kr\" is ignored: the reflectance of glass follows from its index");
    // The curve would give even a roughness of 0 some alpha.
    if (!input_is(pbrt_float_input(statement, "uroughness", 0), 0) ||
        !input_is(pbrt_float_input(statement, "vroughness", 0), 0))
        set_roughness(statement, material, "uroughness", "vroughness", 0);
    statement_ignore(statement, "remaproughness vroughness");
}

static void set_kd_and_ks(const Statement *statement, Object *material) {
    input_set(material, "color", pbrt_color_input(statement, "Kd", 0.25));
    input_set(material, "specular", pbrt_color_input(statement, "Ks", 0.25));
}

void pbrt_plastic(const Statement *statement, Object *material) {
    set_kd_and_ks(statement, material);
    set_roughness(statement, material, "roughness", "roughness", 0.1);
}

void pbrt_uber(const Statement *statement, Object *material) {
    set_kd_and_ks(statement, material);
    const char *u = statement_either(statement, "uroughness", "roughness");
    set_roughness(statement, material, u, statement_either(statement, "vroughness", u), 0.1);
    input_set(material, "ior", read_index(statement));
    input_set(material, "alpha", pbrt_color_input(statement, "opacity", 1));
    Input mirror = pbrt_color_input(statement, "Kr", 0),
          clear = pbrt_color_input(statement, "Kt", 0);
    if (!input_is(mirror, 0)) {
        input_set(material, "coat", mirror);
        input_set(material, "coat_ior", read_index(statement));
    }
    if (!input_is(clear, 0)) {
        input_set(material, "transmission", clear);
        input_set(material, "color",
                  input_mix(statement->pbrt->scene, pbrt_color_input(statement, "Kd", 0.25),
                            input_number(1), clear));
        object_set_number(material, "roughness", 0);
    }
}

// Ks is the reflectance head-on.
void pbrt_substrate(const Statement *statement, Object *material) {
    const double reflectance_at_default_ior = 0.04;
    input_set(material, "color", pbrt_color_input(statement, "Kd", 0.5));
    input_set(material, "specular_color",
              input_times(statement->pbrt->scene, pbrt_color_input(statement, "Ks", 0.5),
                          input_number(1 / reflectance_at_default_ior)));
    set_roughness(statement, material, "uroughness", "vroughness", 0.1);
}

void pbrt_translucent(const Statement *statement, Object *material) {
    Scene *scene = statement->pbrt->scene;
    Input diffuse = pbrt_color_input(statement, "Kd", 0.25);
    Input reflect = pbrt_color_input(statement, "reflect", 0.5);
    Input transmit = pbrt_color_input(statement, "transmit", 0.5);
    input_set(material, "specular",
              input_times(scene, pbrt_color_input(statement, "Ks", 0.25), reflect));
    set_roughness(statement, material, "roughness", "roughness", 0.1);
    reflect = input_times(scene, diffuse, reflect);
    pbrt_set_translucency(material, reflect, input_times(scene, diffuse, transmit));
}

static void set_disney_roughness(const Statement *statement, Object *material) {
    Input roughness = pbrt_float_input(statement, "roughness", 0.5);
    double stretch = clamp(input_mean(pbrt_float_input(statement, "anisotropic", 0)), 0, 1);
    double aspect = sqrt(1 - 0.9 * stretch), alpha = pow(input_mean(roughness), 2);
    if (roughness.texture || stretch == 0)
        input_set(material, "roughness", roughness);
    else
        pbrt_set_alphas(
            statement, material,
            (Alphas){input_number(fmin(alpha / aspect, 1)), input_number(alpha * aspect)});
}

// The constants are those of Burley, "Physically Based Shading at Disney" (2012).
void pbrt_disney(const Statement *statement, Object *material) {
    Scene *scene = statement->pbrt->scene;
    Input color = pbrt_color_input(statement, "color", 0.5), white = input_number(1);
    input_set(material, "color", color);
    input_set(material, "metallic", pbrt_float_input(statement, "metallic", 0));
    set_disney_roughness(statement, material);
    input_set(material, "ior", read_index(statement));
    input_set(material, "transmission", pbrt_float_input(statement, "spectrans", 0));
    Input sheen = input_mix(scene, white, color, pbrt_float_input(statement, "sheentint", 0.5));
    input_set(material, "sheen_color",
              input_times(scene, sheen, pbrt_float_input(statement, "sheen", 0)));
    input_set(material, "coat",
              input_times(scene, pbrt_float_input(statement, "clearcoat", 0), input_number(0.25)));
    input_set(material, "coat_roughness",
              input_mix(scene, input_number(sqrt(0.1)), input_number(sqrt(0.001)),
                        pbrt_float_input(statement, "clearcoatgloss", 1)));
    Input distance = pbrt_color_input(statement, "scatterdistance", 0);
    if (!statement_flag(statement, "thin", false) && !input_is(distance, 0)) {
        object_set_number(material, "subsurface", 1);
        input_set(material, "subsurface_radius", distance);
    }
    if (statement_flag(statement, "thin", false)) {
        object_set_number(material, "thin", true);
        input_set(
            material, "diffuse_transmission",
            input_times(scene, pbrt_float_input(statement, "difftrans", 1), input_number(0.5)));
        input_set(material, "diffuse_transmission_color", color);
    }
}
