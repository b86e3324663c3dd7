// What surrounds a bare model, and files that place other files.
#include "models.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
#define PLACING(path) "objects: [{type: file, path: " path "}]\n"

static Object *first_in(const Object *file) {
    return object_link(file->contents, "objects");
}

TEST(a_model_gets_a_studio_unless_the_user_has_chosen) {
    load("a.obj", TRIANGLE);
    assert_string_equal(bench.scene->slots[SLOT_ENVIRONMENT]->type->name, "studio");
    assert_string_equal(object_text(bench.scene->slots[SLOT_STAGE], "ground"), "shadow");
    assert_vec3(object_vec3(bench.scene->slots[SLOT_IMAGE], "background"), 1, 1, 1, 0);
    object_set_text(fresh_scene()->slots[SLOT_STAGE], "ground", "none");
    assert_true(formats_load(&bench.loader, "a.obj", NULL));
    assert_string_equal(object_text(bench.scene->slots[SLOT_STAGE], "ground"), "none");
    load("a.yaml", PLACING("a.obj"));
    assert_null(bench.scene->slots[SLOT_ENVIRONMENT]);
}

TEST(a_file_is_read_once_for_the_same_options) {
    put("a.obj", TRIANGLE);
    load("a.yaml", "objects: [{type: file, path: a.obj}, {type: file, path: a.obj}, {type: file, "
                   "path: a.obj, time: 0}]");
    assert_ptr_equal(shape_at(0)->contents, shape_at(1)->contents);
    assert_ptr_not_equal(shape_at(0)->contents, shape_at(2)->contents);
}

TEST(moving_or_painting_a_file_keeps_what_was_read) {
    put("a.obj", TRIANGLE);
    Object *file = load("a.yaml", PLACING("a.obj"));
    const Object *contents = file->contents;
    object_set_transform(file, "transform", transform_scale(vec3(2, 2, 2)));
    object_set_object(file, "material", object_create(bench.scene, KIND_MATERIAL, "metal"));
    object_set_number(file, "time", 1);
    assert_ptr_equal(file->contents, contents);
    object_set_text(file, "path", "a.obj");
    assert_null(file->contents);
}

TEST(a_file_that_is_read_again_takes_its_old_materials_with_it) {
    put("a.mtl", "newmtl paint\nnewmtl rust\n");
    put("a.obj", "mtllib a.mtl\nusemtl paint\n" TRIANGLE "usemtl rust\nf 1 3 2\n");
    put("b.obj", "mtllib a.mtl\nusemtl paint\n" TRIANGLE);
    put("inner.yaml", PLACING("a.obj"));
    Object *file = load("a.yaml", "materials: {own: {type: metal}}\n" PLACING("inner.yaml"));
    assert_non_null(scene_named(bench.scene, SECTION_MATERIALS, "rust"));
    object_set_text(file, "path", "b.obj");
    assert_true(formats_refresh(&bench.loader, NULL));
    assert_int_equal(bench.scene->sections[SECTION_MATERIALS].count, 2);
    assert_null(scene_named(bench.scene, SECTION_MATERIALS, "rust"));
    assert_ptr_equal(scene_named(bench.scene, SECTION_MATERIALS, "paint"),
                     object_link(first_in(file), "material"));
}

TEST(a_placed_file_stands_up_again_when_the_stage_turns) {
    put("a.obj", TRIANGLE);
    Object *file = load("a.yaml", PLACING("a.obj"));
    for (int is_z = 1; is_z >= 0; is_z--) {
        object_set_text(bench.scene->slots[SLOT_STAGE], "up", is_z ? "z" : "y");
        assert_true(formats_refresh(&bench.loader, NULL));
        Transform stand = object_transform(file->contents, "transform");
        assert_vec3(transform_vector(&stand, vec3(0, 1, 0)), 0, !is_z, is_z, 0);
    }
}

// A triangle that rises by 1 in a second. The buffer holds 0 0 0, 0 1 0, 1 0 0 as floats.
static const char riser[] =
    "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"mesh\": 0}],"
    "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
    "\"animations\": [{\"samplers\": [{\"input\": 1, \"output\": 2}], \"channels\": "
    "[{\"sampler\": 0, \"target\": {\"node\": 0, \"path\": \"translation\"}}]}],"
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": "
    "3},"
    "{\"bufferView\": 0, \"byteOffset\": 12, \"componentType\": 5126, \"type\": \"SCALAR\", "
    "\"count\": 2}, {\"bufferView\": 0, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": "
    "2}],"
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"buffers\": [{\"byteLength\": 36, "
    "\"uri\": \"data:;base64,AAAAAAAAAAAAAAAAAAAAAAAAgD8AAAAAAACAPwAAAAAAAAAA\"}]}";

static double height_of(const Object *instance) {
    return object_transform(instance, "transform").m[1][3];
}

