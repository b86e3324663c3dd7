// What is replaced or removed is freed, and what a program still holds is not.
#include "failing_malloc.h"
#include "irradia.h"
#include "models.h"

static ir_context *context;
static ir_scene *scene;

#define OK(call)                                                                                   \
    do {                                                                                           \
        if ((call) != IR_OK)                                                                       \
            fail_msg("%s", ir_error(context));                                                     \
    } while (0)

#define TRIANGLE "positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]"

// A triangle that rises by 1 in a second, has two variants and an embedded picture.
static const char gltf[] =
    "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0, 'name': 'riser'}],"
    "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'a'}, {'name': 'b'}]}},"
    "'materials': [{'name': 'one'}, {'name': 'two', 'emissiveTexture': {'index': 0}}],"
    "'textures': [{'source': 0}], 'images': [{'uri': "
    "'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAA"
    "AAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='}],"
    "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0, 'extensions':"
    "  {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [1]}]}}}]}],"
    "'animations': [{'samplers': [{'input': 1, 'output': 2}],"
    "  'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}],"
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 3},"
    "  {'bufferView': 0, 'byteOffset': 12, 'componentType': 5126, 'type': 'SCALAR', 'count': 2},"
    "  {'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 2}],"
    "'bufferViews': [{'buffer': 0, 'byteLength': 36}], 'buffers': [{'byteLength': 36,"
    "  'uri': 'data:;base64,AAAAAAAAAAAAAAAAAAAAAAAAgD8AAAAAAACAPwAAAAAAAAAA'}]}";

static int write_files(void **state) {
    if (open_workbench(state) != 0)
        return 1;
    char text[sizeof gltf];
    for (size_t i = 0; i < sizeof gltf; i++)
        text[i] = (char)(gltf[i] == '\'' ? '"' : gltf[i]);
    put("riser.gltf", text);
    put("a.mtl", "newmtl paint\nKd 1 0 0\n");
    put("a.obj", "mtllib a.mtl\no part\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    put("a.pbrt", "WorldBegin Material \"diffuse\" \"spectrum reflectance\" [300 .1 800 .9]\n"
                  "ObjectBegin \"o\" Shape \"disk\" ObjectEnd ObjectInstance \"o\"\n");
    put("nest.yaml", "objects: [{type: file, path: a.obj}, {type: file, path: riser.gltf}]");
    put("bad.yaml", "objects: [{type: mesh, " TRIANGLE "}, {type: sphere, radius: -1}]");
    return 0;
}

