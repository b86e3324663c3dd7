// Fails each allocation of a job in turn. The job must say that memory is out, or else give its
// usual result, and must leak nothing.
#include <limits.h>
#include <stdalign.h>
#include <zlib.h>

#include "failing_malloc.h"
#include "irradia.h"
#include "models.h"
#include "packages.h"

enum { SIDE = 8 };

static bool counts_blocks = true;
static long leeway; // In blocks, for a library that loses some.

typedef struct {
    ir_context *context;
    ir_scene *scene;
    ir_render *render;
    const char *path;
    uLong result, expected; // Checksums of what the job made, and makes when nothing fails.
} Work;

typedef ir_status Step(Work *work);

static void note(Work *work, const void *data, size_t size) {
    work->result = crc32_z(work->result, data, size);
}

static ir_status start(Work *work) {
    if (!(work->context = ir_context_create()))
        return IR_OUT_OF_MEMORY;
    ir_status status = ir_context_set(work->context, "threads", "1");
    status = status ? status : ir_context_set(work->context, "batch", "64");
    return status ? status : ir_context_set(work->context, "confine", ".");
}

static ir_status load_scene(Work *work) {
    ir_status status = ir_scene_create(work->context, &work->scene);
    return status ? status : ir_scene_load(work->scene, work->path);
}

static ir_status make_small(Work *work) {
    static const char *const settings[][2] = {{"image.size", "[8, 8]"},
                                              {"render.spp", "1"},
                                              {"render.denoise", "false"},
                                              {"stage.ground", "plane"}};
    ir_status status = IR_OK;
    for (size_t i = 0; !status && i < COUNT_OF(settings); i++)
        status = ir_scene_set(work->scene, settings[i][0], settings[i][1]);
    return status;
}

static ir_status read_pass(Work *work, const char *pass, ir_format format, size_t pixel_size) {
    float pixels[SIDE * SIDE * 4] = {0};
    ir_status status = ir_render_read(work->render, pass, format, pixels, SIDE * SIDE * pixel_size);
    note(work, pixels, sizeof pixels);
    return status;
}

static ir_status read_color(Work *work) {
    return read_pass(work, "color", IR_FLOAT32, sizeof(float[4]));
}

static ir_status draw(Work *work) {
    ir_status status = ir_render_create(work->scene, &work->render);
    return status ? status : ir_render_run(work->render);
}

static void finish(Work *work) {
    ir_render_destroy(work->render);
    ir_scene_destroy(work->scene);
    ir_context_destroy(work->context);
}

static void take_steps(Work *work, Step *const *steps) {
    for (; *steps; steps++)
        if ((*steps)(work) != IR_OK)
            fail_msg("%s", ir_error(work->context));
}

#define STEPS(...) ((Step *const[]){__VA_ARGS__, NULL})
#define NO_STEPS ((Step *const[]){NULL})

typedef struct {
    long call; // The allocation that fails; 0 for none.
    long refusals;
    uLong expected;
} Trial;

// Only `step` has an allocation fail, and the steps after it are taken if it succeeds. False once
// it makes too few to reach that one.
static bool try_step(Trial *trial, Work *work, Step *step, Step *const *after) {
    long call = trial->call++;
    work->result = 0;
    work->expected = trial->expected;
    calls_until_failure = call;
    ir_status status = step(work);
    bool has_failed = call > 0 && calls_until_failure == 0;
    calls_until_failure = 0;
    if (status != IR_OK && (status != IR_OUT_OF_MEMORY || !has_failed))
        fail_msg("%s, allocation %ld: %s", work->path, call, ir_error(work->context));
    if (status == IR_OK)
        take_steps(work, after);
    if (call == 0)
        trial->expected = work->result;
    if (status == IR_OK && work->result != trial->expected)
        fail_msg("%s, allocation %ld: the result is wrong, with no error", work->path, call);
    trial->refusals += status == IR_OUT_OF_MEMORY;
    return has_failed || call == 0;
}

