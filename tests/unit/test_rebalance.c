// A denoised picture gets back the light that it lost, and none of the noise.
#include "base/random.h"
#include "check.h"
#include "render/develop/rebalance.h"

enum { WIDTH = 300, HEIGHT = 200, COUNT = WIDTH * HEIGHT };

static float noisy[COUNT][3], denoised[COUNT][3];
static uint8_t marks[COUNT];

// The truth is 1. One pixel in four has all the light, and the first row is backdrop.
static void rebalance_halves(float left, float right) {
    Random random = {1};
    for (int i = 0; i < COUNT; i++) {
        float light = random_float(&random) < 0.25f ? 4 : 0;
        marks[i] = i >= WIDTH;
        for (int c = 0; c < 3; c++) {
            noisy[i][c] = marks[i] ? light : 1000;
            denoised[i][c] = i % WIDTH < WIDTH / 2 ? left : right;
        }
    }
    Denoising work = {SIGNAL_LIGHT, WIDTH, HEIGHT, .noisy = {*noisy, sizeof *noisy},
                      .result = {*denoised, sizeof *denoised}};
    assert_true(rebalance(&work, *denoised, marks, 1));
}

static double mean_of_columns(int from, int to) {
    double sum = 0;
    for (int y = 1; y < HEIGHT; y++)
        for (int x = from; x < to; x++)
            sum += denoised[y * WIDTH + x][1];
    return sum / ((HEIGHT - 1) * (to - from));
}

static void lost_light_goes_back_where_it_was_lost(void **state) {
    (void)state;
    rebalance_halves(0.6f, 1);
    assert_true(fabs(mean_of_columns(0, WIDTH) - 1) < 0.015);
    assert_true(fabs(mean_of_columns(0, WIDTH / 2) - 1) < 0.05);
    assert_true(fabs(mean_of_columns(WIDTH / 2, WIDTH) - 1) < 0.05);
}

static void a_picture_that_is_right_stays_smooth(void **state) {
    (void)state;
    rebalance_halves(1, 1);
    double squares = 0;
    for (int i = WIDTH; i < COUNT; i++)
        squares += pow(denoised[i][0] - 1, 2);
    assert_true(sqrt(squares / COUNT) < 0.015); // The mean of an eighth of the side has 0.05.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_light_goes_back_where_it_was_lost),
        cmocka_unit_test(a_picture_that_is_right_stays_smooth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
