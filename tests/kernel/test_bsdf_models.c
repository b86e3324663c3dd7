// The models against their closed forms, written out as in the textbooks, in double precision.
#include <complex.h>

#include "chi_square.h"
#include "compile/material/metals.h"
#include "image/color.h"
#include "materials.h"

static double fresnel(double cosine, double complex eta) {
    double complex cos_t = csqrt(1 - (1 - cosine * cosine) / (eta * eta));
    double complex s = (cosine - eta * cos_t) / (cosine + eta * cos_t);
    double complex p = (eta * cosine - cos_t) / (eta * cosine + cos_t);
    return (pow(cabs(s), 2) + pow(cabs(p), 2)) / 2;
}

TEST(fresnel_terms_match_complex_arithmetic) {
    Random random = {1};
    for (int i = 0; i < 5000; i++) {
        float cosine = random_or_end(&random, 1e-4f, 1), k = random_or_end(&random, 0.01f, 10);
        float eta = expf(random_between(&random, -3, 3));
        assert_near(fresnel_dielectric(splat(cosine), splat(eta)).reflectance[0],
                    fresnel(cosine, eta), 1e-3);
        assert_near(fresnel_conductor(splat(cosine), splat(eta), splat(k))[0],
                    fresnel(cosine, eta + k * I), 1e-3);
    }
}

static Vec3 direction_of(const float w[3]) {
    return vec3(w[0], w[1], w[2]);
}

static double lambda(Vec3 w, const double alpha[2]) {
    double tan2 = (1 - w.z * w.z) / (w.z * w.z), phi = atan2(w.y, w.x);
    return (sqrt(1 + tan2 * (pow(alpha[0] * cos(phi), 2) + pow(alpha[1] * sin(phi), 2))) - 1) / 2;
}

// D G, as in "Physically Based Rendering", fourth edition, section 9.6.
static double facets(Vec3 wo, Vec3 wi, Vec3 half, const double alpha[2]) {
    double tan2 = (1 - half.z * half.z) / (half.z * half.z), phi = atan2(half.y, half.x);
    double e = tan2 * (pow(cos(phi) / alpha[0], 2) + pow(sin(phi) / alpha[1], 2));
    return 1 / (M_PI * alpha[0] * alpha[1] * pow(half.z, 4) * pow(1 + e, 2)) /
           (1 + lambda(wo, alpha) + lambda(wi, alpha));
}

// The BSDF times |wi.z| of a rough boundary, by sections 9.6 and 9.7 of that book.
static double rough_boundary(Vec3 wo, Vec3 wi, const double alpha[2], double complex index) {
    double eta = wi.z > 0 ? 1 : creal(index);
    Vec3 half = vec3_normalize(vec3_add(wo, vec3_scale(wi, eta)));
    half = vec3_scale(half, copysign(1, half.z));
    double cos_o = vec3_dot(wo, half), cos_i = vec3_dot(wi, half);
    if (cos_o <= 0 || cos_i * wi.z <= 0)
        return 0;
    double reflectance = fresnel(cos_o, index), dg = facets(wo, wi, half, alpha);
    if (wi.z > 0)
        return reflectance * dg / (4 * wo.z);
    return (1 - reflectance) * dg * -cos_i * cos_o /
           (wo.z * pow(cos_i + cos_o / eta, 2) * eta * eta);
}

static void random_direction(Random *random, float w[3]) {
    float cosine = random_between(random, 0.02f, 0.999f);
    set_direction(w, cosine, random_between(random, 0, 2 * PI));
}

