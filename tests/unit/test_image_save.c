// Every format that is written can be read back, and a failed write harms nothing.
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>

#include "pictures.h"

enum { WIDTH = 13, HEIGHT = 9 };

static const char *const paths[] = {"a.png", "a.JPG", "a.jpeg", "a.webp", "a.qoi",
                                    "a.ppm", "a.exr", "a.pfm",  "a.hdr"};

// Ramps, different in each channel, plus noise. Floats run from 0 to 255 too.
static Image make_picture(const char *path, int channels, int scale, float noise) {
    Report report;
    report_init(&report);
    ImageFileTraits traits;
    assert_true(image_file_traits(path, &traits, &report));
    Image image;
    assert_true(image_create(&image, WIDTH * scale, HEIGHT * scale, channels,
                             traits.is_float ? PIXEL_F32 : PIXEL_U8, path, &report));
    Random random = {3};
    for (int i = 0; i < image.width * image.height * channels; i++) {
        int x = i / channels % WIDTH, y = i / channels / WIDTH % HEIGHT;
        float value = (float)(40 * (i % channels) + 2 * x + 3 * y) + noise * random_float(&random);
        if (traits.is_float)
            ((float *)image.pixels)[i] = value;
        else
            ((uint8_t *)image.pixels)[i] = (uint8_t)value;
    }
    report_free(&report);
    return image;
}

static Bytes saved(const Image *image, const char *path, ImageFileOptions options) {
    Report report;
    report_init(&report);
    if (!image_save(image, path, options, &report))
        fail_msg("%s", report.message);
    report_free(&report);
    return take_file(path);
}

static void assert_round_trip(const char *path, int channels, int quality, float noise,
                              double tolerance) {
    Image image = make_picture(path, channels, 1, noise);
    Bytes file = saved(&image, path, (ImageFileOptions){quality});
    assert_decodes_to(file, "any name", image, tolerance);
    free(file.data);
    image_free(&image);
}

static bool is_hurried_when_asked_again(const void *user) {
    return ++*(int *)user > 1;
}

static void a_save_that_is_hurried_midway_keeps_every_pixel(void **state) {
    (void)state;
    for (const char *const *path = (const char *[]){"a.exr", "a.webp", NULL}; *path; path++) {
        Image image = make_picture(*path, 3, 8, 0);
        image.width = WIDTH; // The rows take several chunks, and few bytes are quick to cut.
        ImageFileOptions options = {100};
        Bytes calm = saved(&image, *path, options);
        options.is_hurried = is_hurried_when_asked_again;
        options.user = &(int){0};
        Bytes hurried = saved(&image, *path, options);
        assert_true(hurried.size > calm.size);
        assert_decodes_to(hurried, *path, image, 0);
        free(calm.data);
        free(hurried.data);
        image_free(&image);
    }
}

static void assert_not_saved(const Image *image, const char *path, const char *reason) {
    Report report;
    report_init(&report);
    assert_false(image_save(image, path, (ImageFileOptions){95}, &report));
    assert_contains(report.message, path);
    assert_contains(report.message, reason);
    report_free(&report);
}

TEST(lossless_formats_keep_every_bit) {
    const char *with_alpha[] = {"a.png", "a.qoi", "a.webp", "a.exr"};
    for (size_t i = 0; i < COUNT_OF(with_alpha); i++)
        for (int channels = 3; channels <= 4; channels++)
            assert_round_trip(with_alpha[i], channels, 100, 80, 0);
    assert_round_trip("a.ppm", 3, 0, 80, 0);
    assert_round_trip("a.pfm", 3, 0, 80, 0);
}

TEST(lossy_formats_stay_close) {
    assert_round_trip("a.jpg", 3, 80, 0, 4);
    assert_round_trip("a.webp", 3, 90, 0, 6);
    assert_round_trip("a.webp", 4, 90, 0, 6);
}

TEST(jpeg_of_high_quality_keeps_colour_in_single_pixels) {
    assert_round_trip("a.jpg", 3, 98, 80, 8);
}

TEST(hdr_rounds_to_nearest_and_holds_any_value) {
    assert_round_trip("a.hdr", 3, 0, 80, 0.5);

    float values[] = {-1, NAN, 1, INFINITY, 0, 0, 0, 0, 0};
    Bytes file = saved(&(Image){3, 1, 3, PIXEL_F32, values}, "a.hdr", (ImageFileOptions){0});
    float expected[] = {0, 0, 1, 0x1.fcp126f, 0, 0, 0, 0, 0};
    assert_decodes_to(file, "a.hdr", (Image){3, 1, 3, PIXEL_F32, expected}, 0);
    free(file.data);
}