PRINTF_LIKE(2) static ir_status try_set(const char *path, const char *format, ...) {
    char value[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    return ir_scene_set(scene, path, value);
}

#define SET(...) OK(try_set(__VA_ARGS__))

static int open_scene(__attribute__((unused)) void **state) {
    context = ir_context_create();
    OK(ir_context_set(context, "threads", "1"));
    OK(ir_scene_create(context, &scene));
    SET("materials.paint2", "{color: 0.5}");
    SET("objects.sail", "{type: mesh, material: paint2, " TRIANGLE "}");
    return 0;
}

static int close_scene(__attribute__((unused)) void **state) {
    ir_scene_destroy(scene);
    ir_context_destroy(context);
    return 0;
}

static ir_object *find(const char *path) {
    ir_object *object;
    OK(ir_scene_find(scene, path, &object));
    return object;
}

static void remove_at(const char *path) {
    ir_object *object = find(path);
    OK(ir_object_remove(object));
    ir_object_release(object);
}

// Measuring reads and poses files, as making a render does.
static void read_files(void) {
    double low[3], high[3];
    ir_object *sail = find("objects.sail");
    OK(ir_get_bounds(sail, low, high));
    ir_object_release(sail);
}

static const char *get(const char *path) {
    const char *json;
    OK(ir_scene_get(scene, path, &json));
    return json;
}

// Edits, which each leave the scene as large as it was.

static void set_values(int i) {
    SET("materials.paint2.roughness", "0.%d", i);
    SET("materials.paint2.color", i % 2 ? "#102030" : "0.25");
    SET("image.tonemap", i % 2 ? "none" : "null");
    SET("objects.sail.transform", i % 2 ? "[{scale: 2}]" : "null");
    SET("objects.sail.type", "mesh");
    const char *text;
    ir_object *image = find("image");
    OK(ir_get_string(image, "tonemap", &text));
    ir_object_release(image);
}

static void replace_slots(int i) {
    SET("camera", "{from: [0, 0, %d], at: [0, 1, 0]}", i);
    SET("environment", i % 3 ? "{type: image, pixels: [[1, 1, 1]]}" : "none");
    ir_object *environment;
    OK(ir_scene_add(scene, "environment", "image", NULL, &environment));
    OK(ir_set_array(environment, "pixels", IR_FLOAT32, (float[300]){0}, 100, 0));
    ir_object_release(environment);
}

static void replace_materials(int i) {
    SET("materials.paint2", "{color: {pixels: [[0.%d, 0, 0]]}, roughness: {type: noise}}", i);
    SET("objects.sail.material", "{type: mix, a: paint2, b: {type: metal}}");
}

static void replace_arrays(int i) {
    ir_object *sail = find("objects.sail");
    OK(ir_set_array(sail, "positions", IR_FLOAT64, (double[900]){1e9, i}, 3 + 3 * (i % 100), 0));
    OK(ir_unset(sail, "positions"));
    SET("objects.sail.positions", "[[0, 0, 0], [1, 0, 0], [0, %d, 0]]", i);
    ir_object_release(sail);
}

static void add_and_remove_named_meshes(int i) {
    SET("objects.+", "{type: mesh, name: mesh-number-%d, material: {}, " TRIANGLE "}", i);
    if (i % 2)
        remove_at("objects.-1");
    else
        SET("objects.-1", "null");
}

static void add_and_remove_a_cycle(__attribute__((unused)) int i) {
    SET("shapes.loop", "{type: group}");
    SET("shapes.loop.objects", "[{type: instance, of: loop}]");
    SET("shapes.loop", "null");
}

static const char *const paths[] = {"a.obj", "riser.gltf", "nest.yaml", "a.pbrt"};

static void add_and_remove_files(int i) {
    SET("objects.+", "{type: group, objects: [{type: file, path: %s}]}", paths[i % 3]);
    read_files();
    remove_at("objects.-1");
}

static void change_a_path(int i) {
    SET("objects.model", "{type: file, path: %s}", paths[i % 3]);
    read_files();
    SET("objects.model.path", "%s", paths[(i + 1) % 3]);
    read_files();
    SET("objects.model.type", i % 2 ? "sphere" : "file");
}

static void mix_variants(int i) {
    SET("objects.a", "{type: file, path: riser.gltf, variant: a}");
    SET("objects.b", "{type: file, path: riser.gltf, variant: b}");
    read_files();
    SET(i % 2 ? "objects.a" : "objects.b", "null");
    SET("import.time", "0.%d", i);
    read_files();
}

static void load_and_remove(int i) {
    OK(ir_scene_load(scene, paths[i % 4]));
    for (Section section = SECTION_OBJECTS; section < SECTION_COUNT; section++) {
        char last[32];
        snprintf(last, sizeof last, "%s.-1", section_headings[section].name);
        size_t own = section == SECTION_OBJECTS || section == SECTION_MATERIALS;
        while (scene->sections[section].count > own)
            remove_at(last);
    }
}

static void pose_and_move(int i) {
    if (i == 0)
        OK(ir_scene_load(scene, "riser.gltf"));
    SET("import", "{time: 0.%d, variant: %d}", i, i % 2);
    ir_object *riser = find("objects.riser");
    OK(ir_object_rotate(riser, (double[]){0, 1, 0}, 10, NULL));
    ir_object_release(riser);
}

static void be_refused(int i) {
    assert_int_equal(
        try_set("objects.+", "{type: mesh, name: m%d, material: {}, " TRIANGLE ", uvs: 1}", i),
        IR_ERROR);
    assert_int_equal(try_set("objects.sail", "{type: box, size: -1}"), IR_ERROR);
    assert_int_equal(ir_scene_load(scene, "bad.yaml"), IR_ERROR);
    SET("objects.+", "{type: file, path: bad.yaml}");
    const char *json;
    assert_int_equal(ir_scene_describe(scene, &json), IR_ERROR);
    SET("objects.-1", "null");

    OK(ir_scene_begin_change(scene));
    replace_slots(i);
    replace_arrays(i);
    remove_at("objects.sail");
    ir_scene_end_change(scene, 0);
}

typedef struct {
    long blocks;
    size_t bytes, scene_bytes;
} Usage;

// Lists and tables may be at any point between two clear-outs, so this gives the largest use.
static Usage usage_over(void (*edit)(int), int first, int end) {
    Usage most = {0};
    for (int i = first; i < end; i++) {
        edit(i);
        read_files();
        size_t bytes = bytes_in_use, scene_bytes = scene->heap.slab.bytes_in_use;
        most.blocks = blocks_in_use > most.blocks ? blocks_in_use : most.blocks;
        most.bytes = bytes > most.bytes ? bytes : most.bytes;
        most.scene_bytes = scene_bytes > most.scene_bytes ? scene_bytes : most.scene_bytes;
    }
    return most;
}

typedef struct {
    void (*edit)(int i);
} Edit;

static void memory_stays_flat(void **state) {
    enum { EARLY = 200, LATE = 1200, ROUNDING = 1024 };
    void (*edit)(int) = ((const Edit *)*state)->edit;
    Usage early = usage_over(edit, 0, EARLY), late = usage_over(edit, EARLY, LATE);
    assert_in_range(late.blocks, 0, early.blocks);
    assert_in_range(late.scene_bytes, 0, early.scene_bytes);
    assert_in_range(late.bytes, 0, early.bytes + ROUNDING);
}

// Programs that never release a handle.

TEST(a_handle_outlasts_removal_and_can_be_linked_again) {
    SET("objects.model", "{type: file, path: a.obj}");
    SET("objects.unread", "{type: file, path: riser.gltf, time: 1}");
    ir_object *sail = find("objects.sail"), *model = find("objects.model");
    ir_object *unread = find("objects.unread"), *group;
    SET("objects.unread", "null");
    read_files();
    SET("objects.sail", "null");
    SET("objects.model", "null");
    SET("materials.paint2", "null");
    for (int i = 0; i < 50; i++)
        add_and_remove_named_meshes(i);

    OK(ir_scene_add(scene, "objects", "group", NULL, &group));
    OK(ir_set_objects(group, "objects", (ir_object *[]){sail, model, unread}, 3));
    size_t vertices, triangles;
    OK(ir_get_triangles(group, NULL, &vertices, NULL, &triangles));
    assert_int_equal(triangles, 3);
    assert_string_equal(get("objects.0.objects.sail.material.color"), "0.5");
}

TEST(text_that_was_read_outlasts_its_parameter) {
    const char *tonemap;
    SET("image.tonemap", "none");
    OK(ir_get_string(find("image"), "tonemap", &tonemap));
    SET("image.tonemap", "null");
    SET("image.background", "env");
    assert_string_equal(tonemap, "none");
}

TEST(a_replaced_environment_loses_its_pixels_though_its_handle_is_kept) {
    enum { PIXELS = 1000 };
    static const float pixels[PIXELS][3];
    ir_object *environments[20];
    size_t before = scene->heap.slab.bytes_in_use;
    for (size_t i = 0; i < COUNT_OF(environments); i++) {
        OK(ir_scene_add(scene, "environment", "image", NULL, &environments[i]));
        OK(ir_set_array(environments[i], "pixels", IR_FLOAT32, pixels, PIXELS, 0));
        OK(ir_set_number(environments[i], "width", 50));
    }
    assert_in_range(scene->heap.slab.bytes_in_use - before, sizeof pixels, 2 * sizeof pixels);
    double width;
    OK(ir_get_numbers(environments[0], "width", &width, 1));
    assert_true(width == 50);
    assert_int_equal(ir_get_array(environments[0], "pixels", IR_FLOAT32, NULL, &(size_t){0}),
                     IR_ERROR);
}

TEST(an_object_stays_until_its_last_handle_is_back) {
    ir_object *first = find("objects.sail"), *second = find("objects.sail");
    OK(ir_object_remove(first));
    size_t held = scene->heap.objects.count, count = 0;
    ir_object_release(first);
    OK(ir_get_array(second, "positions", IR_FLOAT32, NULL, &count));
    assert_int_equal(count, 3);
    ir_object_release(second);
    assert_int_equal(scene->heap.objects.count, held - 1);
}

TEST(a_removed_file_takes_its_materials_and_names_with_it) {
    SET("objects.model", "{type: group, objects: [{type: file, path: nest.yaml}]}");
    read_files();
    assert_string_equal(get("materials"), "[\"paint2\", \"paint\", \"one\", \"two\"]");
    SET("objects.model", "null");
    const char *json;
    OK(ir_scene_describe(scene, &json));
    assert_contains(json, "\"variants\": []");
    assert_string_equal(get("materials"), "[\"paint2\"]");
}

#define FLAT(edit)                                                                                 \
    {                                                                                              \
#edit, memory_stays_flat, open_scene, close_scene, &(Edit) {                               \
            edit                                                                                   \
        }                                                                                          \
    }
#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, open_scene, close_scene)

int main(void) {
    const struct CMUnitTest tests[] = {
        FLAT(set_values),
        FLAT(replace_slots),
        FLAT(replace_materials),
        FLAT(replace_arrays),
        FLAT(add_and_remove_named_meshes),
        FLAT(add_and_remove_a_cycle),
        FLAT(add_and_remove_files),
        FLAT(change_a_path),
        FLAT(mix_variants),
        FLAT(load_and_remove),
        FLAT(pose_and_move),
        FLAT(be_refused),
        WITH_SCENE(a_handle_outlasts_removal_and_can_be_linked_again),
        WITH_SCENE(text_that_was_read_outlasts_its_parameter),
        WITH_SCENE(a_replaced_environment_loses_its_pixels_though_its_handle_is_kept),
        WITH_SCENE(an_object_stays_until_its_last_handle_is_back),
        WITH_SCENE(a_removed_file_takes_its_materials_and_names_with_it),
    };
    (void)malloc_can_fail;
    return cmocka_run_group_tests(tests, write_files, close_workbench);
}
