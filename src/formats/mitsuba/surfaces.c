#include "formats/mitsuba/surfaces.h"

#include "formats/melanin.h"
#include "formats/mitsuba/indices.h"
#include "formats/mitsuba/inputs.h"
#include "formats/oren_nayar.h"
#include "image/color.h"

// Microfacets.

static void set_alphas(Object *material, double u, double v) {
    double low = clamp(fmin(u, v), 0, 1), high = clamp(fmax(u, v), 0, 1);
    object_set_number(material, "roughness", sqrt(low));
    if (high > low) {
        object_set_number(material, "anisotropy", sqrt((high - low) / (1 - low)));
        object_set_number(material, "anisotropy_rotation", u > v ? 0 : 90);
    }
}

static bool is_rough(const Element *bsdf) {
    return strncasecmp(bsdf->type, "rough", strlen("rough")) == 0 || plugin_is(bsdf, "pplastic");
}

static bool is_ggx(const Element *bsdf) {
    static const char *const distributions[] = {"beckmann", "ggx", "phong", "as"};
    return plugin_word(bsdf, "distribution", distributions) == 1;
}

// Of GGX. The others are taken for Beckmann's, and keep the median of their slopes.
static Input read_alpha(const Element *bsdf, const char *name) {
    Input alpha = mitsuba_input(bsdf, plugin_either(bsdf, name, "alpha"), 0.1);
    plugin_ignore(bsdf, "sample_visible");
    if (is_ggx(bsdf))
        return alpha;
    element_warning(bsdf, "distributions other than 'ggx' are replaced by it, so highlights have "
                          "longer tails");
    return mitsuba_times(bsdf->mitsuba->scene, alpha, mitsuba_grey(sqrt(M_LN2)));
}

// One roughness for both directions, which keeps the area of the highlight.
static Input round_roughness(const Element *bsdf) {
    Scene *scene = bsdf->mitsuba->scene;
    if (!plugin_find(bsdf, "alpha_u") && !plugin_find(bsdf, "alpha_v"))
        return mitsuba_power(scene, read_alpha(bsdf, "alpha"), 0.5);
    element_warning(bsdf, "a coat or a textured roughness is the same in u and v, between the two");
    Input u = read_alpha(bsdf, "alpha_u"), v = read_alpha(bsdf, "alpha_v");
    return mitsuba_power(scene, mitsuba_times(scene, u, v), 0.25);
}

static void set_roughness(const Element *bsdf, Object *material) {
    if (!is_rough(bsdf)) {
        object_set_number(material, "roughness", 0);
        return;
    }
    Input u = read_alpha(bsdf, "alpha_u"), v = read_alpha(bsdf, "alpha_v");
    if (u.texture || v.texture)
        mitsuba_set(material, "roughness", round_roughness(bsdf));
    else
        set_alphas(material, mitsuba_mean(u), mitsuba_mean(v));
    // Beckmann's facets hide little light from each other, where GGX's steep ones hide much.
    if (!is_ggx(bsdf) && plugin_is(bsdf, "roughconductor roughdielectric"))
        object_set_number(material, "multiscatter", true);
}

static Input relative_index(const Element *bsdf, const char *inside) {
    return mitsuba_grey(mitsuba_index(bsdf, "int_ior", inside) /
                        mitsuba_index(bsdf, "ext_ior", "air"));
}

// The BSDFs.

void mitsuba_diffuse(const Element *bsdf, Object *material) {
    const char *name = plugin_either(bsdf, "diffuse_reflectance", "reflectance");
    mitsuba_set(material, "color", mitsuba_input(bsdf, name, 0.5));
}

void mitsuba_rough_diffuse(const Element *bsdf, Object *material) {
    OrenNayar rough = oren_nayar_of(mitsuba_mean(mitsuba_input(bsdf, "alpha", 0.2)) / M_SQRT2);
    mitsuba_diffuse(bsdf, material);
    object_set_number(material, "specular", 0);
    object_set_number(material, "base_weight", rough.weight);
    object_set_number(material, "base_diffuse_roughness", rough.roughness);
}

