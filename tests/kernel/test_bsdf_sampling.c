// Sampling, evaluation and density agree, stay finite, and ignore the neighbouring lanes.
#include "chi_square.h"
#include "materials.h"

static const MaterialType types[] = {
#define WITH_BSDF(NAME, ...) MATERIAL_##NAME,
#include "plugins/materials.h"
};

typedef struct {
    MaterialType type;
    Bsdf sampled, claimed;
} Subject;

static vmask sample_subject(const void *context, vfloat u_choice, V2 u, V3 *direction) {
    const Subject *subject = context;
    BsdfSample sample = bsdf_sample(subject->type, &subject->sampled, u_choice, u);
    *direction = sample.wi;
    return (sample.pdf > 0) & ~sample.is_delta;
}

static vfloat subject_density(const void *context, V3 direction) {
    const Subject *subject = context;
    return bsdf_evaluate(subject->type, &subject->claimed, direction).pdf;
}

static double p_value_of(const Recipe *sampled, const Recipe *claimed) {
    Subject subject = {sampled->type, prepare(sampled, 1), prepare(claimed, 1)};
    return chi_square_p_value(&(DirectionSampler){&subject, sample_subject, subject_density}, 3);
}

static void assert_follows_its_density(Recipe recipe) {
    const float cosines[] = {0.95f, 0.25f};
    for (size_t i = 0; i < COUNT_OF(cosines); i++) {
        set_direction(recipe.wo, cosines[i], 0.6f);
        assert_for(&recipe, p_value_of(&recipe, &recipe) > SIGNIFICANCE);
    }
}

TEST(every_type_follows_its_density_by_default) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Recipe recipe = white(types[i]);
        Bsdf bsdf = prepare(&recipe, 1);
        if (any(bsdf_has_smooth_lobes(recipe.type, &bsdf)))
            assert_follows_its_density(recipe);
    }
}

TEST(metal_follows_its_density) {
    Recipe recipe = white(MATERIAL_METAL);
    set(&recipe, METAL_ROUGHNESS, 1);
    assert_follows_its_density(recipe);
    set(&recipe, METAL_ROUGHNESS, 0.3f);
    assert_follows_its_density(recipe);
    set(&recipe, METAL_ANISOTROPY, 0.7f);
    set(&recipe, METAL_ANISOTROPY_ROTATION, 70);
    assert_follows_its_density(recipe);
}

TEST(glass_follows_its_density) {
    Recipe recipe = white(MATERIAL_GLASS);
    set(&recipe, GLASS_ROUGHNESS, 0.55f);
    assert_follows_its_density(recipe);
    recipe.from_back = true;
    assert_follows_its_density(recipe);
    set(&recipe, GLASS_ANISOTROPY, 0.8f);
    set(&recipe, GLASS_ANISOTROPY_ROTATION, -20);
    set_color(&recipe, GLASS_COLOR, 0.1f, 0.3f, 0.6f);
    assert_follows_its_density(recipe);
    set(&recipe, GLASS_THIN, 1);
    assert_follows_its_density(recipe);
}

TEST(each_principled_lobe_follows_its_density) {
    const int inputs[] = {PRINCIPLED_METALLIC,    PRINCIPLED_TRANSMISSION,
                          PRINCIPLED_SHEEN_COLOR, PRINCIPLED_IRIDESCENCE,
                          PRINCIPLED_COAT,        PRINCIPLED_DIFFUSE_TRANSMISSION};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Recipe recipe = white(MATERIAL_PRINCIPLED);
        set(&recipe, PRINCIPLED_COLOR, 0.05f); // So that the base does not drown the lobe.
        set(&recipe, PRINCIPLED_COAT_ROUGHNESS, 0.4f);
        set(&recipe, inputs[i], 1);
        assert_follows_its_density(recipe);
    }
}

TEST(mixtures_of_lobes_follow_their_density) {
    Random random = {4};
    for (int i = 0; i < 2 * LANES + 2; i++) {
        Recipe recipe = random_recipe(&random, MATERIAL_PRINCIPLED);
        // Lobes are mirrors or wide enough for the harness to integrate.
        set(&recipe, PRINCIPLED_OPENPBR, 0); // test_openpbr.c has those of its own.
        set(&recipe, PRINCIPLED_ROUGHNESS, i % 4 ? random_between(&random, 0.5f, 1) : 0);
        set(&recipe, PRINCIPLED_ANISOTROPY, i % 4 ? random_float(&random) : 0);
        set(&recipe, PRINCIPLED_COAT_ROUGHNESS, i % 3 ? random_between(&random, 0.4f, 1) : 0);
        set_direction(recipe.coat_normal, random_or_end(&random, 0.8f, 1), 1);
        set(&recipe, PRINCIPLED_IOR, random_between(&random, 2, 3));
        set(&recipe, PRINCIPLED_METALLIC, random_between(&random, 0, 0.5f));
        assert_follows_its_density(recipe);
    }
}