TEST(single_scattering_matches_the_textbook) {
    Random random = {2};
    for (int i = 0; i < 4000; i++) {
        bool is_metal = i % 2;
        Recipe recipe = white(is_metal ? MATERIAL_METAL : MATERIAL_GLASS);
        float roughness = random_between(&random, 0.1f, 1),
              anisotropy = random_or_end(&random, 0, 1);
        float eta = random_between(&random, 1.1f, 3), k = random_between(&random, 1, 5), wi[3];
        random_direction(&random, recipe.wo);
        random_direction(&random, wi);
        set(&recipe, is_metal ? METAL_ROUGHNESS : GLASS_ROUGHNESS, roughness);
        set(&recipe, is_metal ? METAL_ANISOTROPY : GLASS_ANISOTROPY, anisotropy);
        set(&recipe, is_metal ? METAL_MULTISCATTER : GLASS_MULTISCATTER, 0);
        set(&recipe, is_metal ? METAL_ETA : GLASS_IOR, eta);
        double complex index = eta + k * I;
        if (is_metal) {
            set(&recipe, METAL_K, k);
        } else {
            recipe.from_back = random_flag(&random);
            index = recipe.from_back ? 1 / eta : eta;
            wi[2] *= random_flag(&random) ? 1 : -1;
        }
        double minor = pow(roughness, 2),
               alpha[] = {minor + (1 - minor) * pow(anisotropy, 2), minor};
        double expected = rough_boundary(direction_of(recipe.wo), direction_of(wi), alpha, index);
        assert_near(value_toward(&recipe, wi, 0), expected, 2e-3 * expected + 1e-5);
    }
}

// Swapping viewer and light leaves f / eta_o^2 as it was (Veach 1997, section 6.2).
static void assert_reciprocal(Recipe recipe, bool crosses, double eta) {
    Random random = {3};
    for (int i = 0; i < 300; i++) {
        float wi[3];
        random_direction(&random, recipe.wo);
        random_direction(&random, wi);
        Recipe swapped = recipe;
        memcpy(swapped.wo, wi, sizeof wi);
        swapped.from_back = crosses;
        float side = crosses ? -1 : 1, back[] = {recipe.wo[0], recipe.wo[1], side * recipe.wo[2]};
        double forth = value_toward(&recipe, (float[]){wi[0], wi[1], side * wi[2]}, 0) / wi[2];
        assert_near(value_toward(&swapped, back, 0) / recipe.wo[2] / (eta * eta), forth,
                    1e-3 * forth + 1e-5);
    }
}

TEST(single_scattering_is_reciprocal) {
    Recipe metal = white(MATERIAL_METAL), glass = white(MATERIAL_GLASS);
    set(&metal, METAL_COLOR, 0.4f);
    set(&metal, METAL_ROUGHNESS, 0.5f);
    set(&metal, METAL_ANISOTROPY, 0.6f);
    set(&metal, METAL_ANISOTROPY_ROTATION, 25);
    set(&metal, METAL_MULTISCATTER, 0);
    assert_reciprocal(metal, false, 1);
    set(&glass, GLASS_ROUGHNESS, 0.7f);
    set(&glass, GLASS_ANISOTROPY, 0.5f);
    set(&glass, GLASS_MULTISCATTER, 0);
    assert_reciprocal(glass, false, 1);
    assert_reciprocal(glass, true, 1.5);
    set(&glass, GLASS_THIN, 1);
    assert_reciprocal(glass, true, 1);
}

static BsdfSample sample_with(const Recipe *recipe, float u_lobe) {
    Bsdf bsdf = prepare(recipe, 1);
    return bsdf_sample(recipe->type, &bsdf, splat(u_lobe), (V2){splat(0.3f), splat(0.8f)});
}

static float clear_transmittance(const Recipe *recipe) {
    Bsdf bsdf = prepare(recipe, 1);
    return bsdf_clear_transmittance(recipe->type, &bsdf).c[0][0];
}

TEST(smooth_glass_obeys_snell_and_fresnel) {
    Recipe recipe = white(MATERIAL_GLASS);
    recipe.outside_ior = 1.2f;
    double eta = 1.5 / 1.2, reflectance = fresnel(recipe.wo[2], eta);
    BsdfSample back = sample_with(&recipe, (float)reflectance - 1e-4f);
    BsdfSample on = sample_with(&recipe, (float)reflectance + 1e-4f);
    assert_true(back.is_delta[0] && on.is_delta[0] && on.wi.z[0] < 0);
    assert_near(back.wi.z[0], recipe.wo[2], 1e-6);
    assert_near(back.weight.c[0][0], 1, 1e-6);
    assert_near(on.wi.x[0] * eta, -recipe.wo[0], 1e-6);
    assert_near(on.weight.c[0][0], 1 / (eta * eta), 1e-6);
    assert_near(on.eta[0], eta, 1e-6);
    assert_near(clear_transmittance(&recipe), 1 - reflectance, 1e-6);

    recipe.from_back = true; // Past the critical angle.
    set_direction(recipe.wo, 0.5f, 0);
    assert_near(sample_with(&recipe, ALMOST_ONE).wi.z[0], 0.5, 1e-6);
}

