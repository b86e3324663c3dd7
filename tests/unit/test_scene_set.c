// ir_scene_set, as a program that goes on after a refusal sees it.
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "irradia.h"

static double radius_of(ir_scene *scene, const char *path) {
    ir_object *shape;
    double radius;
    assert_int_equal(ir_scene_find(scene, path, &shape), IR_OK);
    assert_int_equal(ir_get_numbers(shape, "radius", &radius, 1), IR_OK);
    return radius;
}

TEST(a_refused_value_leaves_the_member_as_it_was) {
    ir_context *context = ir_context_create();
    ir_scene *scene;
    assert_int_equal(ir_scene_create(context, &scene), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "{type: sphere, radius: 2}"), IR_OK);

    static const char *const refused[] = {"{type: disk, radius: 3, segments: 1}", "{radius: 3}",
                                          "{type: file, path: a.obj, bad: 1}", "{type: disk", ""};
    for (size_t i = 0; i < sizeof refused / sizeof refused[0]; i++) {
        assert_int_equal(ir_scene_set(scene, "objects.ball", refused[i]), IR_ERROR);
        assert_int_equal(ir_scene_set(scene, "objects.new", refused[i]), IR_ERROR);
        assert_near(radius_of(scene, "objects.ball"), 2, 0);
    }
    const char *json;
    assert_int_equal(ir_scene_describe(scene, &json), IR_OK);
    assert_contains(json, "\"objects\": 1,");
    assert_contains(json, "\"spheres\": 1,");
    ir_scene_destroy(scene);
    ir_context_destroy(context);
}

static void assert_holds(ir_scene *scene, const char *path, const char *expected) {
    const char *json;
    assert_int_equal(ir_scene_get(scene, path, &json), IR_OK);
    assert_string_equal(json, expected);
}