static void fail_each_allocation(const char *path, Step *const *before, Step *step,
                                 Step *const *after) {
    Trial trial = {0};
    for (bool has_more = true; has_more;) {
        long blocks = blocks_in_use, call = trial.call;
        Work work = {.path = path};
        take_steps(&work, before);
        has_more = try_step(&trial, &work, step, after);
        finish(&work);
        // Libraries set up in the first.
        if (counts_blocks && call > 0 && labs(blocks_in_use - blocks) > leeway)
            fail_msg("%s, allocation %ld: %ld blocks leak", path, call, blocks_in_use - blocks);
    }
    assert_true(trial.refusals > 0);
}

// One render has to outlast all of the failures.
static void fail_each_on_a_render(Step *step, Step *const *after) {
    long blocks = blocks_in_use;
    Work work = {.path = "ball.yaml"};
    take_steps(&work, STEPS(start, load_scene, make_small, draw));
    Trial trial = {0};
    while (try_step(&trial, &work, step, after))
        continue;
    finish(&work);
    assert_int_equal(blocks_in_use, blocks);
    assert_true(trial.refusals > 0);
}

// Files.

static ir_status save_image(Work *work) {
    ir_image *image;
    ir_status status = ir_image_create(work->context, SIDE, SIDE, &image);
    for (int i = 0; !status && i < SIDE * SIDE * 4; i++)
        ir_image_pixels(image)[i] = i % 4 == 3 ? 1 : (float)(i % 7) / 7;
    status = status ? status : ir_image_save(image, work->path);
    ir_image_destroy(image);
    return status;
}

static ir_status load_image(Work *work) {
    ir_image *image = NULL;
    ir_status status = ir_image_load(work->context, work->path, &image);
    if (!status)
        note(work, ir_image_pixels(image), sizeof(float[SIDE][SIDE][4]));
    ir_image_destroy(image);
    return status;
}

static ir_status read_metadata(Work *work) {
    const char *json;
    return ir_image_metadata(work->context, work->path, &json);
}

static const char ply[] = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\n"
                          "property float y\nproperty float z\nproperty uchar red\n"
                          "property uchar green\nproperty uchar blue\nelement face 1\n"
                          "property list uchar int vertex_indices\nend_header\n"
                          "0 0 0 9 9 9\n1 0 0 99 9 9\n1 1 0 9 99 9\n0 1 1 9 9 99\n4 0 1 2 3\n";