TEST(a_thin_wall_passes_light_unbent_from_either_side) {
    Recipe recipe = white(MATERIAL_GLASS);
    set(&recipe, GLASS_THIN, 1);
    recipe.from_back = true;
    double once = fresnel(recipe.wo[2], 1.5);
    assert_near(clear_transmittance(&recipe), pow(1 - once, 2) / (1 - once * once), 1e-6);
    assert_near(dot(sample_with(&recipe, 0.9f).wi, v3_splat(recipe.wo))[0], -1, 1e-6);
    set(&recipe, GLASS_ROUGHNESS, 0.2f);
    assert_near(clear_transmittance(&recipe), 0, 0);
}

TEST(rough_glass_in_its_own_index_is_invisible) {
    Recipe recipe = white(MATERIAL_GLASS);
    set(&recipe, GLASS_ROUGHNESS, 0.8f);
    recipe.outside_ior = 1.5f;
    BsdfSample sample = sample_with(&recipe, 0);
    assert_true(sample.is_delta[0]);
    assert_near(dot(sample.wi, v3_splat(recipe.wo))[0], -1, 1e-6);
    assert_near(sample.weight.c[0][0], 1, 1e-6);
}

static void assert_alike(Recipe a, Recipe b) {
    Random random = {4};
    for (int i = 0; i < 200; i++) {
        float wi[3];
        random_direction(&random, wi);
        wi[2] *= i % 2 ? 1 : -1;
        double expected = value_toward(&b, wi, 0);
        assert_near(value_toward(&a, wi, 0), expected, 1e-3 * expected + 1e-7);
    }
}

TEST(principled_reduces_to_the_plain_materials) {
    Recipe principled = white(MATERIAL_PRINCIPLED), metal = white(MATERIAL_METAL);
    Recipe glass = white(MATERIAL_GLASS), diffuse = white(MATERIAL_DIFFUSE);
    Recipe *all_four[] = {&principled, &metal, &glass, &diffuse};
    for (size_t i = 0; i < COUNT_OF(all_four); i++)
        set(all_four[i], INPUT_COLOR, 0.6f);
    set(&principled, PRINCIPLED_SPECULAR, 0);
    assert_alike(principled, diffuse);

    set(&principled, PRINCIPLED_SPECULAR, 1);
    set(&principled, PRINCIPLED_TRANSMISSION, 1);
    set(&glass, GLASS_ROUGHNESS, 0.5f);
    assert_alike(principled, glass);

    // The map's tangent, at 45 degrees, is turned further by the rotation.
    set(&principled, PRINCIPLED_METALLIC, 1);
    set(&principled, PRINCIPLED_ANISOTROPY, 1);
    set(&principled, PRINCIPLED_ANISOTROPY_ROTATION, 20);
    set_color(&principled, PRINCIPLED_ANISOTROPY_MAP, 0.8f, 0.8f, 0.7f);
    set(&metal, METAL_ROUGHNESS, 0.5f);
    set(&metal, METAL_ANISOTROPY, 0.7f);
    set(&metal, METAL_ANISOTROPY_ROTATION, 65);
    assert_alike(principled, metal);
}

TEST(anisotropy_turns_from_u_toward_v) {
    Recipe recipe = white(MATERIAL_METAL);
    set(&recipe, METAL_ROUGHNESS, 0.2f);
    set(&recipe, METAL_ANISOTROPY, 0.8f);
    set(&recipe, METAL_ANISOTROPY_ROTATION, 45);
    set_direction(recipe.wo, 1, 0);
    assert_true(value_toward(&recipe, (float[]){0.5f, 0.5f, M_SQRT1_2}, 0) >
                100 * value_toward(&recipe, (float[]){0.5f, -0.5f, M_SQRT1_2}, 0));
}

