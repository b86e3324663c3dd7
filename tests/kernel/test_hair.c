// The hair material, beside its paper's formulas in doubles, and beside a ray traced through a
// tube.
#include "base/vec.h"
#include "chi_square.h"
#include "materials.h"

static Recipe any_hair(Random *random, float smoothest) {
    Recipe recipe = white(MATERIAL_HAIR);
    set(&recipe, HAIR_MELANIN, 0);
    set(&recipe, HAIR_ROUGHNESS, random_or_end(random, smoothest, 1));
    set(&recipe, HAIR_AZIMUTHAL_ROUGHNESS, random_or_end(random, smoothest, 1));
    set(&recipe, HAIR_TILT, random_between(random, -8, 8));
    set(&recipe, HAIR_IOR, random_between(random, 1.1f, 2));
    set_direction(recipe.wo, random_between(random, 0.02f, 1), random_between(random, 0, 2 * PI));
    return recipe;
}

static vmask sample_hair(const void *hair, vfloat u_choice, V2 u, V3 *direction) {
    BsdfSample sample = hair_sample(hair, u_choice, u);
    *direction = sample.wi;
    return sample.pdf > 0;
}

static vfloat hair_density(const void *hair, V3 direction) {
    return hair_evaluate(hair, direction).pdf;
}

TEST(hair_follows_its_density) {
    Random random = {1};
    for (int i = 0; i < 6; i++) {
        Recipe recipe = any_hair(&random, 0.3f);
        set(&recipe, HAIR_MELANIN, random_or_end(&random, 0, 0.9f));
        Bsdf bsdf = prepare(&recipe, 1);
        DirectionSampler sampler = {&bsdf.hair, sample_hair, hair_density};
        assert_for(&recipe, chi_square_p_value(&sampler, 3) > SIGNIFICANCE);
    }
}

TEST(each_sample_of_white_hair_keeps_all_light) {
    Random random = {2};
    for (int i = 0; i < 3000; i++) {
        Recipe recipe = any_hair(&random, 0);
        Bsdf bsdf = prepare(&recipe, 1);
        vfloat u_lobe = uniform_lanes(&random), u = uniform_lanes(&random);
        BsdfSample sample = hair_sample(&bsdf.hair, u_lobe, (V2){u, uniform_lanes(&random)});
        FOR_CHANNELS (c)
            assert_for(&recipe, all(vabs(sample.weight.c[c] - 1) < 1e-5f));
    }
}

// Unlike the last test, this does not go by the material's own samples.
TEST(white_hair_scatters_all_light_over_the_sphere) {
    enum { SIDE = 128 };
    Random random = {3};
    for (int i = 0; i < 20; i++) {
        Recipe recipe = any_hair(&random, 0.25f);
        Bsdf bsdf = prepare(&recipe, 1);
        double sum = 0;
        for (int cell = 0; cell < SIDE * SIDE; cell += LANES) {
            vint at = cell + lane_numbers();
            SinCos theta = sincos_turns((to_float(at / SIDE) + 0.5f) / (2 * SIDE));
            SinCos phi = sincos_turns(to_float(at % SIDE) / SIDE);
            V3 wi = v3(theta.cos, theta.sin * phi.sin, theta.sin * phi.cos);
            sum += lane_sum(hair_evaluate(&bsdf.hair, wi).value.c[0] * theta.sin);
        }
        assert_for(&recipe, fabs(sum * 2 * M_PI * M_PI / (SIDE * SIDE) - 1) < 0.003);
    }
}

// Of a spherical Gaussian around the direction at `middle`, summed around the fibre.
static double swept_gaussian(double theta, double middle, double variance) {
    enum { STEPS = 400 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        double cosine =
            sin(theta) * sin(middle) + cos(theta) * cos(middle) * cos((i + 0.5) * M_PI / STEPS);
        sum += exp((cosine - 1) / variance) / STEPS;
    }
    return sum / (variance * (1 - exp(-2 / variance)));
}

static double trimmed_logistic(double angle, double scale) {
    double x = remainder(angle, 2 * M_PI) / (2 * scale);
    return 1 / (4 * scale * pow(cosh(x), 2) * tanh(M_PI / (2 * scale)));
}