TEST(the_density_of_another_roughness_is_caught) {
    Recipe sampled = white(MATERIAL_METAL), claimed = sampled;
    set(&sampled, METAL_ROUGHNESS, 0.5f);
    set(&claimed, METAL_ROUGHNESS, 0.52f);
    assert_true(p_value_of(&sampled, &claimed) < SIGNIFICANCE);
}

// All that a material answers. It is made of lanes alone, so it has no padding.
typedef struct {
    BsdfValue toward, at_sample;
    Spectrum clear;
    vmask has_smooth_lobes, transmits;
    BsdfSample sample;
} Answers;

// Every lane gets the same question. A fifth of its numbers are at an end of their range.
static Answers ask(const Recipe *recipes, int count, Random random) {
    MaterialType type = recipes->type;
    Bsdf bsdf = prepare(recipes, count);
    float u[5];
    for (int i = 0; i < 5; i++)
        u[i] = random_bits(&random) % 2 ? random_float(&random)
                                        : random_or_end(&random, 0, ALMOST_ONE);
    V3 wi = warp_to_cap((V2){splat(u[3]), splat(u[4])}, splat(2));
    BsdfSample sample = bsdf_sample(type, &bsdf, splat(u[0]), (V2){splat(u[1]), splat(u[2])});
    vmask made = sample.pdf > 0; // Where there is none, its other fields mean nothing.
    sample.wi = v3_select(made, sample.wi, v3(0, 0, 1));
    sample.eta = vselect(made, sample.eta, 1);
    sample.is_delta &= made;
    return (Answers){bsdf_evaluate(type, &bsdf, wi),        bsdf_evaluate(type, &bsdf, sample.wi),
                     bsdf_clear_transmittance(type, &bsdf), bsdf_has_smooth_lobes(type, &bsdf),
                     bsdf_transmits(type, &bsdf),           sample};
}

static bool is_light(Spectrum a) {
    bool valid = true;
    FOR_CHANNELS (i)
        valid &= isfinite(a.c[i][0]) && a.c[i][0] >= 0;
    return valid;
}

static void assert_sound(const Recipe *recipe, const Answers *answers) {
    const BsdfSample *sample = &answers->sample;
    assert_for(recipe,
               is_light(answers->toward.value) && is_light(spectrum_grey(answers->toward.pdf)));
    assert_for(recipe, is_light(sample->weight) && is_light(spectrum_grey(sample->pdf)));
    assert_for(recipe, is_light(answers->clear) && spectrum_max(answers->clear)[0] < 1.0001f);
    assert_for(recipe, fabsf(length(sample->wi)[0] - 1) < 1e-3f && sample->eta[0] > 0);
    assert_for(recipe, answers->has_smooth_lobes[0] || answers->toward.pdf[0] == 0);
    if (sample->pdf[0] == 0 || sample->is_delta[0])
        return;
    assert_for(recipe, answers->transmits[0] || sample->wi.z[0] > 0);
    assert_for(recipe, fabsf(answers->at_sample.pdf[0] / sample->pdf[0] - 1) < 1e-5f);
    FOR_CHANNELS (i) {
        float ratio = answers->at_sample.value.c[i][0] / sample->pdf[0];
        assert_for(recipe, fabsf(sample->weight.c[i][0] - ratio) <= 1e-5f * (ratio + 1));
    }
}

TEST(any_input_in_range_gives_finite_answers_that_agree) {
    Random random = {5};
    for (int i = 0; i < 60000; i++) {
        Recipe recipe = random_recipe(&random, types[i % COUNT_OF(types)]);
        Answers answers = ask(&recipe, 1, (Random){random_bits(&random)});
        assert_sound(&recipe, &answers);
    }
}

TEST(a_lane_has_the_same_bits_alone_and_among_others) {
    enum { FIELDS = sizeof(Answers) / sizeof(vint) };
    Random random = {6};
    for (int i = 0; i < 6000; i++) {
        Recipe recipes[LANES];
        for (int lane = 0; lane < LANES; lane++)
            recipes[lane] = random_recipe(&random, types[i % COUNT_OF(types)]);
        Random question = {random_bits(&random)};
        Answers among_others = ask(recipes, LANES, question);
        for (int lane = 0; lane < LANES; lane++) {
            Answers alone = ask(&recipes[lane], 1, question);
            vint expected[FIELDS], found[FIELDS];
            memcpy(expected, &alone, sizeof alone);
            memcpy(found, &among_others, sizeof among_others);
            for (int field = 0; field < FIELDS; field++)
                assert_for(&recipes[lane], found[field][lane] == expected[field][lane]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_follows_its_density_by_default),
        cmocka_unit_test(metal_follows_its_density),
        cmocka_unit_test(glass_follows_its_density),
        cmocka_unit_test(each_principled_lobe_follows_its_density),
        cmocka_unit_test(mixtures_of_lobes_follow_their_density),
        cmocka_unit_test(the_density_of_another_roughness_is_caught),
        cmocka_unit_test(any_input_in_range_gives_finite_answers_that_agree),
        cmocka_unit_test(a_lane_has_the_same_bits_alone_and_among_others),
    };
    return cmocka_run_group_tests(tests, fill_tables, NULL);
}
