// Choosing among many lights: the tree, and the split between lamps and distant lights.
#include "kernel/light_rig.h"

static Vec3 random_point(Random *random, float reach) {
    Vec3 point;
    for (int i = 0; i < 3; i++)
        point.axis[i] = random_between(random, -reach, reach);
    return point;
}

// Triangles and spheres of many sizes and strengths, within about 5 of the origin.
static void scatter_emitters(Rig *rig, Random *random, int count, float size) {
    for (int i = 0; i < count; i++) {
        Vec3 a = random_point(random, 5), b = vec3_add(a, random_point(random, size));
        Vec3 c = vec3_add(a, random_point(random, size));
        float radiance = expf(random_between(random, -2, 2));
        if (i % 5 == 0)
            rig_sphere(rig, a, random_between(random, 0.2f, 0.5f) * size, radiance);
        else
            rig_triangle(rig, a, b, c, i % 7 ? SIDES_FRONT + i % 2 : SIDES_BOTH, radiance);
    }
}

static void add_every_other_kind(Rig *rig) {
    rig_light(rig, "point", vec3(1, 2, 0));
    rig_light(rig, "spot", vec3(0, 3, 1));
    rig_light(rig, "directional", vec3(-1, 1, 0));
    object_set_number(rig_light(rig, "sun", vec3(1, 1, 1)), "size", 40);
    rig_environment(rig, "gradient");
}

TEST(samples_of_all_kinds_together_follow_their_density) {
    Rig *rig = *state;
    scatter_emitters(rig, &(Random){1}, 12, 3);
    add_every_other_kind(rig);
    for (int by_power = 0; by_power < 2; by_power++) {
        rig->sources.choose_by_power = by_power;
        rig_build(rig);
        rig_stand(rig, origin, by_power ? origin : vec3(1, 3, 0));
        assert_samples_follow_density(rig, up, 0);
    }
}

TEST(a_sample_has_the_density_that_its_point_is_given) {
    Rig *rig = *state;
    Random random = {2};
    scatter_emitters(rig, &random, RIG_ROOM, 0.3f);
    add_every_other_kind(rig);
    rig_build(rig);
    int compared = 0;
    for (int i = 0; i < 5000; i++) {
        Vec3 point = random_point(&random, 6);
        rig_stand(rig, point, random_point(&random, (float)(i % 2)));
        LightSample sample = rig_draw(rig, &random);
        vmask on_emitter = (sample.pdf > 0) & ~sample.is_distant & ~sample.is_delta;
        vfloat pdf = emitter_pdf(&rig->lights, &rig->receiver, sample.primitive % RIG_ROOM,
                                 sample.point, on_emitter);
        assert_true(all(~on_emitter | (vabs(pdf / sample.pdf - 1) < 1e-3f)));
        compared += any(on_emitter);
    }
    assert_true(compared > 1500);
}

static bool can_light(const Rig *rig, const Lamp *lamp) {
    Vec3 offset = vec3_sub(first_lane(rig->receiver.point), vec3_load(lamp->position));
    if (vec3_dot(offset, first_lane(rig->receiver.normal)) >= 0)
        return false;
    if (lamp->flags & LAMP_PUNCTUAL)
        return 1 - vec3_dot(vec3_normalize(offset), vec3_load(lamp->spot.axis)) <
               lamp->spot.edge_depth;
    return lamp->flags & LAMP_SPHERE ||
           lamp->flags &
               (vec3_dot(offset, vec3_load(lamp->triangle.normal)) > 0 ? LAMP_FRONT : LAMP_BACK);
}

static void assert_no_lamp_is_missed(Rig *rig, Random *random) {
    rig_build(rig);
    const Lights *lights = &rig->lights;
    for (int i = 0; i < 200; i++) {
        Vec3 point = random_point(random, i % 2 ? 5 : 30);
        rig_stand(rig, point, random_point(random, 1));
        double sum = 0;
        for (int32_t lamp = 0; lamp < (int32_t)lights->lamps.records.count; lamp++) {
            float chance = lamps_chance(lights, &rig->receiver, splat_int(lamp), ALL_LANES)[0];
            sum += chance;
            if (can_light(rig, &lights->lamps.records.items[lamp]))
                assert_true(chance > 0 && lamps_irradiance(lights, &rig->receiver)[0] > 0);
        }
        assert_true(sum < 1.0001);
    }
}