// With no name or index it is a perfect mirror, whose index is i.
void mitsuba_conductor(const Element *bsdf, Object *material) {
    Scene *scene = bsdf->mitsuba->scene;
    const char *name = plugin_text(bsdf, "material", bsdf->is_legacy ? "Cu" : "none");
    const NamedConductor *named =
        strcasecmp(name, "none") ? mitsuba_named_conductor(bsdf, name) : NULL;
    Input eta = mitsuba_input(bsdf, "eta", 0), k = mitsuba_input(bsdf, "k", 1);
    if (named && !plugin_find(bsdf, "eta"))
        eta.value = vec3_load(named->eta);
    if (named && !plugin_find(bsdf, "k"))
        k.value = vec3_load(named->k);
    Input inverse = mitsuba_grey(1 / mitsuba_index(bsdf, "ext_eta", "vacuum"));
    const double least_k = 1e-4; // A metal whose k is 0 would ignore its eta.
    for (int c = 0; c < 3; c++)
        k.value.axis[c] = fmax(k.value.axis[c], least_k);
    mitsuba_set(material, "eta", mitsuba_times(scene, eta, inverse));
    mitsuba_set(material, "k", mitsuba_times(scene, k, inverse));
    mitsuba_set(material, "color", mitsuba_input(bsdf, "specular_reflectance", 1));
    set_roughness(bsdf, material);
}

// With `multiscatter` glass loses nothing, and Mitsuba's loses a little even to Beckmann's facets.
// This is what a crossing leaves: a fit to Mitsuba 3.9's balls, for alphas up to 0.5.
static double left_by_facets(const Element *bsdf) {
    if (!is_rough(bsdf) || is_ggx(bsdf))
        return 1;
    Input u = read_alpha(bsdf, "alpha_u"), v = read_alpha(bsdf, "alpha_v");
    return u.texture || v.texture ? 1 : 1 / (1 + 0.72 * fabs(mitsuba_mean(u) * mitsuba_mean(v)));
}

void mitsuba_dielectric(const Element *bsdf, Object *material) {
    mitsuba_set(material, "ior", relative_index(bsdf, "bk7"));
    mitsuba_set(material, "color",
                mitsuba_times(bsdf->mitsuba->scene,
                              mitsuba_input(bsdf, "specular_transmittance", 1),
                              mitsuba_grey(left_by_facets(bsdf))));
    if (!mitsuba_input_is(mitsuba_input(bsdf, "specular_reflectance", 1), 1))
        element_warning(bsdf, "a dielectric's 'specular_reflectance' is taken as 1");
    if (plugin_is(bsdf, "thindielectric"))
        object_set_number(material, "thin", true);
    set_roughness(bsdf, material);
}

static void set_coat(const Element *bsdf, Object *material, const char *inside) {
    object_set_number(material, "coat", 1);
    object_set_number(material, "coat_darkening", 1);
    mitsuba_set(material, "coat_ior", relative_index(bsdf, inside));
    if (is_rough(bsdf))
        mitsuba_set(material, "coat_roughness", round_roughness(bsdf));
}

// Light under a rough surface is lost among its facets. This is what is left of the base's colour:
// a fit to Mitsuba 3.9's, for indices from 1.3 to 1.9 and alphas up to 0.8.
static double base_under_roughness(const Element *bsdf, double index) {
    if (!plugin_is(bsdf, "roughplastic"))
        return 1;
    double alpha = fmax(mitsuba_mean(mitsuba_input(bsdf, "alpha", 0.1)), 0);
    return 1 / (1 + index * index * (is_ggx(bsdf) ? 1.1 * pow(alpha, 1.45) : 0.6 * alpha * alpha));
}

// A `nonlinear` one lets the light that bounces under its surface deepen its colour, as a coat
// does.
void mitsuba_plastic(const Element *bsdf, Object *material) {
    Input color = mitsuba_input(bsdf, "diffuse_reflectance", 0.5);
    Input gloss = mitsuba_input(bsdf, "specular_reflectance", 1);
    if (plugin_flag(bsdf, "nonlinear", false)) {
        if (!mitsuba_input_is(gloss, 1))
            element_warning(bsdf, "a nonlinear plastic's 'specular_reflectance' is grey, and "
                                  "passes the light that it does not reflect to the base");
        set_coat(bsdf, material, "polypropylene");
        mitsuba_set(material, "coat", gloss);
        object_set_number(material, "specular", 0);
    } else {
        Input index = relative_index(bsdf, "polypropylene");
        color = mitsuba_times(bsdf->mitsuba->scene, color,
                              mitsuba_grey(base_under_roughness(bsdf, index.value.x)));
        mitsuba_set(material, "ior", index);
        if (!mitsuba_input_is(gloss, 1)) { // OpenPBR's tint leaves the base's light alone too.
            object_set_number(material, "openpbr", true);
            mitsuba_set(material, "specular_color", gloss);
        }
        set_roughness(bsdf, material);
    }
    mitsuba_set(material, "color", color);
}