TEST(ppm_is_spelled_as_specified_and_png_is_marked_srgb) {
    Image image = {2, 1, 3, PIXEL_U8, (uint8_t[]){65, 66, 67, 200, 100, 33}};
    Bytes text = saved(&image, "a.ppm", (ImageFileOptions){.ascii = true});
    assert_string_equal(text.data, "P3\n2 1\n255\n65 66 67\n200 100 33\n");
    Bytes binary = saved(&image, "a.ppm", (ImageFileOptions){0});
    assert_string_equal(binary.data, "P6\n2 1\n255\nABC\310d!");
    Bytes png = saved(&image, "a.png", (ImageFileOptions){0});
    assert_non_null(memmem(png.data, png.size, "sRGB", 4));
    free(text.data);
    free(binary.data);
    free(png.data);
}

TEST(what_a_format_cannot_hold_is_refused) {
    static uint8_t pixels[65536 * 3];
    assert_not_saved(&(Image){1, 1, 3, PIXEL_U8, pixels}, "a.gif", ".png, .jpg, .webp");
    assert_not_saved(&(Image){1, 1, 4, PIXEL_U8, pixels}, "a.jpg", "cannot hold");
    assert_not_saved(&(Image){1, 1, 3, PIXEL_U8, pixels}, "a.exr", "cannot hold");
    assert_not_saved(&(Image){65536, 1, 3, PIXEL_U8, pixels}, "a.jpg", "65500");
    assert_not_saved(&(Image){16384, 1, 3, PIXEL_U8, pixels}, "a.webp", "16383");
    assert_not_saved(&(Image){1, 1, 3, PIXEL_U8, pixels}, "missing/a.png", "No such file");
}

// A limit on the size of files stands in for a full disk.
TEST(a_failed_save_leaves_the_old_file) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        FILE *old = fopen(paths[i], "w");
        fputs("old", old);
        fclose(old);
        Image image = make_picture(paths[i], 3, 16, 80);
        Report report;
        report_init(&report);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
        bool ok = image_save(&image, paths[i], (ImageFileOptions){95}, &report);
        setrlimit(RLIMIT_FSIZE, &usual);

        assert_false(ok);
        assert_contains(report.message, "File too large");
        Bytes kept = take_file(paths[i]);
        assert_string_equal(kept.data, "old");
        free(kept.data);
        image_free(&image);
        report_free(&report);
    }
    assert_int_equal(glob(".irradia*", 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
}

static void metadata_comes_back_only_from_a_file_that_is_whole(void **state) {
    (void)state;
    for (const char *const *path = (const char *[]){"a.png", "a.jpg", "a.exr", NULL}; *path;
         path++) {
        Image image = make_picture(*path, 3, 2, 9);
        Bytes file = saved(&image, *path, (ImageFileOptions){50, .metadata = "{\"a\": 1}"});
        Bytes plain = saved(&image, *path, (ImageFileOptions){50});
        Report report;
        report_init(&report);
        char *text;
        assert_true(image_read_metadata(plain, *path, &text, &report));
        assert_null(text);
        assert_true(image_read_metadata(file, *path, &text, &report));
        assert_string_equal(text, "{\"a\": 1}");
        free(text);
        for (size_t size = 0; size < file.size; size++) {
            report_clear(&report);
            assert_false(image_read_metadata((Bytes){file.data, size}, *path, &text, &report));
            assert_null(text);
            assert_contains(report.message, *path);
        }
        report_free(&report);
        free(file.data);
        free(plain.data);
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_that_is_hurried_midway_keeps_every_pixel),
        cmocka_unit_test(lossless_formats_keep_every_bit),
        cmocka_unit_test(lossy_formats_stay_close),
        cmocka_unit_test(jpeg_of_high_quality_keeps_colour_in_single_pixels),
        cmocka_unit_test(hdr_rounds_to_nearest_and_holds_any_value),
        cmocka_unit_test(ppm_is_spelled_as_specified_and_png_is_marked_srgb),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
        cmocka_unit_test(metadata_comes_back_only_from_a_file_that_is_whole),
        cmocka_unit_test(a_failed_save_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