TEST(the_tree_never_rules_out_a_lamp_that_shines_on_the_receiver) {
    Rig *rig = *state;
    Random random = {3};
    scatter_emitters(rig, &random, 300, 1);
    assert_no_lamp_is_missed(rig, &random);

    for (size_t i = 0; i < rig->sources.emitter_count; i++)
        rig->emitters[i].sides = SIDES_BOTH;
    assert_no_lamp_is_missed(rig, &random);

    rig_clear(rig);
    for (int i = 0; i < 300; i++) {
        Vec3 from = random_point(&random, 5);
        Object *spot = rig_light(rig, "spot", from);
        object_set_vec3(spot, "at", vec3_add(vec3_sub(from, up), random_point(&random, 0.3f)));
        object_set_number(spot, "angle", random_between(&random, 1, i % 10 ? 40 : 170));
    }
    assert_no_lamp_is_missed(rig, &random);
}

// The second moment of a sample's irradiance, over the square of the first: 1 at best.
static double relative_second_moment(const Rig *rig) {
    enum { DRAWS = 40000 / LANES };
    Random random = {4};
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        LightSample sample = rig_draw(rig, &random);
        vfloat cosine = vmax(dot(sample.direction, rig->receiver.normal), 0);
        vfloat light = only_where(sample.pdf > 0, sample.radiance.rgb.y * cosine / sample.pdf);
        sum += lane_sum(light);
        squares += lane_sum(square(light));
    }
    return squares * DRAWS * LANES / (sum * sum);
}

TEST(the_tree_gives_the_sum_of_its_lamps_with_little_noise) {
    Rig *rig = *state;
    double expected = 0;
    for (int row = -16; row < 16; row++) {
        for (int column = -16; column < 16; column++) {
            Vec3 at = vec3(row + 0.3, 1, column + 0.1);
            rig_light(rig, "point", at);
            expected += pow(vec3_length(at), -3);
        }
    }
    rig_build(rig);
    rig_stand(rig, origin, up);
    assert_near(rig_irradiance(rig).x / expected, 1, 0.01);
    double with_tree = relative_second_moment(rig);
    rig->sources.choose_by_power = true;
    rig_build(rig);
    assert_near(rig_irradiance(rig).x / expected, 1, 0.01);
    assert_true(with_tree < 3 && relative_second_moment(rig) > 10 * with_tree);
}

TEST(lamps_in_one_place_add_up) {
    Rig *rig = *state;
    for (int i = 0; i < 1000; i++)
        rig_light(rig, "point", up);
    rig_build(rig);
    rig_stand(rig, origin, up);
    assert_near(rig_irradiance(rig).x, 1000, 0.01);
}

TEST(a_light_beyond_the_range_of_floats_leaves_the_others_alone) {
    Rig *rig = *state;
    for (int i = 0; i < 8; i++)
        rig_light(rig, "point", up);
    rig->placed[3].to_world = transform_translate(vec3(1e300, 0, 0));
    rig_build(rig);
    rig_stand(rig, origin, up);
    assert_near(rig_irradiance(rig).x, 7, 1e-4);
}

TEST(the_tree_is_the_same_on_any_number_of_threads) {
    Rig *rig = *state;
    scatter_emitters(rig, &(Random){5}, RIG_ROOM, 0.3f);
    rig_build(rig);
    Pool *pool = pool_create(3);
    Lights shared;
    cache_free(&rig->cache);
    assert_true(lights_build(&rig->sources, pool, &shared));
    assert_memory_equal(shared.lamps.nodes.items, rig->lights.lamps.nodes.items, sizeof(LampNode));
    assert_memory_equal(shared.lamps.records.items, rig->lights.lamps.records.items,
                        RIG_ROOM * sizeof(Lamp));
    lights_free(&shared);
    pool_destroy(pool);
}