TEST(members_are_added_read_and_removed_by_path) {
    ir_context *context = ir_context_create();
    ir_scene *scene;
    const char *json;
    assert_int_equal(ir_scene_create(context, &scene), IR_OK);
    static const char *const added[] = {
        "{type: sphere, name: ball, radius: 0.1}", "{type: file, path: absent.obj}",
        "{type: group, objects: [ball, {type: disk, material: {type: glass}}]}"};
    for (size_t i = 0; i < sizeof added / sizeof added[0]; i++)
        assert_int_equal(ir_scene_set(scene, "objects.+", added[i]), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.+", added[0]), IR_ERROR);
    assert_holds(scene, "objects", "[\"ball\", \"1\", \"2\"]");
    assert_holds(scene, "objects.0", "{\"type\": \"sphere\", \"radius\": 0.10000000000000001}");
    assert_holds(scene, "objects.-1.objects", "[\"ball\", \"<disk shape>\"]");
    assert_holds(scene, "objects.-1.objects.1.material.ior", "1.5");
    assert_holds(scene, "camera.from", "null");
    static const char *const absent[] = {"",
                                         "objects.3",
                                         "objects.-4",
                                         "objects.2.objects.2",
                                         "objects.ball.size",
                                         "environment.type"};
    for (size_t i = 0; i < sizeof absent / sizeof absent[0]; i++)
        assert_int_equal(ir_scene_get(scene, absent[i], &json), IR_ERROR);

    assert_int_equal(ir_scene_set(scene, "objects.1", "null"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "null"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "null"), IR_ERROR);
    assert_holds(scene, "objects", "[\"0\"]");
    assert_int_equal(ir_scene_describe(scene, &json), IR_OK);
    assert_contains(json, "\"spheres\": 1,");
    ir_scene_destroy(scene);
    ir_context_destroy(context);
}

TEST(a_refused_map_of_settings_changes_nothing) {
    ir_context *context = ir_context_create();
    ir_scene *scene;
    assert_int_equal(ir_scene_create(context, &scene), IR_OK);
    assert_int_equal(ir_scene_set(scene, "render", "{spp: 3, seed: 4}"), IR_OK);
    static const char *const refused[] = {"{spp: 9, bounces: 2, seed: -1}", "{spp: null, bad: 1}",
                                          "{seed: 5, spp: 7, medium: fog}"};
    for (size_t i = 0; i < sizeof refused / sizeof refused[0]; i++) {
        assert_int_equal(ir_scene_set(scene, "render", refused[i]), IR_ERROR);
        assert_holds(scene, "render", "{\"spp\": 3, \"seed\": 4}");
    }
    ir_scene_destroy(scene);
    ir_context_destroy(context);
}

TEST(a_refused_camera_changes_nothing) {
    ir_context *context = ir_context_create();
    ir_scene *scene;
    assert_int_equal(ir_scene_create(context, &scene), IR_OK);
    assert_int_equal(ir_scene_set(scene, "camera", "{fov: 30}"), IR_OK);
    assert_int_equal(ir_scene_set_camera(scene, "{\"transform_matrix\": [[1,0,0,0], [0,1,0,0], "
                                                "[0,0,1,5]], \"w\": 20, \"h\": 10, \"type\": "
                                                "\"orthographic\", \"size\": [-1, 1]}"),
                     IR_ERROR);
    assert_holds(scene, "image", "{}");
    assert_holds(scene, "camera", "{\"type\": \"perspective\", \"fov\": 30.0}");
    ir_scene_destroy(scene);
    ir_context_destroy(context);
}

TEST(a_change_of_many_calls_is_taken_back_whole) {
    ir_context *context = ir_context_create();
    ir_scene *scene;
    ir_object *cloud, *added;
    const char *json;
    const float two[] = {0, 0, 0, 9, 0, 0}, one[] = {1, 1, 1};
    assert_int_equal(ir_scene_create(context, &scene), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "{type: sphere, radius: 2}"), IR_OK);
    assert_int_equal(ir_scene_add(scene, "objects", "spheres", "cloud", &cloud), IR_OK);
    assert_int_equal(ir_set_array(cloud, "centers", IR_FLOAT32, two, 2, 0), IR_OK);
    assert_int_equal(ir_scene_describe(scene, &json), IR_OK);
    char *before = strdup(json);

    assert_int_equal(ir_scene_begin_change(scene), IR_OK);
    for (int i = 0; i < 2; i++)
        assert_int_equal(ir_set_array(cloud, "centers", IR_FLOAT32, one, 1, 0), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball.radius", "5"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball.type", "box"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "null"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.ball", "{type: file, path: a.obj}"), IR_OK);
    assert_int_equal(ir_scene_set(scene, "objects.+", "{type: sphere, radius: -1}"), IR_ERROR);
    assert_int_equal(ir_scene_add(scene, "environment", "sky", NULL, &added), IR_OK);
    assert_holds(scene, "objects", "[\"cloud\", \"ball\"]");
    assert_contains(ir_scene_next_input(scene, NULL), "/a.obj");
    assert_int_equal(ir_scene_describe(scene, &json), IR_ERROR);
    ir_scene_end_change(scene, 0);

    assert_contains(ir_error(context), "ir_scene_end_change");
    assert_null(ir_scene_next_input(scene, NULL));
    assert_near(radius_of(scene, "objects.ball"), 2, 0);
    assert_holds(scene, "environment", "null");
    assert_int_equal(ir_scene_describe(scene, &json), IR_OK);
    assert_string_equal(json, before);
    free(before);
    ir_scene_destroy(scene);
    ir_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_value_leaves_the_member_as_it_was),
        cmocka_unit_test(members_are_added_read_and_removed_by_path),
        cmocka_unit_test(a_refused_map_of_settings_changes_nothing),
        cmocka_unit_test(a_refused_camera_changes_nothing),
        cmocka_unit_test(a_change_of_many_calls_is_taken_back_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
