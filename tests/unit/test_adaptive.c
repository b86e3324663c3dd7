// Where a block stops must not depend on its own luck.
#include "check.h"
#include "render/adaptive.h"

enum { SAMPLES = 16, BLOCK = 5, FIRST_PLACE = 4 * TILE_SIDE + 4 };

// One tile of grey, measured at 8 and at 16 samples. In between, the first few of the block's
// pixels each meet a bright path.
static NoiseEstimate measure_with_luck(int lucky_pixels) {
    Film film;
    assert_true(film_create(&film, TILE_SIDE, TILE_SIDE) && film_add_estimates(&film));
    for (uint32_t samples = SAMPLES / 2; samples <= SAMPLES; samples *= 2) {
        for (int place = 0; place < TILE_PIXELS; place++) {
            bool is_lucky =
                samples == SAMPLES && place >= FIRST_PLACE && place < FIRST_PLACE + lucky_pixels;
            float sum = 0.5f * (float)samples + (is_lucky ? 20.f : 0);
            film.tiles->sums[place] = (Sample){{sum, sum, sum}, (float)samples};
        }
        for (int block = 0; block < TILE_BLOCKS; block++)
            film.tiles->samples[block] = samples;
        adaptive_measure(&film, 0, (1 << TILE_BLOCKS) - 1, 1);
    }
    NoiseEstimate estimate = *film.estimates;
    film_free(&film);
    return estimate;
}

static void a_rare_path_keeps_the_other_blocks_going_and_not_its_own(void **state) {
    (void)state;
    NoiseEstimate plain = measure_with_luck(0), lucky = measure_with_luck(2);
    for (int block = 0; block < TILE_BLOCKS; block++) {
        assert_true(adaptive_goal(&plain, block, 0.01f, 1) <= SAMPLES);
        assert_int_equal(adaptive_goal(&lucky, block, 0.01f, 1) > SAMPLES, block != BLOCK);
    }
}

static void noise_along_an_edge_keeps_its_own_block_going_longest(void **state) {
    (void)state;
    NoiseEstimate estimate = measure_with_luck(BLOCK_SIDE);
    assert_true(adaptive_goal(&estimate, BLOCK, 0.01f, 1) >
                4 * adaptive_goal(&estimate, 0, 0.01f, 1));
}

static void a_clean_block_still_takes_what_the_pilot_asks(void **state) {
    (void)state;
    NoiseEstimate estimate = measure_with_luck(0);
    assert_int_equal(adaptive_goal(&estimate, BLOCK, 0.01f, 512), 512);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rare_path_keeps_the_other_blocks_going_and_not_its_own),
        cmocka_unit_test(noise_along_an_edge_keeps_its_own_block_going_longest),
        cmocka_unit_test(a_clean_block_still_takes_what_the_pilot_asks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
