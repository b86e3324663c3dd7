// pbrt-v4's materials, but for the coated ones and "subsurface".
#include "formats/pbrt/surfaces.h"

#include "formats/melanin.h"

Input pbrt_v4_alpha(Scene *scene, Input roughness) {
    return input_power(scene, roughness, 0.5);
}

Alphas pbrt_read_alphas(const Statement *statement, const char *prefix, double fallback,
                        RoughnessToAlpha *remap) {
    char both[32], u[32], v[32];
    snprintf(both, sizeof both, "%sroughness", prefix);
    snprintf(u, sizeof u, "%suroughness", prefix);
    snprintf(v, sizeof v, "%svroughness", prefix);
    statement_ignore(statement, both);
    return pbrt_alphas_named(statement, statement_either(statement, u, both),
                             statement_either(statement, v, both), fallback, remap);
}

Alphas pbrt_alphas_named(const Statement *statement, const char *u, const char *v, double fallback,
                         RoughnessToAlpha *remap) {
    Alphas alphas = {pbrt_float_input(statement, u, fallback),
                     pbrt_float_input(statement, v, fallback)};
    if (!statement_flag(statement, "remaproughness", true))
        return alphas;
    Scene *scene = statement->pbrt->scene;
    bool share_a_texture = alphas.u.texture && alphas.u.texture == alphas.v.texture;
    alphas.u = remap(scene, alphas.u);
    alphas.v = share_a_texture ? alphas.u : remap(scene, alphas.v);
    return alphas;
}

void pbrt_set_alphas(const Statement *statement, Object *material, Alphas alphas) {
    Scene *scene = statement->pbrt->scene;
    if (alphas.u.texture || alphas.v.texture) {
        if (alphas.u.texture != alphas.v.texture) {
            statement_warning(statement, "textured roughness is the same in u and v: their mean");
            alphas.u = input_mix(scene, alphas.u, alphas.v, input_number(0.5));
        }
        input_set(material, "roughness", input_power(scene, alphas.u, 0.5));
        return;
    }
    double u = input_mean(alphas.u), v = input_mean(alphas.v);
    if (fmax(u, v) > 1)
        statement_warning(statement, "roughness is limited to an alpha of 1");
    double low = clamp(fmin(u, v), 0, 1), high = clamp(fmax(u, v), 0, 1);
    object_set_number(material, "roughness", sqrt(low));
    if (high > low) {
        object_set_number(material, "anisotropy", sqrt((high - low) / (1 - low)));
        object_set_number(material, "anisotropy_rotation", u > v ? 0 : 90);
    }
}

Input pbrt_index_input(const Statement *statement, const char *name, double fallback) {
    const Parameter *parameter = statement_find(statement, name);
    if (!parameter || parameter->declared == DECLARED_TEXTURE)
        return pbrt_float_input(statement, name, fallback);
    return pbrt_index(statement, parameter);
}

void pbrt_set_complex_index(const Statement *statement, Object *metal) {
    bool eta_varies = pbrt_is_textured(statement, "eta"),
         k_varies = pbrt_is_textured(statement, "k");
    ComplexIndex index =
        pbrt_complex_index(statement, eta_varies ? NULL : statement_find(statement, "eta"),
                           k_varies ? NULL : statement_find(statement, "k"));
    input_set(metal, "eta", eta_varies ? pbrt_color_input(statement, "eta", 1) : index.eta);
    input_set(metal, "k", k_varies ? pbrt_color_input(statement, "k", 1) : index.k);
}

void pbrt_set_translucency(Object *material, Input reflectance, Input transmittance) {
    if (!material)
        return;
    // The share that goes through is chosen so that both colours stay below 1, where it can be.
    double r = input_peak(reflectance), t = input_peak(transmittance);
    double share = reflectance.texture || transmittance.texture || r + t == 0 ? 0.5 : t / (r + t);
    if (input_is(reflectance, 0) != input_is(transmittance, 0))
        share = input_is(reflectance, 0);
    Scene *scene = material->scene;
    object_set_number(material, "diffuse_transmission", share);
    if (share < 1)
        input_set(material, "color",
                  input_times(scene, reflectance, input_number(1 / (1 - share))));
    if (share > 0)
        input_set(material, "diffuse_transmission_color",
                  input_times(scene, transmittance, input_number(1 / share)));
}

void pbrt_diffuse(const Statement *statement, Object *material) {
    input_set(material, "color", pbrt_color_input(statement, "reflectance", 0.5));
}

void pbrt_conductor(const Statement *statement, Object *material) {
    pbrt_set_alphas(statement, material, pbrt_read_alphas(statement, "", 0, pbrt_v4_alpha));
    if (!statement_find(statement, "reflectance")) {
        pbrt_set_complex_index(statement, material);
        return;
    }
    Input reflectance = pbrt_color_input(statement, "reflectance", 1);
    if (reflectance.texture || vec3_largest(reflectance.value) == 0)
        input_set(material, "color", reflectance);
    else // pbrt takes eta as 1, which is also the metal's default.
        input_set(material, "k", pbrt_index_for_color(statement->pbrt, reflectance).k);
}

void pbrt_dielectric(const Statement *statement, Object *material) {
    input_set(material, "ior", pbrt_index_input(statement, "eta", 1.5));
    pbrt_set_alphas(statement, material, pbrt_read_alphas(statement, "", 0, pbrt_v4_alpha));
}

void pbrt_thin_dielectric(const Statement *statement, Object *material) {
    input_set(material, "ior", pbrt_index_input(statement, "eta", 1.5));
    object_set_number(material, "thin", true);
}

void pbrt_diffuse_transmission(const Statement *statement, Object *material) {
    Scene *scene = statement->pbrt->scene;
    Input scale = input_number(statement_number(statement, "scale", 1));
    Input reflectance = pbrt_color_input(statement, "reflectance", 0.25);
    Input transmittance = pbrt_color_input(statement, "transmittance", 0.25);
    object_set_number(material, "specular", 0);
    pbrt_set_translucency(material, input_times(scene, reflectance, scale),
                          input_times(scene, transmittance, scale));
}

static Input pigment(const Statement *statement, const char *name, double fallback,
                     Vec3 absorption) {
    return input_times(statement->pbrt->scene, pbrt_float_input(statement, name, fallback),
                       input_color(absorption));
}

// Of the three ways to give its colour, the first that is there counts.
void pbrt_hair(const Statement *statement, Object *material) {
    const char *color = statement_either(statement, "reflectance", "color");
    if (statement_find(statement, "sigma_a")) {
        input_set(material, "absorption", pbrt_color_input(statement, "sigma_a", 0));
    } else if (statement_find(statement, color)) {
        input_set(material, "color", pbrt_color_input(statement, color, 1));
    } else {
        double usual = statement_find(statement, "pheomelanin") ? 0 : USUAL_EUMELANIN;
        input_set(material, "absorption",
                  input_plus(statement->pbrt->scene,
                             pigment(statement, "eumelanin", usual, EUMELANIN),
                             pigment(statement, "pheomelanin", 0, PHEOMELANIN)));
    }
    input_set(material, "ior", pbrt_index_input(statement, "eta", 1.55));
    input_set(material, "roughness", pbrt_float_input(statement, "beta_m", 0.3));
    input_set(material, "azimuthal_roughness", pbrt_float_input(statement, "beta_n", 0.3));
    input_set(material, "tilt", pbrt_float_input(statement, "alpha", 2));
}

void pbrt_measured(__attribute__((unused)) const Statement *statement, Object *material) {
    object_set_number(material, "color", 0.5);
}