TEST(specular_controls_set_the_head_on_reflectance) {
    Recipe recipe = white(MATERIAL_PRINCIPLED);
    set(&recipe, PRINCIPLED_COLOR, 0);
    set(&recipe, PRINCIPLED_ROUGHNESS, 0);
    set(&recipe, PRINCIPLED_SPECULAR, 0.5f);
    set_color(&recipe, PRINCIPLED_SPECULAR_COLOR, 0.25f, 2, 100);
    set_direction(recipe.wo, 1, 0);
    Albedo albedo = albedo_of(&recipe);
    assert_near(albedo.c[0], 0.5 * 0.04 * 0.25, 1e-6);
    assert_near(albedo.c[1], 0.5 * 0.04 * 2, 1e-6);
    assert_near(albedo.c[2], 0.5, 1e-5);
}

// A smooth coat on a Lambertian base has a closed form, with every bounce inside it summed.
TEST(a_darkening_coat_matches_the_sum_of_its_bounces) {
    const float iors[] = {1.33f, 1.5f, 2}, colors[] = {0.1f, 0.5f, 0.9f};
    for (int i = 0; i < 9; i++) {
        double eta = iors[i / 3], color = colors[i % 3], returned = 0;
        for (int step = 0; step < 4000; step++)
            returned += fresnel(sqrt((step + 0.5) / 4000), 1 / eta) / 4000;
        Recipe recipe = white(MATERIAL_PRINCIPLED);
        set(&recipe, PRINCIPLED_COLOR, (float)color);
        set(&recipe, PRINCIPLED_SPECULAR, 0);
        set(&recipe, PRINCIPLED_COAT, 1);
        set(&recipe, PRINCIPLED_COAT_IOR, (float)eta);
        set(&recipe, PRINCIPLED_COAT_DARKENING, 1);
        for (int tenths = 3; tenths <= 10; tenths++) {
            float wi[3];
            set_direction(wi, (float)tenths / 10, 2);
            double expected = (1 - fresnel(recipe.wo[2], eta)) * (1 - fresnel(wi[2], eta)) * color *
                              wi[2] / (M_PI * eta * eta * (1 - returned * color));
            assert_near(value_toward(&recipe, wi, 0) / expected, 1, 0.04);
        }
    }
}

// The albedo of a rough coat on a Lambertian base, by following light between the two.
static double walk_under_coat(Recipe coat, double color) {
    enum { WALKS = 20000 };
    Random random = {5};
    double sum = 0;
    for (int walk = 0; walk < WALKS; walk++) {
        Recipe at = coat;
        double carried = 1;
        while (carried > 1e-3) {
            Bsdf bsdf = prepare(&at, 1);
            vfloat u_side = uniform_lanes(&random), u_x = uniform_lanes(&random);
            BsdfSample sample =
                bsdf_sample(at.type, &bsdf, u_side, (V2){u_x, uniform_lanes(&random)});
            carried *= sample.weight.c[0][0] * square(sample.eta)[0];
            if ((sample.wi.z[0] < 0) == at.from_back) {
                sum += carried;
                break;
            }
            carried *= color;
            at.from_back = true;
            set_direction(at.wo, sqrtf(1 - random_float(&random)), 0);
        }
    }
    return sum / WALKS;
}

TEST(a_rough_darkening_coat_matches_a_random_walk) {
    for (int i = 0; i < 6; i++) {
        float roughness = 0.3f * (float)(1 + i % 3), color = i % 2 ? 0.3f : 0.85f;
        Recipe coat = white(MATERIAL_GLASS), layered = white(MATERIAL_PRINCIPLED);
        set(&coat, GLASS_ROUGHNESS, roughness);
        set(&coat, GLASS_MULTISCATTER, 0);
        set(&layered, PRINCIPLED_COLOR, color);
        set(&layered, PRINCIPLED_SPECULAR, 0);
        set(&layered, PRINCIPLED_COAT, 1);
        set(&layered, PRINCIPLED_COAT_ROUGHNESS, roughness);
        set(&layered, PRINCIPLED_COAT_DARKENING, 1);
        set(&layered, PRINCIPLED_MULTISCATTER, 0);
        assert_near(albedo_of(&layered).c[0] / walk_under_coat(coat, color), 1, 0.03);
    }
}

