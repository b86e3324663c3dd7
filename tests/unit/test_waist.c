// The opening that rays went through is found from the rays alone.
#include "base/random.h"
#include "check.h"
#include "render/learning/waist.h"

static Vec3 random_in_cube(Random *random) {
    double x = 2 * random_float(random) - 1, y = 2 * random_float(random) - 1;
    return vec3(x, y, 2 * random_float(random) - 1);
}

static Vec3 random_direction(Random *random) {
    Vec3 point = random_in_cube(random);
    while (vec3_length(point) > 1)
        point = random_in_cube(random);
    return vec3_normalize(point);
}

typedef struct {
    Vec3 center, normal, across, along; // The last two reach to its sides.
} Opening;

static Opening random_opening(Random *random, double size, double half_width, double half_length) {
    Vec3 normal = random_direction(random);
    Vec3 across = vec3_normalize(vec3_cross(normal, random_direction(random)));
    return (Opening){vec3_scale(random_in_cube(random), 10 * size), normal,
                     vec3_scale(across, size * half_width),
                     vec3_scale(vec3_cross(normal, across), size * half_length)};
}

// From a room in front of the opening to somewhere beyond it. The others go anywhere.
static void fill_bundle(Random *random, Opening opening, double size, double share,
                        Bundle *bundle) {
    *bundle = (Bundle){.count = MOST_BUNDLE_RAYS};
    for (size_t i = 0; i < bundle->count; i++) {
        Vec3 in_room =
            vec3_add(vec3_scale(opening.normal, 4), vec3_scale(random_in_cube(random), 2));
        Vec3 origin = vec3_add(opening.center, vec3_scale(in_room, size)),
             place = random_in_cube(random);
        Vec3 way = vec3_sub(vec3_add(opening.center, vec3_add(vec3_scale(opening.across, place.x),
                                                              vec3_scale(opening.along, place.y))),
                            origin);
        bool goes_through = random_float(random) < share;
        bundle->rays[i] =
            (BundleRay){origin, goes_through ? vec3_normalize(way) : random_direction(random),
                        vec3_length(way) * (1.75 + place.z / 2), 1, 0.4};
    }
}

static void assert_is_found(uint64_t seed, double size, double half_width, double half_length) {
    static Bundle bundle;
    Random random = {seed};
    Opening opening = random_opening(&random, size, half_width, half_length);
    fill_bundle(&random, opening, size, 0.6, &bundle);
    Waist waist;
    assert_true(bundle_find_waist(&bundle, NULL, &waist));
    assert_near(waist.share, 0.6, 0.12);
    assert_true(vec3_length(vec3_sub(waist.center, opening.center)) < 0.2 * size * half_length);
    // It has a margin on purpose.
    assert_near(vec3_length(waist.axes[0]) / (size * half_width), 1.3, 0.3);
    assert_near(vec3_length(waist.axes[1]) / (size * half_length), 1.3, 0.3);
    if (half_length > half_width)
        assert_true(fabs(vec3_dot(vec3_normalize(waist.axes[1]), vec3_normalize(opening.along))) >
                    0.995);
}

TEST(a_window_is_found_among_stray_rays) {
    for (uint64_t seed = 1; seed <= 6; seed++)
        assert_is_found(seed, 1, 0.5, 0.5);
}

TEST(a_slit_is_found_at_any_scale) {
    for (uint64_t seed = 1; seed <= 6; seed++)
        assert_is_found(seed, pow(1000, (double)(seed % 3) - 1), 0.06, 1);
}

TEST(rays_that_go_everywhere_have_no_waist) {
    static Bundle bundle;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        Random random = {seed};
        fill_bundle(&random, random_opening(&random, 1, 1, 1), 1, 0, &bundle);
        assert_false(bundle_find_waist(&bundle, NULL, &(Waist){0}));
    }
}

TEST(rays_that_meet_in_a_point_give_a_waist_with_some_area) {
    static Bundle bundle;
    Random random = {1};
    Opening point = random_opening(&random, 1, 0, 0);
    fill_bundle(&random, point, 1, 1, &bundle);
    Waist waist;
    assert_true(bundle_find_waist(&bundle, NULL, &waist));
    assert_true(vec3_length(vec3_sub(waist.center, point.center)) < 0.01);
    assert_true(waist.solid_angle > 1e-5 && waist.solid_angle < 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_is_found_among_stray_rays),
        cmocka_unit_test(a_slit_is_found_at_any_scale),
        cmocka_unit_test(rays_that_go_everywhere_have_no_waist),
        cmocka_unit_test(rays_that_meet_in_a_point_give_a_waist_with_some_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