static double papers_value(const Recipe *recipe, const float wi[3]) {
    double along = recipe->inputs[HAIR_ROUGHNESS][0], eta = recipe->inputs[HAIR_IOR][0];
    double around = recipe->inputs[HAIR_AZIMUTHAL_ROUGHNESS][0];
    double tilt = recipe->inputs[HAIR_TILT][0] * M_PI / 180;
    double variance = pow(0.726 * along + 0.812 * pow(along, 2) + 3.7 * pow(along, 20), 2);
    double scale =
        sqrt(M_PI / 8) * (0.265 * around + 1.194 * pow(around, 2) + 5.372 * pow(around, 22));

    double theta = asin((double)recipe->wo[0]);
    double gamma = atan2((double)recipe->wo[1], (double)recipe->wo[2]);
    double gamma_inside = asin(sin(gamma) * cos(theta) / sqrt(eta * eta - pow(sin(theta), 2)));
    double passed = exp(-recipe->inputs[HAIR_ABSORPTION][0] * 2 * cos(gamma_inside) /
                        cos(asin(sin(theta) / eta)));
    double outer = acos(cos(theta) * cos(gamma)), inner = asin(sin(outer) / eta);
    double f = (pow(sin(outer - inner) / sin(outer + inner), 2) +
                pow(tan(outer - inner) / tan(outer + inner), 2)) /
               2;

    const double shifts[] = {2, -1, -4, 0}, widths[] = {1, 0.25, 4, 4};
    double turn = atan2((double)wi[1], (double)wi[2]) - gamma, sum = 0;
    for (int p = 0; p < 200; p++) {
        int lobe = p < 3 ? p : 3;
        double share = p == 0 ? f : pow(1 - f, 2) * pow(f, p - 1) * pow(passed, p);
        if (share < 1e-12)
            break;
        sum +=
            share *
            swept_gaussian(asin((double)wi[0]), shifts[lobe] * tilt - theta,
                           variance * widths[lobe]) *
            (p < 3 ? trimmed_logistic(turn - (2 * p * gamma_inside - 2 * gamma + p * M_PI), scale)
                   : 1 / (2 * M_PI));
    }
    return sum;
}

TEST(hair_has_the_values_of_its_paper) {
    Random random = {4};
    for (int i = 0; i < 300; i++) {
        Recipe recipe = any_hair(&random, 0.1f);
        set(&recipe, HAIR_ABSORPTION, random_or_end(&random, 0, 1));
        Bsdf bsdf = prepare(&recipe, 1);
        vfloat u_lobe = uniform_lanes(&random), u = uniform_lanes(&random);
        V3 sampled = hair_sample(&bsdf.hair, u_lobe, (V2){u, uniform_lanes(&random)}).wi;
        const float wi[] = {sampled.x[0], sampled.y[0], sampled.z[0]};
        double ratio = value_toward(&recipe, wi, 0) / papers_value(&recipe, wi);
        assert_for(&recipe, fabs(ratio - 1) < 2e-3);
    }
}

// A ray enters a unit tube along x at (0, 0, 1), and obeys Snell's law twice.
TEST(smooth_hair_sends_light_where_a_glass_rod_does) {
    Recipe recipe = white(MATERIAL_HAIR);
    const int zeroed[] = {HAIR_MELANIN, HAIR_ROUGHNESS, HAIR_AZIMUTHAL_ROUGHNESS, HAIR_TILT};
    for (size_t i = 0; i < COUNT_OF(zeroed); i++)
        set(&recipe, zeroed[i], 0);
    const double eta = recipe.inputs[HAIR_IOR][0];
    Vec3 inside = vec3(-recipe.wo[0] / eta, -recipe.wo[1] / eta, 0);
    inside.z = -sqrt(1 - vec3_dot(inside, inside));
    double length = -2 * inside.z / (1 - inside.x * inside.x);
    Vec3 normal = vec3(0, length * inside.y, 1 + length * inside.z);
    Vec3 flat = vec3_scale(vec3_sub(inside, vec3_scale(normal, vec3_dot(inside, normal))), eta);
    Vec3 out = vec3_add(flat, vec3_scale(normal, sqrt(1 - vec3_dot(flat, flat))));

    Bsdf bsdf = prepare(&recipe, 1);
    V3 wi = hair_sample(&bsdf.hair, splat(0.5f), (V2){splat(0.5f), splat(0.5f)}).wi;
    assert_true(vec3_length(vec3_sub(vec3(wi.x[0], wi.y[0], wi.z[0]), out)) < 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hair_follows_its_density),
        cmocka_unit_test(each_sample_of_white_hair_keeps_all_light),
        cmocka_unit_test(white_hair_scatters_all_light_over_the_sphere),
        cmocka_unit_test(hair_has_the_values_of_its_paper),
        cmocka_unit_test(smooth_hair_sends_light_where_a_glass_rod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