// Airy's formula for a soap film in air, head-on, summed over the visible wavelengths.
TEST(a_film_has_the_colours_of_airys_formula) {
    const double ior = 1.33, face = pow((ior - 1) / (ior + 1), 2);
    for (int thickness = 50; thickness <= 900; thickness += 50) {
        Vec3 xyz = {0};
        double white_y = 0;
        for (int wavelength = 380; wavelength <= 780; wavelength += 2) {
            double finesse = 4 * face * pow(sin(2 * M_PI * ior * thickness / wavelength), 2);
            Vec3 seen = color_matching(wavelength);
            xyz = vec3_add(xyz, vec3_scale(seen, finesse / (pow(1 - face, 2) + finesse) -
                                                     2 * face / (1 + face)));
            white_y += seen.y;
        }
        Vec3 fringe = color_from_xyz(vec3_scale(xyz, 1 / white_y));
        Spectrum found = film_reflectance(
            &(Film){splat(1), splat((float)ior), splat((float)thickness)}, BLACK, splat(1));
        FOR_CHANNELS (i)
            assert_near(found.c[i][0], fmax(2 * face / (1 + face) + fringe.axis[i], 0), 0.01);
    }
}

TEST(sheen_is_brightest_at_the_rim_and_has_its_own_colour) {
    Recipe recipe = white(MATERIAL_PRINCIPLED);
    set(&recipe, PRINCIPLED_COLOR, 0);
    set(&recipe, PRINCIPLED_SPECULAR, 0);
    set_color(&recipe, PRINCIPLED_SHEEN_COLOR, 1, 0.5f, 0);
    set_direction(recipe.wo, 1, 0);
    Albedo head_on = albedo_of(&recipe);
    set_direction(recipe.wo, 0.1f, 0);
    Albedo rim = albedo_of(&recipe);
    assert_true(head_on.c[0] > 0 && rim.c[0] > 5 * head_on.c[0]);
    assert_near(rim.c[1], rim.c[0] / 2, 1e-5);
    assert_near(rim.c[2], 0, 0);
}

// Against the colours that shading manuals list, most of which come from other measurements.
TEST(metal_presets_have_the_known_colours) {
    const struct {
        const char *name;
        double color[3];
    } known[] = {{"aluminium", {0.913, 0.922, 0.924}}, {"brass", {0.910, 0.778, 0.423}},
                 {"chromium", {0.549, 0.556, 0.554}},  {"copper", {0.955, 0.638, 0.538}},
                 {"gold", {1, 0.782, 0.344}},          {"iron", {0.562, 0.565, 0.578}},
                 {"silver", {0.972, 0.960, 0.915}},    {"titanium", {0.542, 0.497, 0.449}}};
    const Param *preset = &material_table.types[MATERIAL_METAL].own.items[METAL_PRESET];
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const MeasuredMetal *metal = metal_preset(param_find_word(preset, known[i].name));
        FOR_CHANNELS (c)
            assert_near(fresnel(1, metal->eta.axis[c] + metal->k.axis[c] * I), known[i].color[c],
                        0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresnel_terms_match_complex_arithmetic),
        cmocka_unit_test(single_scattering_matches_the_textbook),
        cmocka_unit_test(single_scattering_is_reciprocal),
        cmocka_unit_test(smooth_glass_obeys_snell_and_fresnel),
        cmocka_unit_test(a_thin_wall_passes_light_unbent_from_either_side),
        cmocka_unit_test(rough_glass_in_its_own_index_is_invisible),
        cmocka_unit_test(principled_reduces_to_the_plain_materials),
        cmocka_unit_test(anisotropy_turns_from_u_toward_v),
        cmocka_unit_test(specular_controls_set_the_head_on_reflectance),
        cmocka_unit_test(a_darkening_coat_matches_the_sum_of_its_bounces),
        cmocka_unit_test(a_rough_darkening_coat_matches_a_random_walk),
        cmocka_unit_test(a_film_has_the_colours_of_airys_formula),
        cmocka_unit_test(sheen_is_brightest_at_the_rim_and_has_its_own_colour),
        cmocka_unit_test(metal_presets_have_the_known_colours),
    };
    return cmocka_run_group_tests(tests, fill_tables, NULL);
}