void mitsuba_coat(const Element *bsdf, Object *material) {
    set_coat(bsdf, material, "bk7");
    Input absorption = mitsuba_input(bsdf, "sigma_a", 0), left = {0};
    double there_and_back = 2 * plugin_number(bsdf, "thickness", 1);
    for (int c = 0; c < 3; c++)
        left.value.axis[c] = exp(-fmax(there_and_back * absorption.value.axis[c], 0));
    if (!mitsuba_input_is(left, 1))
        mitsuba_set(material, "coat_color", left);
}

// The hue of a colour at a luminance of 1, mixed into white.
static Input tint(const Element *bsdf, Input color, const char *name) {
    Scene *scene = bsdf->mitsuba->scene;
    Input amount = mitsuba_input(bsdf, name, 0);
    double luminance = color_luminance(color.value);
    Input hue = color.texture || luminance <= 0 ? mitsuba_grey(1)
                                                : (Input){vec3_scale(color.value, 1 / luminance)};
    return mitsuba_mix(scene, mitsuba_grey(1), hue, amount);
}

static void set_principled_roughness(const Element *bsdf, Object *material) {
    Input roughness = mitsuba_input(bsdf, "roughness", 0.5);
    double stretch = clamp(mitsuba_mean(mitsuba_input(bsdf, "anisotropic", 0)), 0, 1);
    double aspect = sqrt(1 - 0.9 * stretch), alpha = pow(mitsuba_mean(roughness), 2);
    if (roughness.texture)
        mitsuba_set(material, "roughness", roughness);
    else
        set_alphas(material, alpha / aspect, alpha * aspect);
}

// Burley, "Physically-Based Shading at Disney" (2012), and "Extending the Disney BRDF to a BSDF
// with Integrated Subsurface Scattering" (2015).
void mitsuba_principled(const Element *bsdf, Object *material) {
    Scene *scene = bsdf->mitsuba->scene;
    Input color = mitsuba_input(bsdf, "base_color", 0.5);
    Input metallic = mitsuba_input(bsdf, "metallic", 0);
    Input transmission = mitsuba_input(bsdf, "spec_trans", 0);
    // A solid has its colour after two crossings.
    bool is_thin = plugin_is(bsdf, "principledthin");
    double glassy = is_thin ? 0 : mitsuba_mean(transmission) * (1 - mitsuba_mean(metallic));
    mitsuba_set(material, "color",
                glassy > 0 ? mitsuba_power(scene, color, 1 - fmin(glassy, 1) / 2) : color);
    mitsuba_set(material, "metallic", metallic);
    mitsuba_set(material, "transmission", transmission);
    mitsuba_set(material, "specular_color", tint(bsdf, color, "spec_tint"));
    set_principled_roughness(bsdf, material);

    double head_on = 0.08 * clamp(mitsuba_mean(mitsuba_input(bsdf, "specular", 0.5)), 0, 1);
    mitsuba_set(material, "ior", mitsuba_input(bsdf, "eta", 2 / (1 - sqrt(head_on)) - 1));

    const double sheen_share = 0.15; // Disney's sheen reflects about this much of what ours does.
    Input sheen = mitsuba_times(scene, mitsuba_input(bsdf, "sheen", 0), mitsuba_grey(sheen_share));
    if (!mitsuba_input_is(sheen, 0))
        mitsuba_set(material, "sheen_color",
                    mitsuba_times(scene, sheen, tint(bsdf, color, "sheen_tint")));

    Input coat = mitsuba_times(scene, mitsuba_input(bsdf, "clearcoat", 0), mitsuba_grey(0.25));
    Input coat_alpha = mitsuba_mix(scene, mitsuba_grey(0.1), mitsuba_grey(0.001),
                                   mitsuba_input(bsdf, "clearcoat_gloss", 0));
    if (!mitsuba_input_is(coat, 0)) {
        mitsuba_set(material, "coat", coat);
        mitsuba_set(material, "coat_roughness", mitsuba_power(scene, coat_alpha, 0.5));
    }
    if (is_thin) {
        object_set_number(material, "thin", true);
        mitsuba_set(material, "diffuse_transmission",
                    mitsuba_times(scene, mitsuba_input(bsdf, "diff_trans", 0), mitsuba_grey(0.5)));
        mitsuba_set(material, "diffuse_transmission_color", color);
    }
}

