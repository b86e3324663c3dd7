// OpenPBR's layers, beside the formulas of its specification.
#include "chi_square.h"
#include "materials.h"

#define VARY(input, low, high) set(&recipe, input, random_or_end(random, low, high))

static Recipe plain(void) {
    Recipe recipe = white(MATERIAL_PRINCIPLED);
    const int ones[] = {PRINCIPLED_OPENPBR, PRINCIPLED_SUBSURFACE_COLOR, PRINCIPLED_SHEEN_COLOR};
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        set(&recipe, ones[i], 1);
    return recipe;
}

// It absorbs nothing.
static Recipe any_white(Random *random, float smoothest) {
    Recipe recipe = plain();
    const int shares[] = {
        PRINCIPLED_DIFFUSE_ROUGHNESS, PRINCIPLED_METALLIC,    PRINCIPLED_COAT,
        PRINCIPLED_COAT_DARKENING,    PRINCIPLED_FUZZ_WEIGHT, PRINCIPLED_SUBSURFACE,
        PRINCIPLED_TRANSMISSION};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        VARY(shares[i], 0, 1);
    VARY(PRINCIPLED_ROUGHNESS, smoothest, 1);
    VARY(PRINCIPLED_COAT_ROUGHNESS, smoothest, 1);
    VARY(PRINCIPLED_SHEEN_ROUGHNESS, smoothest, 1);
    VARY(PRINCIPLED_SPECULAR_ANISOTROPY, 0, 1 - smoothest);
    VARY(PRINCIPLED_COAT_ANISOTROPY, 0, 1 - smoothest);
    VARY(PRINCIPLED_ANISOTROPY_ROTATION, 0, 180);
    VARY(PRINCIPLED_COAT_IOR, 1, 2);
    if (recipe.inputs[PRINCIPLED_METALLIC][0] == 0)
        VARY(PRINCIPLED_SPECULAR_WEIGHT, 0, 3);
    set(&recipe, PRINCIPLED_THIN, 1);
    set_direction(recipe.wo, random_between(random, 0.05f, 1), random_between(random, 0, 2 * PI));
    return recipe;
}

TEST(white_layers_keep_all_light) {
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        Recipe recipe = any_white(&random, 0);
        assert_for(&recipe, fabs(albedo_of(&recipe).c[0] - 1) < 0.02);
    }
}

static vmask sample_layers(const void *material, vfloat u_choice, V2 u, V3 *direction) {
    BsdfSample sample = principled_sample(material, u_choice, u);
    *direction = sample.wi;
    return (sample.pdf > 0) & ~sample.is_delta;
}

static vfloat layers_density(const void *material, V3 direction) {
    return principled_evaluate(material, direction).pdf;
}

static void assert_follows_its_density(const Recipe *recipe) {
    Bsdf bsdf = prepare(recipe, 1);
    DirectionSampler sampler = {&bsdf.principled, sample_layers, layers_density};
    assert_for(recipe, chi_square_p_value(&sampler, 3) > SIGNIFICANCE);
}

TEST(layers_follow_their_density) {
    Random random = {2};
    for (int i = 0; i < 6; i++) {
        Recipe recipe = any_white(&random, 0.5f);
        assert_follows_its_density(&recipe);
    }
}

TEST(fuzz_follows_its_density) {
    Recipe recipe = plain();
    set(&recipe, PRINCIPLED_COLOR, 0);
    set(&recipe, PRINCIPLED_SPECULAR_WEIGHT, 0);
    set(&recipe, PRINCIPLED_FUZZ_WEIGHT, 1);
    assert_follows_its_density(&recipe);
    set_direction(recipe.wo, 0.2f, 2);
    set(&recipe, PRINCIPLED_SHEEN_ROUGHNESS, 0.8f);
    assert_follows_its_density(&recipe);
}

TEST(a_metals_edge_has_its_tint_at_82_degrees_and_none_head_on) {
    Recipe recipe = plain();
    set(&recipe, PRINCIPLED_METALLIC, 1);
    set(&recipe, PRINCIPLED_ROUGHNESS, 0);
    set(&recipe, PRINCIPLED_COLOR, 0.6f);
    set(&recipe, PRINCIPLED_SPECULAR_COLOR, 0.7f);
    set(&recipe, PRINCIPLED_SPECULAR_WEIGHT, 0.9f);
    set_direction(recipe.wo, 1.f / 7, 0);
    assert_near(albedo_of(&recipe).c[0], 0.9 * 0.7 * (0.6 + 0.4 * pow(6. / 7, 5)), 1e-4);
    set_direction(recipe.wo, 1, 0);
    assert_near(albedo_of(&recipe).c[0], 0.9 * 0.6, 1e-4);
}

// At the mirror's direction, head-on, GGX's value is 1 / (4 pi) over the product of its alphas.
TEST(anisotropy_gives_the_alphas_of_the_specification) {
    const double roughness = 0.4, anisotropy = 0.6, up = 0.05;
    double along = roughness * roughness * sqrt(2 / (1 + pow(1 - anisotropy, 2)));
    double across = (1 - anisotropy) * along;
    Recipe recipe = plain();
    set(&recipe, PRINCIPLED_METALLIC, 1);
    set(&recipe, PRINCIPLED_MULTISCATTER, 0);
    set(&recipe, PRINCIPLED_ROUGHNESS, (float)roughness);
    set(&recipe, PRINCIPLED_SPECULAR_ANISOTROPY, (float)anisotropy);
    set_direction(recipe.wo, 1, 0);
    float peak = value_toward(&recipe, recipe.wo, 0), wi[3];
    assert_near(peak * 4 * M_PI * along * across, 1, 1e-3);
    set_direction(wi, (float)cos(2 * up), 0); // Its facet leans by `up` along the tangent.
    assert_near(value_toward(&recipe, wi, 0) / peak,
                pow(pow(cos(up), 2) + pow(sin(up) / along, 2), -2), 1e-3);
}

TEST(a_rough_matte_base_is_reciprocal_and_brightest_toward_the_light) {
    Recipe recipe = plain();
    set(&recipe, PRINCIPLED_COLOR, 0.7f);
    set(&recipe, PRINCIPLED_SPECULAR_WEIGHT, 0);
    set(&recipe, PRINCIPLED_DIFFUSE_ROUGHNESS, 1);
    Recipe other = recipe;
    set_direction(other.wo, 0.2f, 1.5f);
    assert_near(value_toward(&recipe, other.wo, 0) / other.wo[2],
                value_toward(&other, recipe.wo, 0) / recipe.wo[2], 1e-5);

    // Opposite azimuths differ by the single bounce's term alone.
    const float *wo = recipe.wo, ahead[] = {-wo[0], -wo[1], wo[2]};
    double sine_squared = 1 - wo[2] * wo[2], scale = 1 / (1.5 - 2 / (3 * M_PI));
    assert_near(value_toward(&recipe, wo, 0) - value_toward(&recipe, ahead, 0),
                0.7 / M_PI * scale * sine_squared * (1 + wo[2]), 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_layers_keep_all_light),
        cmocka_unit_test(layers_follow_their_density),
        cmocka_unit_test(fuzz_follows_its_density),
        cmocka_unit_test(a_metals_edge_has_its_tint_at_82_degrees_and_none_head_on),
        cmocka_unit_test(anisotropy_gives_the_alphas_of_the_specification),
        cmocka_unit_test(a_rough_matte_base_is_reciprocal_and_brightest_toward_the_light),
    };
    return cmocka_run_group_tests(tests, fill_tables, NULL);
}