static const char *const files[][2] = {
    {"ball.yaml", "environment: {type: constant}\n"
                  "objects: [{type: sphere, name: ball, material: {type: diffuse}}]"},
    {"a.ply", ply},
    {"a.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
              "vertex 0 1 0\nendloop\nendfacet\nendsolid a\n"},
    {"a.mtl", "newmtl red\nKd 1 0 0\nmap_Kd WOOD.png\nbump wood.png\nnewmtl lamp\nKe 1 1 1\n"},
    {"a.obj", "mtllib a.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 .5 0\nv 0 2 0\nv 0 0 1\nvt 0 0\n"
              "vt 1 1\no one\nusemtl red\ns 1\nf 1/1 2/2 3/1 4/2 5/1\nusemtl lamp\nf 1 2 6\n"},
    // Jansson's buffer for tokens grows on the first, where losing a character does no harm.
    {"a.gltf",
     "{\"asset\":{\"generator\":\"a name that is longer than any other string in this file, even "
     "than "
     "the data URI at its "
     "end\",\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0,\"children\":[1]},{\"mesh\":0,"
     "\"translation\":[1,0,0]}],\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},"
     "\"material\":0,\"extensions\":{\"KHR_materials_variants\":{\"mappings\":[{\"material\":1,"
     "\"variants\":[0]}]}}}]}],\"extensions\":{\"KHR_materials_variants\":{\"variants\":[{}]}},"
     "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorTexture\":{"
     "\"index\":0}}},{\"emissiveFactor\":[1,0,0]}],\"textures\":[{\"source\":0}],\"images\":[{"
     "\"uri\":\"wood.png\"}],"
     "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
     "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,\"uri\":"
     "\"data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}"},
    {"pair.yaml",
     "objects: [{type: file, path: a.gltf}, {type: file, path: a.gltf, transform: {scale: -1}}]"},
    {"a.off", "OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 1\n4 0 1 2 3 1 0 0\n"},
    {"a.xyz", "x y z intensity\n0 0 0 1\n1 0 1 2\n"},
    {"flawed.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\n#MRGB ff102030\nf 1 2 3\nf 1 2 4\n"},
    {"a.fbx",
     "Objects: { Model: 1, \"Model::m\", \"Mesh\" Model: 2, \"Model::bone\", \"Light\"\n"
     "Geometry: 3, \"\", \"Mesh\" { Vertices: *12 { a: 0,0,0,1,0,0,1,1,0,0,1,1 }\n"
     "PolygonVertexIndex: *4 { a: 0,1,2,-4 } LayerElementNormal: 0 {\n"
     "MappingInformationType: \"AllSame\" Normals: *3 { a: 0,0,1 } } }\n"
     "Material: 4 Texture: 5 Video: 6 { Content: , \"UDUgMSAxIDI1NQp4\" }\n"
     "Deformer: 7, \"\", \"Skin\" Deformer: 8, \"\", \"Cluster\" { Indexes: *1 { a: 0 }\n"
     "Weights: *1 { a: 1 } Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 } }\n"
     "Deformer: 9, \"\", \"BlendShape\" Deformer: 10, \"\", \"BlendShapeChannel\"\n"
     "Geometry: 11, \"\", \"Shape\" { Indexes: *1 { a: 1 } Vertices: *3 { a: 0,0,1 } }\n"
     "NodeAttribute: 12, \"\", \"Light\" NodeAttribute: 13, \"\", \"Camera\"\n"
     "AnimationStack: 14 AnimationLayer: 15 AnimationCurveNode: 16\n"
     "AnimationCurve: 17 { KeyTime: *1 { a: 0 } KeyValueFloat: *1 { a: 2 } } }\n"
     "Connections: { C: \"OO\",1,0 C: \"OO\",2,0 C: \"OO\",3,1 C: \"OO\",4,1\n"
     "C: \"OP\",5,4,\"DiffuseColor\" C: \"OO\",6,5 C: \"OO\",7,3 C: \"OO\",8,7 C: \"OO\",2,8\n"
     "C: \"OO\",9,3 C: \"OO\",10,9 C: \"OO\",11,10 C: \"OO\",12,2 C: \"OO\",13,2\n"
     "C: \"OO\",15,14 C: \"OO\",16,15 C: \"OP\",17,16,\"d|X\"\n"
     "C: \"OP\",16,2,\"Lcl Translation\" }\n"},
    {"a.csv", "nm,value\n380,0.2\n780,0.9\n"},
    {"fog.yaml",
     "render: {spectral: true}\n"
     "environment: {type: constant}\n"
     "objects:\n"
     "  - {type: sphere, material: {type: diffuse, color: {type: spectrum, path: a.csv}}}\n"
     "  - {type: box, size: 3, material: {type: volume, medium: {type: grid, path: a.npy}}}\n"},
    {"rough.yaml", "camera: {from: [0, 1, 4]}\nobjects:\n"
                   "  - {type: box, displacement: {path: wood.png}, edge_length: 0.9}\n"
                   "  - {type: file, path: a.obj, displacement: {type: noise}}\n"},
    {"part.pbrt", "Shape \"plymesh\" \"string filename\" \"a.ply.gz\"\n"},
    {"a.pbrt", "LookAt 0 0 5 0 0 0 0 1 0 Camera \"perspective\" Film \"rgb\" WorldBegin\n"
               "LightSource \"infinite\" \"blackbody L\" 5000\n"
               "Texture \"t\" \"spectrum\" \"imagemap\" \"string filename\" \"wood.png\"\n"
               "MakeNamedMaterial \"m\" \"string type\" \"diffuse\" \"texture reflectance\" \"t\"\n"
               "NamedMaterial \"m\" ObjectBegin \"o\" Include \"part.pbrt\" ObjectEnd\n"
               "ObjectInstance \"o\" AttributeBegin AreaLightSource \"diffuse\" Shape \"disk\"\n"
               "AttributeEnd\n"},
    {"loop.pbrt", "WorldBegin Shape \"loopsubdiv\" \"integer levels\" 1 \"integer indices\"\n"
                  "[0 1 2] \"point3 P\" [0 0 1 -1 0 1 0 -1 1]\n"},
    {"cage.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 1\nv 2 1 1\nvt 0 0\nvt 1 0\n"
                 "f 1/1 2/2 3/2 4/1\ng other\nf 2 5 6 3\nt crease 2/1/0 1 2 10\n"
                 "t interpolateboundary 1/0/0 1\nt facevaryinginterpolateboundary 1/0/0 5\n"},
    {"part.xml", "<shape version='2.0.0' type='$kind'><string name='filename' value='a.ply'/>"
                 "<ref id='m'/></shape>"},
    {"a.xml", "<scene version='0.6.0'><default name='kind' value='ply'/><path value='.'/>"
              "<integrator type='volpath'/><sensor type='thinlens'><transform name='toWorld'>"
              "<lookat origin='0,0,5' target='0,0,0'/></transform></sensor>"
              "<emitter type='constant'><blackbody name='radiance' temperature='900'/></emitter>"
              "<emitter type='spot'><spectrum name='intensity' value='400:1,700:2'/></emitter>"
              "<bsdf type='blendbsdf' id='m'><bsdf type='phong'/><bsdf type='normalmap'>"
              "<texture type='bitmap'><string name='filename' value='wood.png'/></texture>"
              "<bsdf type='coating'><bsdf type='conductor'/></bsdf></bsdf></bsdf>"
              "<shape type='shapegroup' id='g'><include filename='part.xml'/></shape>"
              "<shape type='instance'><ref id='g'/></shape>"
              "<shape type='obj'><string name='filename' value='a.obj'/></shape>"
              "<shape type='obj'><string name='filename' value='a.obj'/><ref id='m'/>"
              "<float name='maxSmoothAngle' value='30'/></shape>"
              "<shape type='cube'><medium name='interior' type='homogeneous'/></shape>"
              "<shape type='sphere'><emitter type='area'/></shape></scene>"},
    {"a.yaml", "environment: {type: image, path: wood.png}\n"
               "materials:\n"
               "  wood: &wood {type: diffuse, color: {type: image, path: wood.png}}\n"
               "  both: {type: mix, a: *wood, b: {type: metal}, amount: 0.5}\n"
               "shapes: {ring: {type: torus, segments: 6}}\n"
               "objects:\n"
               "  - {type: instance, of: ring, material: both, transform_end: [{scale: 2}]}\n"
               "  - {type: sphere, radius: 0.3, material: {type: emissive}}\n"
               "  - {type: box, material: {type: glass}, transform: [{translate: [2, 0, 0]}]}\n"
               "  - {type: file, path: a.stl, materials: {default: *wood}}\n"
               "lights: [{type: point, from: [0, 3, 0]}]\n"},
};