TEST(a_loaded_file_takes_new_times_in_the_same_memory_after_it_is_deleted) {
    Object *triangle = load("a.gltf", riser), *import = bench.scene->slots[SLOT_IMPORT];
    assert_int_equal(remove("a.gltf"), 0);
    object_set_number(import, "time", 0);
    size_t used = bench.scene->heap.slab.bytes_in_use;
    for (int eighths = 8; eighths > 0; eighths--) {
        double time = eighths / 8.0;
        object_set_number(import, "time", time);
        assert_true(formats_refresh(&bench.loader, NULL));
        assert_near(height_of(triangle), time, 0);
    }
    assert_int_equal(bench.scene->heap.slab.bytes_in_use, used);
    object_unset(import, "time");
    assert_true(formats_refresh(&bench.loader, NULL));
    assert_near(height_of(triangle), 0, 0);
    object_set_text(import, "animation", "0");
    assert_true(formats_refresh(&bench.loader, NULL));
    assert_contains(bench.warnings, "import.animation is ignored; set it before loading");
}

TEST(shapes_that_share_a_file_part_when_their_times_do) {
    put("a.gltf", riser);
    load("a.yaml", "objects: [{type: file, path: a.gltf}, {type: file, path: a.gltf}]");
    object_set_number(shape_at(0), "time", 0.5);
    object_set_number(bench.scene->slots[SLOT_IMPORT], "time", 0.25);
    assert_true(formats_refresh(&bench.loader, NULL));
    assert_near(height_of(first_in(shape_at(0))), 0.5, 0);
    assert_near(height_of(first_in(shape_at(1))), 0.25, 0);
}

TEST(a_placed_file_stands_upright_through_any_nesting) {
    put("z.stl", "facet vertex 0 0 0 vertex 1 0 0 vertex 0 0 1 endsolid");
    put("y.yaml", PLACING("z.stl"));
    Object *outer = load("z.yaml", "stage: {up: z}\n" PLACING("y.yaml"));
    Transform to_z = object_transform(outer->contents, "transform");
    Transform to_y = object_transform(first_in(outer)->contents, "transform");
    assert_vec3(transform_vector(&to_y, vec3(1, 0, 2)), 1, 2, 0, 0);
    assert_vec3(transform_vector(&to_z, vec3(1, 2, 0)), 1, 0, 2, 0);
    assert_near(transform_determinant(&to_y), 1, 0);
}

TEST(materials_are_replaced_by_name_and_a_typo_is_pointed_out) {
    put("a.mtl", "newmtl paint\n");
    put("a.obj", "mtllib a.mtl\nusemtl paint\n" TRIANGLE);
    Object *file = load("a.yaml", "objects: [{type: file, path: a.obj, materials: {paint: {type: "
                                  "glass}, pant: {type: metal}}}]");
    assert_string_equal(object_link(first_in(file), "material")->type->name, "glass");
    assert_contains(bench.warnings, "no material 'pant' to replace; did you mean 'paint'?");
    load("a.yaml", PLACING("a.obj, material: {type: metal}, materials: {paint: {type: glass}}"));
    assert_contains(bench.warnings, "a.yaml:1: 'material' replaces every material");
}

TEST(a_choice_that_only_gltf_offers_is_not_dropped_in_silence) {
    put("a.obj", TRIANGLE);
    load("a.yaml", PLACING("a.obj, time: 1")); // Frames give a time to every file.
    assert_string_equal(bench.warnings, "");
    load("a.yaml", PLACING("a.obj, animation: Run"));
    assert_contains(bench.warnings, "a.obj: 'animation' is ignored");
    object_set_text(fresh_scene()->slots[SLOT_IMPORT], "variant", "Navy");
    assert_true(formats_load(&bench.loader, "a.yaml", NULL));
    assert_contains(bench.warnings, "a.yaml: 'variant' is ignored");
}

TEST(cycles_deep_nesting_and_missing_files_are_errors) {
    put("b.yaml", "\n" PLACING("./a.yaml"));
    assert_load_fails("a.yaml", PLACING("b.yaml"), "would be placed inside itself");
    assert_load_fails("a.yaml", "\n" PLACING("gone.obj"), "a.yaml:2: cannot read gone.obj");
    assert_load_fails("a.yaml", "objects: [{type: file}]", "needs a 'path'");
    for (int i = 0; i < 30; i++) {
        char path[32], text[64];
        snprintf(path, sizeof path, "%d.yaml", i);
        snprintf(text, sizeof text, PLACING("%d.yaml"), i + 1);
        put(path, text);
    }
    assert_load_fails("0.yaml", NULL, "more than 16 deep");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_gets_a_studio_unless_the_user_has_chosen),
        cmocka_unit_test(a_file_is_read_once_for_the_same_options),
        cmocka_unit_test(moving_or_painting_a_file_keeps_what_was_read),
        cmocka_unit_test(a_file_that_is_read_again_takes_its_old_materials_with_it),
        cmocka_unit_test(a_placed_file_stands_up_again_when_the_stage_turns),
        cmocka_unit_test(a_loaded_file_takes_new_times_in_the_same_memory_after_it_is_deleted),
        cmocka_unit_test(shapes_that_share_a_file_part_when_their_times_do),
        cmocka_unit_test(a_placed_file_stands_upright_through_any_nesting),
        cmocka_unit_test(materials_are_replaced_by_name_and_a_typo_is_pointed_out),
        cmocka_unit_test(a_choice_that_only_gltf_offers_is_not_dropped_in_silence),
        cmocka_unit_test(cycles_deep_nesting_and_missing_files_are_errors),
    };
    return cmocka_run_group_tests(tests, open_workbench, close_workbench);
}
