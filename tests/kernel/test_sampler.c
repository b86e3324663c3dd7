// The sampler's promises: each dimension is stratified, and dimensions and pixels do not correlate.
#include "check.h"
#include "kernel/sampling/sampler.h"

static V2 point(uint32_t pixel, uint32_t number, uint32_t dimension) {
    return sample_2d(sampler_for(splat_uint(pixel), splat_uint(number), 7), dimension);
}

// Each run of 2^m points has one in every box of area 2^-m, whatever the box's shape.
TEST(each_dimension_is_a_0_2_sequence) {
    for (uint32_t dimension = 0; dimension < 20; dimension++) {
        for (int m = 0; m <= 8; m++) {
            for (int x_bits = 0; x_bits <= m; x_bits++) {
                bool is_taken[256] = {0};
                for (uint32_t i = 0; i < 1u << m; i++) {
                    V2 p = point(dimension * 977, (dimension << m) + i, dimension);
                    int x = (int)ldexpf(p.x[0], x_bits), y = (int)ldexpf(p.y[0], m - x_bits);
                    assert_false(is_taken[y << x_bits | x]);
                    is_taken[y << x_bits | x] = true;
                }
            }
        }
    }
}

// With the choice as a third coordinate, every box of volume 2^-6 holds two of 2^7 points.
TEST(a_choice_is_stratified_with_its_point) {
    for (uint32_t shape = 0; shape < 49; shape++) {
        int x_bits = (int)shape / 7, y_bits = (int)shape % 7, z_bits = 6 - x_bits - y_bits;
        int counts[64] = {0};
        for (uint32_t i = 0; i < 128 && z_bits >= 0; i++) {
            Sampler sampler = sampler_for(splat_uint(shape), splat_uint(128 * shape + i), 7);
            V2 p = sample_2d(sampler, 4);
            int x = (int)ldexpf(p.x[0], x_bits), y = (int)ldexpf(p.y[0], y_bits);
            int z = (int)ldexpf(sample_choice(sampler, 4)[0], z_bits);
            assert_true(++counts[(z << y_bits | y) << x_bits | x] <= 2);
        }
    }
}

// Pearson's statistic for pairs in a 16 x 16 grid, in standard deviations above its mean.
static double pair_score(uint32_t pixel_step, uint32_t dimension_step) {
    enum { SIDE = 16, CELLS = SIDE * SIDE, EACH = 200 };
    double counts[CELLS] = {0}, sum = 0;
    for (uint32_t i = 0; i < CELLS * EACH; i++) {
        float a = point(2 * i, i % 5, 3).x[0],
              b = point(2 * i + pixel_step, i % 5, 3 + dimension_step).x[0];
        counts[(int)(a * SIDE) * SIDE + (int)(b * SIDE)]++;
    }
    for (int i = 0; i < CELLS; i++)
        sum += (counts[i] - EACH) * (counts[i] - EACH) / EACH;
    return (sum - (CELLS - 1)) / sqrt(2 * (CELLS - 1));
}

TEST(dimensions_and_pixels_are_independent) {
    assert_true(pair_score(1, 0) < 4);
    assert_true(pair_score(1 << 16, 0) < 4);
    assert_true(pair_score(0, 1) < 4);
    assert_true(pair_score(0, DIMENSIONS_PER_VERTEX) < 4);
    assert_true(pair_score(0, 0) > 100);
}

TEST(one_pixel_converges_across_dimensions) {
    enum { COUNT = 1 << 14 };
    for (uint32_t dimension = 0; dimension < 8; dimension++) {
        double sum = 0;
        for (uint32_t i = 0; i < COUNT; i++)
            sum += point(5, i, dimension).x[0] * point(5, i, dimension + 1).x[0];
        assert_near(sum / COUNT, 0.25, 4.0 / 12 / sqrt(COUNT));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_dimension_is_a_0_2_sequence),
        cmocka_unit_test(a_choice_is_stratified_with_its_point),
        cmocka_unit_test(dimensions_and_pixels_are_independent),
        cmocka_unit_test(one_pixel_converges_across_dimensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
