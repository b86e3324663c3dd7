// The physical sky, against what is known of the real one.
#include "compile/light/atmosphere.h"
#include "image/color.h"
#include "kernel/light_rig.h"

static Atmosphere *make_air(Rig *rig, double haze, double albedo) {
    Atmosphere *air = ARENA_NEW(&rig->sources.scene->arena, Atmosphere, 1);
    atmosphere_init(air, haze, vec3(albedo, albedo, albedo), 90, NULL);
    air->ozone = (Bands){0};
    return air;
}

static double optical_depth(const Atmosphere *air, double cosine, int band) {
    Sightline line;
    atmosphere_look(air, 0, cosine, &line);
    return -log((double)line.transmittance.band[band]);
}

// Hansen and Travis 1974, equation 2.29.
TEST(clean_air_has_the_published_rayleigh_optical_depth) {
    Atmosphere *air = make_air(*state, 0, 0);
    FOR_BANDS (i) {
        double k = pow(band_nanometres(i) / 1000, -2);
        double published = 0.008569 * k * k * (1 + 0.0113 * k + 0.00013 * k * k);
        assert_near(optical_depth(air, 1, i) / published, 1, 0.01);
    }
}

// Kasten and Young 1989. Theirs includes refraction, which lengthens the lowest paths.
TEST(slanting_paths_have_the_published_air_mass) {
    Atmosphere *air = make_air(*state, 0, 0);
    for (int degrees = 30; degrees <= 90; degrees += 10) {
        double cosine = fmax(cos(radians(degrees)), 0);
        double published = 1 / (cosine + 0.50572 * pow(96.07995 - degrees, -1.6364));
        assert_near(optical_depth(air, cosine, 4) / optical_depth(air, 1, 4) / published, 1,
                    degrees < 90 ? 0.015 : 0.1);
    }
}

static Object *rig_sky(Rig *rig, double sun_elevation, double haze) {
    Object *sky = rig_environment(rig, "sky");
    object_set_number(sky, "sun_elevation", sun_elevation);
    object_set_number(sky, "sun_azimuth", 90);
    object_set_number(sky, "haze", haze);
    rig_build(rig);
    rig_stand(rig, origin, up);
    return sky;
}

static Vec3 without_sun(Rig *rig, Object *sky) {
    object_set_number(sky, "sun_size", 0);
    rig_build(rig);
    assert_int_equal(rig->lights.distant_count, 1);
    return rig_irradiance(rig);
}

TEST(midday_is_white_near_one_and_mostly_from_the_sun) {
    Rig *rig = *state;
    Object *sky = rig_sky(rig, 75, 1);
    Vec3 all = rig_irradiance(rig), skylight = without_sun(rig, sky);
    for (int c = 0; c < 3; c++)
        assert_near(all.axis[c] / M_PI, 1, 0.05);
    assert_near(color_luminance(skylight) / color_luminance(all), 0.14, 0.05);
    assert_true(skylight.z > 1.3 * skylight.y && skylight.y > 1.2 * skylight.x);
}

// Rayleigh scattering sends as much up as down, so over black ground the sky gives about half of
// what the sun loses. Blue is tested, which ozone leaves alone.
TEST(clean_air_sends_down_half_of_what_it_scatters) {
    Rig *rig = *state;
    Object *sky = rig_sky(rig, 90, 0);
    object_set_vec3(sky, "ground_albedo", origin);
    rig_build(rig);
    double all = rig_irradiance(rig).z, skylight = without_sun(rig, sky).z;
    double depth_at_450 = 0.2212;
    assert_near(skylight / (all - skylight), expm1(depth_at_450) / 2, 0.012);
}

TEST(the_sun_reddens_and_dims_as_it_sets) {
    Rig *rig = *state;
    Vec3 before = vec3(INFINITY, INFINITY, INFINITY);
    double blueness = 1;
    const double elevations[] = {60, 20, 8, 3};
    for (size_t i = 0; i < COUNT_OF(elevations); i++) {
        rig_sky(rig, elevations[i], 1);
        Vec3 sun = rig_seen(rig, 1, vec3(1, tan(radians(elevations[i])), 0));
        assert_true(sun.x < before.x && sun.z / sun.x < blueness);
        before = sun;
        blueness = sun.z / sun.x;
    }
    assert_true(blueness < 0.1);
}

// At the end of civil twilight the ground gets about 3 lux, against 110,000 at midday.
TEST(twilight_is_blue_and_as_dim_as_the_real_one) {
    Rig *rig = *state;
    rig_sky(rig, -6, 1);
    assert_int_equal(rig->lights.suns.count, 0);
    Vec3 light = rig_irradiance(rig);
    assert_near(log10(color_luminance(light) / M_PI * 110000), log10(3), 0.5);
    assert_true(light.z > light.x);
    assert_true(rig_seen(rig, 0, vec3(1, 0.05, 0)).x > 10 * rig_seen(rig, 0, vec3(-1, 0.05, 0)).x);
}

TEST(haze_moves_light_from_the_sun_to_the_sky_and_adds_none) {
    Rig *rig = *state;
    double all_before = INFINITY, share_before = 0;
    const double hazes[] = {0, 10, 30, 100};
    for (size_t i = 0; i < COUNT_OF(hazes); i++) {
        Object *sky = rig_sky(rig, 50, hazes[i]);
        double all = rig_irradiance(rig).y, share = without_sun(rig, sky).y / all;
        assert_true(all < all_before && share > share_before);
        all_before = all;
        share_before = share;
    }
}

TEST(the_land_reflects_its_albedo) {
    Rig *rig = *state;
    object_set_vec3(rig_sky(rig, 40, 1), "ground_albedo", vec3(0.8, 0.5, 0.2));
    rig_build(rig);
    Vec3 light = rig_irradiance(rig), land = rig_seen(rig, 0, vec3(0, -1, 0));
    assert_near(land.x * M_PI / light.x, 0.8, 0.01);
    assert_near(land.z * M_PI / light.z, 0.2, 0.01);
}

TEST(sun_and_sky_samples_follow_their_density) {
    Rig *rig = *state;
    object_set_number(rig_sky(rig, 20, 2), "sun_size", 25);
    rig_build(rig);
    assert_samples_follow_density(rig, up, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(clean_air_has_the_published_rayleigh_optical_depth),
        RIG_TEST(slanting_paths_have_the_published_air_mass),
        RIG_TEST(midday_is_white_near_one_and_mostly_from_the_sun),
        RIG_TEST(clean_air_sends_down_half_of_what_it_scatters),
        RIG_TEST(the_sun_reddens_and_dims_as_it_sets),
        RIG_TEST(twilight_is_blue_and_as_dim_as_the_real_one),
        RIG_TEST(haze_moves_light_from_the_sun_to_the_sky_and_adds_none),
        RIG_TEST(the_land_reflects_its_albedo),
        RIG_TEST(sun_and_sky_samples_follow_their_density),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