static int write_files(void **state) {
    if (open_workbench(state) != 0)
        return 1;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put(files[i][0], files[i][1]);
    gzFile packed = gzopen("a.ply.gz", "w");
    gzputs(packed, ply);
    gzclose(packed);
    static const char grid[] = "\x93NUMPY\1\0\x25\0{'descr': '|u1', 'shape': (1, 1, 2)}\nab";
    packed = gzopen("a.npy", "w");
    gzwrite(packed, grid, sizeof grid - 1);
    gzclose(packed);
    // LAS 1.2: two points of format 0, a step apart in height, with scales of 2.
    static const uint8_t scan[227 + 2 * 20] = {
        'L',          'A',          'S',        'F',       [24] = 1,     2,
        [94] = 227,   [96] = 227,   [105] = 20, [107] = 2, [138] = 0x40, [146] = 0x40,
        [154] = 0x40, [227 + 8] = 1};
    put_bytes("a.las", scan, sizeof scan);
    Work work = {.path = "wood.png"};
    take_steps(&work, STEPS(start, save_image));
    finish(&work);
    return 0;
}

// Tests.

TEST(starting) {
    fail_each_allocation("a.stl", NO_STEPS, start, NO_STEPS);
}

static ir_status light_plainly(Work *work) {
    return ir_scene_set(work->scene, "environment", "{type: constant}");
}

