// Suns, gradients, environment maps and the studio.
#include <unistd.h>

#include "image/image.h"
#include "kernel/light_rig.h"

TEST(a_sun_of_any_size_gives_its_irradiance) {
    Rig *rig = *state;
    Object *sun = rig_light(rig, "sun", vec3(1, 2, 2));
    const double sizes[] = {0.01, 0.53, 60, 180};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        object_set_number(sun, "size", sizes[i]);
        rig_build(rig);
        rig_stand(rig, origin, vec3(1, 2, 2));
        assert_near(rig_irradiance(rig).x, 3, 1e-3);
        if (i > 0)
            assert_samples_follow_density(rig, vec3(1, 2, 2),
                                          1.5 * (1 - cos(radians(sizes[i] / 2))));
    }
}

TEST(parallel_light_follows_the_cosine_and_cannot_be_seen) {
    Rig *rig = *state;
    rig_light(rig, "directional", vec3(3, 4, 0));
    rig_light(rig, "directional", vec3(0, -1, 0));
    rig_build(rig);
    rig_stand(rig, origin, up);
    assert_near(rig_irradiance(rig).x, 3 * 0.8, 1e-5);
    LightSample sample = rig_draw(rig, &(Random){1});
    assert_true(all(sample.is_delta & sample.is_distant));
    assert_int_equal(rig->lights.distant_count, 0);
}

TEST(a_gradient_gives_its_irradiance_and_follows_its_density) {
    Rig *rig = *state;
    rig_environment(rig, "gradient");
    rig_build(rig);
    assert_near(rig_seen(rig, 0, vec3(3, 4, 0)).x, 1 - 0.5 * 0.9, 1e-7);
    rig_stand(rig, origin, vec3(3, 4, 0));
    assert_near(rig_irradiance(rig).x, M_PI * (0.75 - 0.25 * 0.8 * 2 / 3), 1e-3);
    assert_samples_follow_density(rig, up, 0);
    rig_stand(rig, origin, origin);
    assert_near(rig_irradiance(rig).x, 4 * M_PI * 0.75, 1e-2);
    assert_samples_follow_density(rig, up, 0);
}

// A grey map, from levels that `level` gives for each texel.
static Object *rig_map(Rig *rig, const char *mapping, int width, int height,
                       float (*level)(int x, int y)) {
    size_t count = (size_t)width * height;
    float *pixels = array_alloc_shared(rig->sources.scene, 3 * count, sizeof *pixels);
    for (int i = 0; i < 3 * width * height; i++)
        pixels[i] = level(i / 3 % width, i / 3 / width);
    Object *map = rig_environment(rig, "image");
    object_share_array(map, "pixels", (Array){pixels, count});
    object_set_number(map, "width", width);
    object_set_text(map, "mapping", mapping);
    rig_build(rig);
    return map;
}

static float speckled(int x, int y) {
    float u = random_float(&(Random){(uint64_t)x << 32 | (uint32_t)y});
    return u < 0.2f ? 0 : expf(4 * u);
}

static float numbered(int x, int y) {
    return (float)(x + 100 * y);
}

static float white(int x, int y) {
    return x >= 0 && y >= 0 ? 1 : 0;
}

static const char *const mappings[] = {"equirectangular", "equal_area"};

TEST(map_samples_follow_their_density) {
    Rig *rig = *state;
    const int sides[] = {1, 3, 16};
    for (size_t i = 0; i < 2 * COUNT_OF(sides); i++) {
        int side = sides[i / 2];
        Object *map = rig_map(rig, mappings[i % 2], i % 2 ? side : 2 * side, side, speckled);
        object_set_transform(map, "transform", transform_rotate(vec3(1, 2, 3), 50));
        rig_build(rig);
        assert_samples_follow_density(rig, up, 0);

        LightSample sample = rig_draw(rig, &(Random){i});
        DistantValue value = distant_evaluate(&rig->lights, 0, &rig->receiver, sample.direction);
        assert_true(all(vabs(value.pdf / sample.pdf - 1) < 1e-3f));
        assert_true(all(vabs(value.radiance.rgb.x - sample.radiance.rgb.x) < 1e-2f));
    }
}

