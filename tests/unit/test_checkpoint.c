// Files that were written long ago must stay readable. This one was saved by --checkpoint with
// --size 18x3 --env 0.25,0.5,2 --noise 0.01 --spp 16, from a camera that saw only sky.
#include "check.h"
#include "render/state/checkpoint.h"

// The file is gzipped. Nothing is rendered here, so the test holds on any machine.
static void a_version_1_file_gives_its_tiles(void **state) {
    (void)state;
    Report report;
    report_init(&report);
    Checkpoint checkpoint;
    if (!checkpoint_read(VERSION_1_FILE, &checkpoint, &report))
        fail_msg("%s", report.message);
    assert_true(checkpoint.extent.width == 18 && checkpoint.extent.height == 3);
    assert_string_equal(checkpoint.fingerprint.identity.marks.items[0].value, "18x3");
    assert_true(checkpoint.rules.stop.samples == 16 && checkpoint.rules.stop.noise == 0.01f);

    Film film;
    assert_true(film_create(&film, 18, 3) && checkpoint_fill(&checkpoint, &film));
    const uint32_t corners[] = {0, 17 | 2 << 16};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        Sample mean = film_mean_at(&film, corners[i]);
        assert_int_equal(film_samples_at(&film, corners[i]), 8);
        assert_true(mean.color[0] == 0.25f && mean.color[2] == 2 && mean.alpha == 1);
    }
    assert_true(film.estimates && film.estimates[1].samples[0] == 8 &&
                film.estimates[1].noise[0] == 0);
    film_free(&film);
    checkpoint_free(&checkpoint);
    report_free(&report);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_version_1_file_gives_its_tiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