TEST(loading_each_format) {
    static const char *const paths[] = {"a.yaml", "a.gltf",   "a.pbrt", "a.xml", "a.obj",
                                        "a.ply",  "a.ply.gz", "a.stl",  "a.off"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        fail_each_allocation(paths[i], STEPS(start), load_scene,
                             STEPS(make_small, light_plainly, draw, read_color));
}

TEST(loading_clouds_and_flaws) {
    static const char *const paths[] = {"a.las", "a.xyz", "flawed.obj"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        fail_each_allocation(paths[i], STEPS(start), load_scene,
                             STEPS(make_small, light_plainly, draw, read_color));
}

static ir_status measure(Work *work) {
    ir_object *shape;
    double bounds[2][3] = {0};
    ir_status status = ir_scene_find(work->scene, "objects.0", &shape);
    status = status ? status : ir_get_bounds(shape, bounds[0], bounds[1]);
    note(work, bounds, sizeof bounds);
    return status;
}

TEST(displacing) {
    fail_each_allocation("rough.yaml", STEPS(start), load_scene,
                         STEPS(make_small, light_plainly, draw));
    fail_each_allocation("rough.yaml", STEPS(start, load_scene, make_small, light_plainly), draw,
                         STEPS(read_color));
}

TEST(subdividing) {
    fail_each_allocation("cage.obj", STEPS(start), load_scene,
                         STEPS(make_small, light_plainly, draw, read_color));
    leeway = LONG_MAX; // OpenSubdiv leaks what it has half built.
    fail_each_allocation("cage.obj", STEPS(start, load_scene), measure, NO_STEPS);
    fail_each_allocation("loop.pbrt", STEPS(start), load_scene, STEPS(measure));
    leeway = 0;
}

// A script stands in for Python, and sends what an importer once did.
static ir_status replay_importer(Work *work) {
    return ir_context_set(work->context, "python", "./python");
}

TEST(loading_through_an_importer) {
    put("python", "#!/bin/sh\ncat '" SEEDS "/importer/good-animated.stream' >&3\n");
    put("a.usd", "#usda 1.0\n");
    put("placed.yaml", "objects: [{type: file, path: a.usd, materials: {red: {type: diffuse}}}]");
    assert_int_equal(chmod("python", S_IRWXU), 0);
    for (const char *const *path = (const char *[]){"a.usd", "placed.yaml", NULL}; *path; path++)
        fail_each_allocation(*path, STEPS(start, replay_importer), load_scene,
                             STEPS(make_small, light_plainly, draw, read_color));
}

TEST(loading_splats_and_hair) {
    static const char *const seeds[] = {
        SEEDS "/ply/good-splats.ply",    SEEDS "/ply/good-compressed-splats.ply",
        SEEDS "/splat/good-three.splat", SEEDS "/spz/good-version-4.spz",
        SEEDS "/hair/good-arrays.hair",  SEEDS "/pbrt/good-curves.pbrt"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        const char *name = strrchr(seeds[i], '/') + 1;
        Bytes file;
        assert_true(file_read(seeds[i], NOWHERE, &file, &bench.report));
        put_bytes(name, file.data, file.size);
        free(file.data);
        fail_each_allocation(name, STEPS(start), load_scene, NO_STEPS);
    }
    put("locks.txt", "0 0 0 0.2\n0 1 0 0.2\n");
    put("locks.xml", "<scene version='3.0.0'><shape type='linearcurve'>"
                     "<string name='filename' value='locks.txt'/></shape></scene>");
    fail_each_allocation("locks.xml", STEPS(start), load_scene, NO_STEPS);
}

// libzip loses a block where an allocation fails as it opens a part.
TEST(loading_3mf) {
    static const char *const seeds[] = {SEEDS "/3mf/good-materials.txt",
                                        SEEDS "/3mf/good-bambu.txt", SEEDS "/3mf/good-prusa.txt"};
    leeway = 1;
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        Bytes text;
        assert_true(file_read(seeds[i], NOWHERE, &text, &bench.report));
        assert_true(package_write("a.3mf", text.data, text.size));
        free(text.data);
        fail_each_allocation("a.3mf", STEPS(start), load_scene,
                             STEPS(make_small, light_plainly, draw, read_color));
    }
    leeway = 0;
}

TEST(loading_a_fire) {
    Bytes seed;
    assert_true(file_read(SEEDS "/nanovdb/good-fire.nvdb", NOWHERE, &seed, &bench.report));
    put_bytes("a.nvdb", seed.data, seed.size);
    free(seed.data);
    fail_each_allocation("a.nvdb", STEPS(start), load_scene,
                         STEPS(make_small, light_plainly, draw, read_color));
}

TEST(loading_fbx) {
    fail_each_allocation("a.fbx", STEPS(start), load_scene,
                         STEPS(make_small, light_plainly, draw, read_color));
}

TEST(setting_parameters) {
    fail_each_allocation("a.yaml", STEPS(start, load_scene), make_small, STEPS(draw, read_color));
}

static ir_status edit_objects(Work *work) {
    ir_object *ring = NULL, *file = NULL, *grain = NULL;
    double bounds[6] = {0};
    ir_status status = ir_scene_set(work->scene, "objects.3.path", "a.gltf");
    status = status ? status : ir_scene_set(work->scene, "objects.3.materials", "null");
    status = status ? status : ir_scene_find(work->scene, "shapes.ring", &ring);
    status = status ? status : ir_scene_find(work->scene, "objects.3", &file);
    status = status ? status : ir_scene_find(work->scene, "materials.wood.color", &grain);
    status = status ? status : ir_object_rotate(ring, (double[]){1, 0, 0}, 30, NULL);
    status = status ? status : ir_get_bounds(file, bounds, bounds + 3);
    status = status ? status : ir_object_remove(ring);
    status = status ? status : ir_object_remove(grain);
    ir_object_release(ring);
    ir_object_release(file);
    ir_object_release(grain);
    note(work, bounds, sizeof bounds);
    return status;
}

TEST(moving_measuring_and_removing) {
    fail_each_allocation("a.yaml", STEPS(start, load_scene, make_small), edit_objects,
                         STEPS(draw, read_color));
}

static ir_status compile(Work *work) {
    const char *json;
    ir_status status = ir_scene_describe(work->scene, &json);
    if (!status)
        note(work, json, strlen(json));
    return status;
}

static ir_status emulate_gpu(Work *work) {
    return ir_context_set(work->context, "device", "emulated");
}

TEST(rendering_on_a_device) {
    fail_each_allocation("a.yaml", STEPS(start, emulate_gpu, load_scene, make_small), draw,
                         STEPS(read_color));
}

TEST(compiling_and_rendering) {
    fail_each_allocation("a.yaml", STEPS(start, load_scene, make_small), draw, STEPS(read_color));
    fail_each_allocation("a.obj", STEPS(start, load_scene, make_small, light_plainly), draw,
                         STEPS(read_color));
    fail_each_allocation("fog.yaml", STEPS(start, load_scene), compile, NO_STEPS);
}

static ir_status read_flow(Work *work) {
    ir_status status = ir_render_set_neighbors(work->render, NULL, work->render);
    return status ? status : read_pass(work, "flow", IR_FLOAT32, sizeof(float[2]));
}

static ir_status read_passes(Work *work) {
    ir_status status = read_pass(work, "depth", IR_FLOAT32, sizeof(float));
    return status ? status : read_pass(work, "color", IR_UINT8, 4);
}

static ir_status save_picture(Work *work) {
    return ir_render_save(work->render, work->path = "picture.png");
}

static ir_status save_and_load_state(Work *work) {
    ir_status status = ir_render_save_state(work->render, "a.state");
    return status ? status : ir_render_load_state(work->render, "a.state");
}

static ir_status describe(Work *work) {
    const char *json;
    ir_status status = compile(work);
    status = status ? status : ir_scene_get(work->scene, "objects.ball", &json);
    if (!status)
        note(work, json, strlen(json));
    status = status ? status : ir_scene_get(work->scene, "camera.up", &json);
    if (!status)
        note(work, json, strlen(json));
    status = status ? status : ir_render_describe(work->render, &json);
    if (!status)
        note(work, json, strlen(json));
    return status;
}

static ir_status read_through_frame(Work *work) {
    static alignas(max_align_t) char frame[1 << 14];
    size_t size = sizeof frame;
    float pixels[SIDE * SIDE * 4] = {0};
    ir_status status = ir_render_frame(work->render, frame, &size);
    status = status ? status
                    : ir_frame_read(work->context, frame, size, "color", IR_FLOAT32, pixels,
                                    sizeof pixels);
    note(work, pixels, sizeof pixels);
    return status;
}

static ir_status save_part(Work *work) {
    return ir_render_save_part(work->render, "a.part");
}

static ir_status merge_part(Work *work) {
    ir_status status = ir_scene_create(work->context, &work->scene);
    return status ? status : ir_render_merge(work->scene, &work->path, 1, &work->render);
}

static ir_status set_all(Work *work, const char *const (*edits)[2]) {
    ir_status status = IR_OK;
    for (; !status && **edits; edits++)
        status = ir_scene_set(work->scene, (*edits)[0], (*edits)[1]);
    return status;
}

static ir_status furnish(Work *work) {
    static const char *const edits[][2] = {
        {"materials.brushed", "{type: metal, roughness: 0.3, anisotropy: 0.5}"},
        {"objects.ring", "{type: torus, segments: 12, material: brushed}"},
        {"objects.pipe", "{type: cylinder, radius: 0.02, height: 4, segments: 64, caps: false, "
                         "transform: [{rotate: [1, 0, 1, 50]}]}"},
        {"objects.blur", "{type: box, transform_end: [{translate: [0, 1, 0]}]}"},
        {"objects.lamp", "{type: quad, center: [0, 3, 0], material: {type: emissive}}"},
        {NULL}};
    return set_all(work, edits);
}

static ir_status move_things(Work *work) {
    static const char *const edits[][2] = {{"objects.ring.center", "[1, 0, 0]"},
                                           {"objects.pipe.center", "[0, 1, 0]"},
                                           {"objects.lamp.center", "[1, 3, 0]"},
                                           {NULL}};
    return set_all(work, edits);
}

static ir_status swap_things(Work *work) {
    static const char *const edits[][2] = {
        {"objects.ball", "null"}, {"objects.ring.segments", "16"}, {NULL}};
    return set_all(work, edits);
}

// The earlier render shares the buffers. A scene that ran out of memory must build at the next try.
static ir_status draw_again(Work *work) {
    ir_render *earlier = work->render;
    ir_status status = draw(work);
    if (status == IR_OUT_OF_MEMORY && !work->render) {
        assert_int_equal(draw(work), IR_OK);
        assert_int_equal(read_color(work), IR_OK);
        assert_int_equal(work->result, work->expected);
    }
    ir_render_destroy(earlier);
    return status;
}

// A doubled, twisted quad, a shell that is inside out, a speck, and a floor with a blank image.
static ir_status add_odd_faces(Work *work) {
    static const char *const edits[][2] = {
        {"objects.card",
         "{type: mesh, positions: [[0, 0, 3], [2, 0, 2.8], [2, 2, 3], [0, 2, 2.8]], "
         "indices: [[3, 2, 1], [3, 1, 0], [0, 1, 2], [0, 2, 3]], material: {alpha: 0.9}}"},
        {"objects.shell",
         "{type: mesh, positions: [[5, 0, 0], [6, 0, 0], [5, 1, 0], [5, 0, 1]], "
         "indices: [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]], material: {hide_back: true}}"},
        {"objects.specks", "{type: spheres, centers: [[900, 0, 0], [0, 900, 0]], radius: 0.01}"},
        {"objects.floor",
         "{type: quad, size: 40, material: {alpha: {pixels: [[0, 0, 0]], width: 1}}}"},
        {NULL}};
    return set_all(work, edits);
}

TEST(compiling_odd_faces) {
    fail_each_allocation("ball.yaml", STEPS(start, load_scene, make_small, add_odd_faces), draw,
                         STEPS(read_color));
}

TEST(compiling_an_edited_scene) {
    fail_each_allocation("ball.yaml",
                         STEPS(start, load_scene, make_small, furnish, draw, move_things),
                         draw_again, STEPS(read_color));
    fail_each_allocation("ball.yaml",
                         STEPS(start, load_scene, make_small, furnish, draw, swap_things),
                         draw_again, STEPS(read_color));
}

TEST(reading_and_saving_a_render) {
    fail_each_on_a_render(read_passes, NO_STEPS);
    fail_each_on_a_render(read_flow, NO_STEPS);
    fail_each_on_a_render(save_picture, STEPS(load_image));
    fail_each_on_a_render(save_and_load_state, STEPS(read_passes));
    fail_each_on_a_render(read_through_frame, NO_STEPS);
}

TEST(merging) {
    fail_each_on_a_render(save_part, NO_STEPS);
    fail_each_allocation("a.part", STEPS(start), merge_part, STEPS(read_color));
}

static ir_status choose_variant(Work *work) {
    return ir_scene_set(work->scene, "objects.0.variant", "0");
}

// Only one of the two shapes changes, so both get copies.
TEST(switching_a_variant) {
    fail_each_allocation("pair.yaml", STEPS(start, load_scene, make_small, choose_variant), draw,
                         STEPS(read_color));
}

TEST(describing) {
    fail_each_on_a_render(describe, NO_STEPS);
}

static void save_and_load_image(void **path) {
    fail_each_allocation(*path, STEPS(start), save_image, STEPS(load_image));
    fail_each_allocation(*path, STEPS(start), load_image, NO_STEPS);
    fail_each_allocation(*path, STEPS(start), read_metadata, NO_STEPS);
}

// OpenEXR's constructors leak when an allocation inside them fails.
static void save_and_load_exr(void **path) {
    counts_blocks = false;
    save_and_load_image(path);
    counts_blocks = true;
}

#define IMAGE_TEST(path)                                                                           \
    {                                                                                              \
        path, save_and_load_image, .initial_state = (char[]) {                                     \
            path                                                                                   \
        }                                                                                          \
    }

int main(void) {
    enum { SKIPPED = 77 };
    if (!malloc_can_fail) {
        puts("Skipped: a sanitizer has taken over malloc.");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starting),
        cmocka_unit_test(loading_each_format),
        cmocka_unit_test(loading_clouds_and_flaws),
        cmocka_unit_test(loading_splats_and_hair),
        cmocka_unit_test(displacing),
        cmocka_unit_test(subdividing),
        cmocka_unit_test(loading_3mf),
        cmocka_unit_test(loading_through_an_importer),
        cmocka_unit_test(loading_a_fire),
        cmocka_unit_test(loading_fbx),
        cmocka_unit_test(setting_parameters),
        cmocka_unit_test(moving_measuring_and_removing),
        cmocka_unit_test(compiling_and_rendering),
        cmocka_unit_test(rendering_on_a_device),
        cmocka_unit_test(compiling_an_edited_scene),
        cmocka_unit_test(compiling_odd_faces),
        cmocka_unit_test(reading_and_saving_a_render),
        cmocka_unit_test(switching_a_variant),
        cmocka_unit_test(merging),
        cmocka_unit_test(describing),
        IMAGE_TEST("a.png"),
        IMAGE_TEST("a.jpg"),
        IMAGE_TEST("a.webp"),
        IMAGE_TEST("a.qoi"),
        IMAGE_TEST("a.ppm"),
        IMAGE_TEST("a.pfm"),
        IMAGE_TEST("a.hdr"),
        {"a.exr", save_and_load_exr, .initial_state = (char[]){"a.exr"}},
    };
    return cmocka_run_group_tests(tests, write_files, close_workbench);
}