TEST(a_white_map_gives_pi_even_where_it_is_sampled_in_cells) {
    Rig *rig = *state;
    const int sides[] = {1, 37, 1451};
    for (size_t i = 0; i < 2 * COUNT_OF(sides); i++) {
        rig_map(rig, mappings[i % 2], sides[i / 2], sides[i / 2], white);
        rig_stand(rig, origin, vec3(1, 2, 3));
        assert_near(rig_irradiance(rig).x, M_PI, 5e-3);
    }
    assert_int_equal(rig->lights.environment.panorama.cell_shift, 1);
}

TEST(a_panorama_reads_from_left_to_right_and_turns_in_azimuth) {
    Rig *rig = *state;
    Object *map = rig_map(rig, "equirectangular", 8, 4, numbered);
    assert_near(rig_seen(rig, 0, vec3(0, 0, -1)).x, 153.5, 1e-3);
    assert_near(rig_seen(rig, 0, vec3(1, 0, 0)).x, 155.5,
                1e-3); // To the right of one who faces -z.
    assert_near(rig_seen(rig, 0, vec3(0, 1, -1)).x, 53.5, 1e-3);
    object_set_number(map, "rotate", 90);
    rig_build(rig);
    assert_near(rig_seen(rig, 0, vec3(-1, 0, 0)).x, 153.5, 1e-3);
    object_set_transform(map, "transform", transform_scale(vec3(-3, 3, 3)));
    rig_build(rig);
    assert_near(rig_seen(rig, 0, vec3(1, 0, 0)).x, 153.5, 1e-3);
    assert_near(rig_seen(rig, 0, vec3(0, 0, -1)).x, 155.5, 1e-3);
}

TEST(an_equal_area_map_has_pbrts_layout) {
    Rig *rig = *state;
    rig_map(rig, "equal_area", 8, 8, numbered);
    assert_near(rig_seen(rig, 0, vec3(0, 0, 1)).x, 353.5, 1e-3);
    assert_near(rig_seen(rig, 0, vec3(sqrt(7), 0, 3)).x, 355.5, 1e-3);
    assert_near(rig_seen(rig, 0, vec3(0, sqrt(7), 3)).x, 553.5, 1e-3);
    assert_near(rig_seen(rig, 0, vec3(1, 1, -sqrt(18.0 / 7))).x, 656.5, 1e-3);
}

TEST(maps_have_no_seams) {
    Rig *rig = *state;
    for (size_t i = 0; i < COUNT_OF(mappings); i++) {
        rig_map(rig, mappings[i], 8, 8, speckled);
        for (int degrees = 5; degrees < 360; degrees += 10) {
            double c = cos(radians(degrees)), s = sin(radians(degrees));
            assert_near(rig_seen(rig, 0, vec3(1e-6, c, s)).x, rig_seen(rig, 0, vec3(-1e-6, c, s)).x,
                        1e-2);
            assert_near(rig_seen(rig, 0, vec3(c, 1e-6, s)).x, rig_seen(rig, 0, vec3(c, -1e-6, s)).x,
                        1e-2);
        }
    }
}

TEST(a_sun_beyond_half_floats_on_the_seam_keeps_its_energy_without_noise) {
    Rig *rig = *state;
    enum { WIDTH = 512, HEIGHT = 256, ROW = 80 };
    char path[] = "/tmp/irradia-sun-XXXXXX.pfm";
    close(mkstemps(path, 4));
    Image image;
    assert_true(image_create(&image, WIDTH, HEIGHT, 3, PIXEL_F32, path, &rig->report));
    float(*pixels)[3] = memset(image.pixels, 0, image_bytes(&image));
    pixels[ROW * WIDTH][0] = 1e9f;
    pixels[5][0] = -1;
    assert_true(image_save(&image, path, (ImageFileOptions){0}, &rig->report));
    image_free(&image);
    object_set_text(rig_environment(rig, "image"), "path", path);
    rig_build(rig);
    remove(path);

    double energy = 1e9 * 2 * M_PI / WIDTH * M_PI / HEIGHT * sin(M_PI * (ROW + 0.5) / HEIGHT);
    assert_near(rig_irradiance(rig).x / energy, 1, 1e-3);
    LightSample sample = rig_draw(rig, &(Random){1});
    assert_true(all(vabs(sample.radiance.rgb.x / sample.pdf / (float)energy - 1) < 0.02f));
    assert_true(rig_seen(rig, 0, vec3(-0.001, 1, 0.01)).x >= 0);
}