void mitsuba_hair(const Element *bsdf, Object *material) {
    Input absorption;
    if (plugin_find(bsdf, "sigma_a"))
        absorption = mitsuba_times(bsdf->mitsuba->scene, mitsuba_input(bsdf, "sigma_a", 0),
                                   mitsuba_grey(plugin_number(bsdf, "scale", 1)));
    else
        absorption = (Input){
            vec3_add(vec3_scale(EUMELANIN, plugin_number(bsdf, "eumelanin", USUAL_EUMELANIN)),
                     vec3_scale(PHEOMELANIN, plugin_number(bsdf, "pheomelanin", 0.2)))};
    mitsuba_set(material, "absorption", absorption);
    mitsuba_set(material, "ior", relative_index(bsdf, "amber"));
    mitsuba_set(material, "roughness", mitsuba_input(bsdf, "longitudinal_roughness", 0.3));
    mitsuba_set(material, "azimuthal_roughness", mitsuba_input(bsdf, "azimuthal_roughness", 0.3));
    mitsuba_set(material, "tilt", mitsuba_input(bsdf, "scale_tilt", 2));
}

// A sheet of the index around it, which can still glow.
void mitsuba_null(__attribute__((unused)) const Element *bsdf, Object *material) {
    object_set_number(material, "ior", 1);
    object_set_number(material, "thin", true);
}

void mitsuba_diffuse_transmitter(const Element *bsdf, Object *material) {
    const char *name = plugin_either(bsdf, "diffuse_transmittance", "transmittance");
    object_set_number(material, "specular", 0);
    object_set_number(material, "diffuse_transmission", 1);
    mitsuba_set(material, "diffuse_transmission_color", mitsuba_input(bsdf, name, 0.5));
}

// Phong's and Ward's models add a matte lobe to a glossy one that has no Fresnel term. Each lobe of
// the mix is brightened to make up for its share.
void mitsuba_glossy(const Element *bsdf, Object *mix) {
    Scene *scene = bsdf->mitsuba->scene;
    Input matte = mitsuba_input(bsdf, "diffuse_reflectance", 0.5);
    Input gloss = mitsuba_input(bsdf, "specular_reflectance", 0.2);
    const double least = 1e-3;
    double glossy = fmax(vec3_largest(gloss.value), least);
    double share = glossy / (glossy + (matte.texture ? fmax(1 - glossy, least)
                                                     : fmax(vec3_largest(matte.value), least)));
    Object *a = plugin_create(bsdf, KIND_MATERIAL, "diffuse");
    Object *b = plugin_create(bsdf, KIND_MATERIAL, "metal");
    mitsuba_set(a, "color", mitsuba_times(scene, matte, mitsuba_grey(1 / (1 - share))));
    mitsuba_set(b, "color", mitsuba_times(scene, gloss, mitsuba_grey(1 / share)));
    // Walter et al., "Microfacet Models for Refraction through Rough Surfaces" (2007), for an
    // exponent that is about the reflected ray, and so is a quarter of the one about the normal.
    double alpha = sqrt(2 / (4 * fmax(mitsuba_mean(mitsuba_input(bsdf, "exponent", 30)), 0) + 2));
    if (plugin_is(bsdf, "ward"))
        set_alphas(b, mitsuba_mean(read_alpha(bsdf, "alpha_u")),
                   mitsuba_mean(read_alpha(bsdf, "alpha_v")));
    else
        set_alphas(b, alpha, alpha);
    object_set_object(mix, "a", a);
    object_set_object(mix, "b", b);
    object_set_number(mix, "amount", share);
}
