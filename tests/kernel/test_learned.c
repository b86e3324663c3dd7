// Learned directions follow the density that they claim, and that follows the light.
#include <stdlib.h>

#include "chi_square.h"
#include "kernel/learned/mixture.h"
#include "render/learning/histogram.h"

static Histogram histogram;
static DirectionTable tables[2];

// A broad glow with a sharp peak, and nothing at all on one side.
static float light_at(int x, int y) {
    return x < 8 ? 0 : x == 20 && y == 9 ? 300 : (float)(1 + y % 16) / 8;
}

static int learn_table(void **state) {
    (void)state;
    for (int bin = 0; bin < DIRECTION_BINS; bin++)
        for (int i = 0; i < 2000; i++)
            histogram_add(&histogram, (uint32_t)bin,
                          light_at(bin % DIRECTION_SIDE, bin / DIRECTION_SIDE));
    histogram_settle(&histogram, NULL);
    histogram_write_table(NULL, &tables[0]);
    histogram_write_table(&histogram, &tables[1]);
    return 0;
}

// A tilted window, and a level patch that overlaps it as the vertex sees them.
static const Learned learned = {.portals = {2,
                                            {{.center = {1, 2, 3},
                                              .normal = {0.6f, 0, 0.8f},
                                              .axes = {{0.8f, 0, -0.6f}, {0, 2, 0}},
                                              .duals = {{0.8f, 0, -0.6f}, {0, 0.5f, 0}},
                                              .area = 8,
                                              .radius = 2,
                                              .reach = 1000},
                                             {.center = {0, 1, 1},
                                              .normal = {0, -1, 0},
                                              .axes = {{0.5f, 0, 0}, {0, 0, 0.5f}},
                                              .duals = {{2, 0, 0}, {0, 0, 2}},
                                              .area = 1,
                                              .radius = 0.5f,
                                              .reach = 1000}}}};

static Mixture mixture_at(V3 point, int cell, float first_share, float second_share) {
    Mixture mixture;
    mixture_prepare(&learned, tables, splat_int(cell), point, splat(1),
                    (Quad){{splat(first_share), splat(second_share)}}, &mixture);
    return mixture;
}

typedef struct {
    Mixture sampled, claimed;
} Mixtures;

static vmask sample_mixture(const void *context, vfloat u_choice, V2 u, V3 *direction) {
    (void)u_choice;
    *direction = mixture_sample(&((const Mixtures *)context)->sampled, u);
    return ALL_LANES;
}

static vfloat mixture_density(const void *context, V3 direction) {
    return mixture_learned_pdf(&((const Mixtures *)context)->claimed, direction);
}

static double p_value_of(Mixture sampled, Mixture claimed) {
    const Mixtures both = {sampled, claimed};
    return chi_square_p_value(&(DirectionSampler){&both, sample_mixture, mixture_density}, 7);
}

TEST(a_table_samples_its_density) {
    Mixture even = mixture_at(v3(0, 0, 0), 0, 0, 0), peaked = mixture_at(v3(0, 0, 0), 1, 0, 0);
    assert_true(p_value_of(even, even) > SIGNIFICANCE);
    assert_true(p_value_of(peaked, peaked) > SIGNIFICANCE);
    assert_true(p_value_of(even, peaked) < SIGNIFICANCE);
}

TEST(portals_sample_their_density) {
    Mixture both = mixture_at(v3(0, 0, 0), 1, 0.5f, 0.3f);
    assert_true(p_value_of(both, both) > SIGNIFICANCE);
    assert_true(p_value_of(both, mixture_at(v3(0, 0, 0), 1, 0.45f, 0.35f)) < SIGNIFICANCE);
}

TEST(a_portals_samples_reach_its_very_corners) {
    Mixture window = mixture_at(v3(0, 0, 0), 0, 0.5f, 0);
    V3 last = mixture_sample(&window, (V2){splat(ALMOST_ONE), splat(ALMOST_ONE)});
    assert_true(all(length(sub(last, normalize(v3(1.8f, 4, 2.4f)))) < 1e-6f));
    assert_true(all(portal_pdf(&window.views[0], last) > 0));
}

TEST(a_portal_that_is_seen_edge_on_leaves_its_share_to_the_table) {
    Mixture level = mixture_at(v3(0, 1, -2), 0, 0.2f, 0.7f);
    assert_near(level.table_share[0], 0.8, 1e-6);
    assert_true(p_value_of(level, level) > SIGNIFICANCE);
}

TEST(a_table_follows_the_light) {
    double all = 0, near_peak = 0, table_near_peak = 0, table_in_the_dark = 0;
    for (int bin = 0; bin < DIRECTION_BINS; bin++) {
        int x = bin % DIRECTION_SIDE, y = bin / DIRECTION_SIDE;
        double chance = (double)tables[1].densities[bin] / (STRIP_COUNT * DENSITY_OF_A_STRIP);
        bool is_near = abs(x - 20) <= 1 && abs(y - 9) <= 1;
        all += light_at(x, y);
        near_peak += is_near ? light_at(x, y) : 0;
        table_near_peak += is_near ? chance : 0;
        table_in_the_dark += x < 6 ? chance : 0;
    }
    assert_near(table_near_peak, near_peak / all, 0.02);
    assert_true(table_in_the_dark < 0.005);
}

TEST(a_few_samples_barely_move_a_histogram_from_its_parents) {
    static Histogram child;
    histogram_add(&child, 16 * DIRECTION_SIDE + 16, 1e6f);
    histogram_settle(&child, &histogram);
    double difference = 0;
    for (int bin = 0; bin < DIRECTION_BINS; bin++)
        difference += fabsf(child.light[bin] - histogram.light[bin]);
    assert_true(difference > 0 && difference < 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_samples_its_density),
        cmocka_unit_test(portals_sample_their_density),
        cmocka_unit_test(a_portals_samples_reach_its_very_corners),
        cmocka_unit_test(a_portal_that_is_seen_edge_on_leaves_its_share_to_the_table),
        cmocka_unit_test(a_table_follows_the_light),
        cmocka_unit_test(a_few_samples_barely_move_a_histogram_from_its_parents),
    };
    return cmocka_run_group_tests(tests, learn_table, NULL);
}