static vmask ground_direction(const void *context, vfloat u_choice, V2 u, V3 *direction) {
    const Rig *rig = context;
    *direction = environment_sample_on_ground(&rig->lights.environment, &rig->receiver, u);
    return u_choice >= 0;
}

static vfloat share_of_ground_light(const void *context, V3 direction) {
    const Rig *rig = context;
    return spectrum_mean(unbounded_spectrum(NULL, distant_radiance(&rig->lights, 0, direction))) *
           vmax(dot(direction, rig->receiver.normal), 0) /
           rig->lights.environment.ground_irradiance;
}

TEST(samples_for_the_ground_follow_the_light_that_it_gets) {
    Rig *rig = *state;
    rig->sources.catches_shadow = true;
    rig->sources.stage = transform_rotate(vec3(1, 0, 0), 90);
    rig_stand(rig, origin, vec3(0, 0, 1));
    const char *const types[] = {"gradient", "studio"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Object *sky = rig_environment(rig, types[i]);
        object_set_transform(sky, "transform", transform_rotate(vec3(1, 2, 3), 50));
        rig_build(rig);
        Vec3 light = rig_irradiance(rig);
        assert_near(rig->lights.environment.ground_irradiance * 3 / (light.x + light.y + light.z),
                    1, 0.01);
    }
    DirectionSampler sampler = {rig, ground_direction, share_of_ground_light};
    assert_true(chi_square_p_value(&sampler, 1) > SIGNIFICANCE);
}

static void assert_refused(Rig *rig, const char *words) {
    assert_false(rig_try_build(rig));
    assert_contains(rig->report.message, words);
    report_clear(&rig->report);
}

TEST(a_map_that_cannot_be_used_is_an_error_at_its_line) {
    Rig *rig = *state;
    Object *map = rig_map(rig, "equirectangular", 4, 2, white);
    map->location = (Location){"scene.yaml", 7};
    object_set_text(map, "mapping", "equal_area");
    assert_refused(rig, "must be square");
    object_set_number(map, "width", 3);
    assert_refused(rig, "whole rows");
    object_unset(map, "pixels");
    assert_refused(rig, "'path' or 'pixels'");
    object_set_text(map, "path", "absent.hdr");
    assert_refused(rig, "absent.hdr");
    assert_refused(rig, "scene.yaml:7");
}

TEST(the_studio_is_neutral_turns_with_the_stage_and_keeps_colours_true) {
    Rig *rig = *state;
    Object *studio = rig_environment(rig, "studio");
    rig_build(rig);
    assert_samples_follow_density(rig, up, 0);
    rig_stand(rig, origin, vec3(0, 0.4, 1));
    Vec3 front = rig_irradiance(rig);
    assert_true(front.x == front.y && front.y == front.z);
    assert_near(front.x / M_PI, 0.95, 0.15);

    object_set_number(studio, "rotate", 90);
    rig->sources.stage = transform_rotate(vec3(1, 0, 0), 90); // The world has z up.
    rig_build(rig);
    rig_stand(rig, origin, vec3(1, 0, 0.4));
    assert_near(rig_irradiance(rig).x, front.x, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_sun_of_any_size_gives_its_irradiance),
        RIG_TEST(parallel_light_follows_the_cosine_and_cannot_be_seen),
        RIG_TEST(a_gradient_gives_its_irradiance_and_follows_its_density),
        RIG_TEST(map_samples_follow_their_density),
        RIG_TEST(a_white_map_gives_pi_even_where_it_is_sampled_in_cells),
        RIG_TEST(a_panorama_reads_from_left_to_right_and_turns_in_azimuth),
        RIG_TEST(an_equal_area_map_has_pbrts_layout),
        RIG_TEST(maps_have_no_seams),
        RIG_TEST(a_sun_beyond_half_floats_on_the_seam_keeps_its_energy_without_noise),
        RIG_TEST(samples_for_the_ground_follow_the_light_that_it_gets),
        RIG_TEST(a_map_that_cannot_be_used_is_an_error_at_its_line),
        RIG_TEST(the_studio_is_neutral_turns_with_the_stage_and_keeps_colours_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