TEST(neither_lamps_nor_the_sky_starve_the_other) {
    Rig *rig = *state;
    Object *point = rig_light(rig, "point", up);
    rig_environment(rig, "constant");
    for (int exponent = -6; exponent <= 6; exponent += 3) {
        object_set_number(point, "intensity", pow(10, exponent));
        rig_build(rig);
        rig_stand(rig, origin, up);
        double sky_share = rig_density(rig, lanes_of(up))[0] * M_PI;
        assert_near(sky_share, 0.44, 0.32);
        assert_near(rig_irradiance(rig).x / (M_PI + pow(10, exponent)), 1, 1e-4);
    }
    rig_stand(rig, vec3(0, 2, 0), up);
    assert_near(rig_density(rig, lanes_of(up))[0] * M_PI, 1, 1e-6);
}

TEST(a_scene_whose_lights_are_all_dark_is_empty) {
    Rig *rig = *state;
    rig_sphere(rig, up, 0.5, 0);
    rig_triangle(rig, up, up, origin, SIDES_BOTH, 1);
    object_set_number(rig_light(rig, "sun", up), "irradiance", 0);
    object_set_vec3(rig_environment(rig, "studio"), "strength", origin);
    rig_build(rig);
    rig_stand(rig, origin, up);
    assert_true(rig->lights.is_empty);
    assert_true(
        all((rig_draw(rig, &(Random){1}).pdf == 0) & (rig_density(rig, lanes_of(up)) == 0)));
}

// Keeps the first lane, and fills the others with any bits or, if they are active, other numbers.
static void disturb(vfloat *x, Random *random, bool are_active) {
    for (int lane = 1; lane < LANES; lane++) {
        uint32_t bits = random_bits(random) | (lane % 2 ? 0 : 0x7f800000);
        (*x)[lane] = are_active ? random_float(random) : ((vfloat)splat_uint(bits))[0];
    }
}

TEST(a_lane_does_not_depend_on_its_neighbours_even_if_they_hold_garbage) {
    Rig *rig = *state;
    Random random = {6};
    scatter_emitters(rig, &random, 40, 2);
    add_every_other_kind(rig);
    rig_environment(rig, "studio");
    rig_build(rig);
    for (int i = 0; i < 4000; i++) {
        Vec3 point = random_point(&random, 4);
        rig_stand(rig, point, random_point(&random, 1));
        vfloat u[3];
        for (int k = 0; k < 3; k++)
            u[k] = splat(random_float(&random));
        Receiver *at = &rig->receiver;
        LightSample alone = lights_sample(&rig->lights, at, u[0], (V2){u[1], u[2]}, ALL_LANES);
        vfloat *inputs[] = {&u[0], &u[1], &u[2], &at->point.x, &at->point.y, &at->normal.z};
        for (size_t k = 0; k < COUNT_OF(inputs); k++)
            disturb(inputs[k], &random, i % 2);
        vmask active = (lane_numbers() == 0) | mask_if(i % 2);
        LightSample among = lights_sample(&rig->lights, at, u[0], (V2){u[1], u[2]}, active);
        vmask same = (among.direction.x == alone.direction.x) &
                     (among.radiance.rgb.x == alone.radiance.rgb.x) &
                     (alone.is_distant | (among.target.y == alone.target.y));
        assert_true(among.pdf[0] == alone.pdf[0] && (same[0] || alone.pdf[0] == 0));
        assert_true(all(active | (among.pdf == 0)));
        assert_true(all(is_finite(distant_evaluate(&rig->lights, 0, at, at->point).pdf)));
        vint emitter = (vint)u[0] & ~active;
        assert_true(all(is_finite(emitter_pdf(&rig->lights, at, emitter, at->normal, active))));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(samples_of_all_kinds_together_follow_their_density),
        RIG_TEST(a_sample_has_the_density_that_its_point_is_given),
        RIG_TEST(the_tree_never_rules_out_a_lamp_that_shines_on_the_receiver),
        RIG_TEST(the_tree_gives_the_sum_of_its_lamps_with_little_noise),
        RIG_TEST(lamps_in_one_place_add_up),
        RIG_TEST(a_light_beyond_the_range_of_floats_leaves_the_others_alone),
        RIG_TEST(the_tree_is_the_same_on_any_number_of_threads),
        RIG_TEST(neither_lamps_nor_the_sky_starve_the_other),
        RIG_TEST(a_scene_whose_lights_are_all_dark_is_empty),
        RIG_TEST(a_lane_does_not_depend_on_its_neighbours_even_if_they_hold_garbage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
