#include "targets.h"

#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "api/render.h"
#include "formats/importer/stream.h"
#include "packages.h"
#include "render/state/checkpoint.h"
#include "series/camera_file.h"

// Unlike assert, it works in an optimised build.
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))

static char folder[] = P_tmpdir "/irradia-fuzz-XXXXXX";
static ir_context *context; // One for all inputs, as its tables take long to make.

static _Noreturn void give_up(const char *condition, int line) {
    fprintf(stderr, "%s:%d: not so: %s (%s)\n", __FILE__, line, condition,
            context ? ir_error(context) : "");
    abort();
}

static bool is_ok(ir_status status) {
    REQUIRE(status == IR_OK || (status == IR_ERROR && ir_error(context)[0]));
    return status == IR_OK;
}

static void put(const char *path, Bytes bytes) {
    unlink(path); // Some file systems flush a file that is overwritten.
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

// Scenes.

enum { WIDTH = 4, HEIGHT = 3 };

// Leaves out what a file may rightly spend seconds on: pixels, samples, and maps of the sky.
static void make_cheap(ir_scene *scene) {
    Object *image = scene->slots[SLOT_IMAGE], *render = scene->slots[SLOT_RENDER];
    const Object *environment = scene->slots[SLOT_ENVIRONMENT];
    object_set_numbers(image, "size", (double[]){WIDTH, HEIGHT}, 2);
    object_unset(image, "exposure");
    object_set_number(render, "bounces", 3);
    for (const char *const *name = (const char *[]){"denoise", "clamp", "noise", NULL}; *name;
         name++)
        object_set_number(render, *name, 0);
    if (environment && (strcmp(environment->type->name, "studio") == 0 ||
                        strcmp(environment->type->name, "sky") == 0))
        scene->slots[SLOT_ENVIRONMENT] = object_create(scene, KIND_ENVIRONMENT, "gradient");
}

// Metering's thousands of rays would take nearly all of the time.
static bool create_unmetered(ir_scene *scene, ir_render **render) {
    if (!is_ok(ir_render_create(scene, render)))
        return false;
    Render *made = &(*render)->render;
    made->pilot = (Pilot){1, 1};
    made->is_metered = true;
    return true;
}

static bool trace(ir_render *render) {
    float pixels[WIDTH * HEIGHT * 4];
    const char *json;
    if (!is_ok(ir_render_advance(render, 1)) ||
        !is_ok(ir_render_read(render, "color", IR_FLOAT32, pixels, sizeof pixels)))
        return false;
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        REQUIRE(isfinite(pixels[i]));
    return is_ok(ir_render_describe(render, &json)) && is_ok(ir_render_stats(render, &json));
}

static bool render_scene(ir_scene *scene) {
    ir_render *render;
    make_cheap(scene);
    bool ok = create_unmetered(scene, &render) && trace(render);
    ir_render_destroy(render);
    return ok;
}

static ir_scene *load_companion(void) {
    ir_scene *scene;
    REQUIRE(ir_scene_create(context, &scene) == IR_OK);
    REQUIRE(ir_scene_load(scene, "ball.yaml") == IR_OK);
    return scene;
}

static bool run_scene(const char *path) {
    ir_scene *scene;
    REQUIRE(ir_scene_create(context, &scene) == IR_OK);
    bool ok = is_ok(ir_scene_load(scene, path)) && render_scene(scene);
    ir_scene_destroy(scene);
    return ok;
}

// Posing a model is part of reading it.
static bool run_gltf(const char *path) {
    ir_scene *scene;
    REQUIRE(ir_scene_create(context, &scene) == IR_OK);
    object_set_number(scene->slots[SLOT_IMPORT], "time", 0.25);
    bool ok = is_ok(ir_scene_load(scene, path)) && render_scene(scene);
    ir_scene_destroy(scene);
    return ok;
}

// Lets the JSON of a binary file change its length.
static void repair_glb(Bytes input) {
    enum { JSON_START = 20 };
    if (input.size < JSON_START || memcmp(input.data, "glTF", 4) != 0)
        return;
    const char *json = input.data + JSON_START;
    const char *type = memmem(json, input.size - JSON_START, "BIN", sizeof "BIN");
    if (type)
        memcpy(input.data + 8, (uint32_t[]){input.size, type - sizeof(uint32_t) - json}, 8);
}

// An archive is opened as it is. Anything else is the text of one, as packages.h describes.
static bool run_3mf(const char *path) {
    Bytes text;
    if (!file_read(path, NOWHERE, &text, &context->report))
        return false;
    REQUIRE(strncmp(text.data, "PK", 2) == 0 || package_write(path, text.data, text.size));
    free(text.data);
    return run_scene(path);
}

// What an importer's child process sends: one pass, or several over the same scene.
static bool run_importer(const char *path) {
    ir_scene *scene;
    struct stat status;
    Stream stream = {0};
    Child child = {.socket = open(path, O_RDONLY)};
    REQUIRE(ir_scene_create(context, &scene) == IR_OK && fstat(child.socket, &status) == 0);
    scene->provenance.is_reading = true;
    bool ok;
    do {
        Map folders = {0};
        Import import = {scene, .path = path, .is_whole_scene = true, .folders = &folders};
        ok = stream_read(&stream, &child, &import) && import_list_found(&import);
        import_free(&import);
        map_free(&folders);
    } while (ok && lseek(child.socket, 0, SEEK_CUR) < status.st_size);
    scene->provenance.is_reading = false;
    REQUIRE(is_ok(context_status(context)) == ok);
    stream_free(&stream);
    close(child.socket);
    ok = ok && render_scene(scene);
    ir_scene_destroy(scene);
    return ok;
}

// Other files.

// Other kinds of picture go to libraries, which have fuzzers of their own.
static void repair_netpbm(Bytes input) {
    if (input.size > 1 && memcmp(input.data, "\xef\xbb", 2) != 0)
        input.data[0] = 'P';
}

static void repair_ktx2(Bytes input) {
    static const char magic[] = "\xabKTX 20";
    if (input.size >= sizeof magic)
        memcpy(input.data, magic, sizeof magic - 1);
}

static bool run_image(const char *path) {
    ir_image *image;
    bool ok = is_ok(ir_image_load(context, path, &image));
    ir_image_destroy(image);
    return ok;
}

static bool run_cameras(const char *path) {
    enum { MOST_RENDERED = 2 };
    Arguments arguments;
    REQUIRE(arguments_parse(4, (char *[]){"irradia", "--quiet", "--camera", (char *)path, NULL},
                            &arguments) == DONE);
    CameraFile file;
    bool ok = camera_file_read(&arguments, &file) == DONE;
    for (size_t i = 0; ok && i < file.count && i < MOST_RENDERED; i++) {
        ir_scene *scene = load_companion();
        ok = file_camera_apply(&file.cameras[i], (Vector){0}, &arguments, context, scene) == DONE &&
             render_scene(scene);
        ir_scene_destroy(scene);
    }
    camera_file_free(&file);
    arguments_free(&arguments);
    return ok;
}

static void repair_checkpoint(Bytes input) {
    uint32_t checksum;
    if (input.size < sizeof checksum)
        return;
    checksum = (uint32_t)crc32_z(0, (const Bytef *)input.data, input.size - sizeof checksum);
    memcpy(input.data + input.size - sizeof checksum, &checksum, sizeof checksum);
}

// The file is first refused as another scene's. The render then takes its identity, and resumes.
static bool run_checkpoint(const char *path) {
    ir_scene *scene = load_companion();
    ir_render *render;
    make_cheap(scene);
    object_set_number(scene->slots[SLOT_RENDER], "noise", 0.1);
    REQUIRE(create_unmetered(scene, &render));
    is_ok(ir_render_load_state(render, path));
    Checkpoint checkpoint;
    bool ok = checkpoint_read(path, &checkpoint, render->render.report);
    Identity own = render->render.identity;
    Identity *identity = &render->render.identity;
    *identity = checkpoint.fingerprint.identity;
    if (checkpoint.fingerprint.is_format_1 && identity->entries.count > 1)
        identity->entries.count = 1; // The size, and defaults for the rest.
    ok = ok && is_ok(ir_render_load_state(render, path)) && trace(render);
    render->render.identity = own;
    checkpoint_free(&checkpoint);
    ir_render_destroy(render);
    ir_scene_destroy(scene);
    return ok;
}

// A finished part is a checkpoint that also has settings, passes and metadata.
static bool run_part(const char *path) {
    ir_scene *changes;
    ir_render *render;
    const char *json;
    REQUIRE(ir_scene_create(context, &changes) == IR_OK);
    object_set_number(changes->slots[SLOT_RENDER], "denoise", 0);
    bool ok = is_ok(ir_render_merge(changes, &path, 1, &render)) &&
              is_ok(ir_render_stats(render, &json)) && is_ok(ir_render_save(render, "merged.exr"));
    unlink("merged.exr");
    ir_render_destroy(render);
    ir_scene_destroy(changes);
    return ok;
}

// A tree's nodes are huge, and mostly zeros. So a bare grid leaves out those at its end.
static bool run_nanovdb(const char *path) {
    char magic[8] = {0};
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    bool is_bare = fread(magic, 1, sizeof magic, file) > 0 && memcmp(magic, "NanoVDB1", 8) == 0;
    fclose(file);
    REQUIRE(!is_bare || truncate(path, 1 << 19) == 0);
    return run_scene(path);
}

const Target targets[TARGET_COUNT] = {
    {"yaml", "input.yaml", run_scene},
    {"gltf", "input.gltf", run_gltf, .repair = repair_glb},
    {"fbx", "input.fbx", run_scene},
    {"pbrt", "input.pbrt", run_scene},
    {"mitsuba", "input.xml", run_scene},
    {"serialized", "input.serialized", run_scene, .opened = "packed.xml"},
    {"obj", "input.obj", run_scene},
    {"mtl", "input.mtl", run_scene, .opened = "dressed.obj"},
    {"ply", "input.ply", run_scene},
    {"stl", "input.stl", run_scene},
    {"off", "input.off", run_scene},
    {"las", "input.las", run_scene},
    {"splat", "input.splat", run_scene},
    {"spz", "input.spz", run_scene},
    {"hair", "input.hair", run_scene},
    {"curves", "input.curves", run_scene, .opened = "strands.xml"},
    {"xyz", "input.xyz", run_scene},
    {"ptx", "input.ptx", run_scene},
    {"3mf", "input.3mf", run_3mf},
    {"importer", "input.stream", run_importer},
    {"netpbm", "input.pfm", run_image, .repair = repair_netpbm},
    {"ktx2", "input.ktx2", run_image, .repair = repair_ktx2},
    {"checkpoint", "input.state", run_checkpoint, .repair = repair_checkpoint},
    {"part", "input.part", run_part, .repair = repair_checkpoint},
    {"cameras", "input.json", run_cameras},
    {"voxels", "input.vol", run_scene, .opened = "cloud.yaml"},
    {"nanovdb", "input.nvdb", run_nanovdb},
    {"spectrum", "input.spd", run_scene, .opened = "tinted.yaml"},
    {"ies", "input.ies", run_scene, .opened = "luminaire.yaml"},
};

const char *target_error(void) {
    return ir_error(context);
}

bool target_try(const Target *target, const void *data, size_t size) {
    Bytes input = {malloc(size + 1), size};
    REQUIRE(input.data);
    memcpy(input.data, data, size);
    if (target->repair)
        target->repair(input);
    put(target->file, input);
    free(input.data);
    return target->run(target->opened ? target->opened : target->file);
}

// The scratch folder.

static int copy_here(const char *path, __attribute__((unused)) const struct stat *status, int kind,
                     struct FTW *walk) {
    Bytes bytes = {0};
    if (kind == FTW_F) {
        REQUIRE(file_read(path, NOWHERE, &bytes, &context->report));
        put(path + walk->base, bytes);
    }
    free(bytes.data);
    return 0;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind,
                        __attribute__((unused)) struct FTW *walk) {
    return remove(path);
}

void targets_open(void) {
    context = ir_context_create();
    REQUIRE(context && mkdtemp(folder) && chdir(folder) == 0);
    REQUIRE(nftw(FUZZ_FOLDER "/companions", copy_here, 2, FTW_PHYS) == 0);
    REQUIRE(ir_context_set(context, "threads", "1") == IR_OK);
    REQUIRE(ir_context_set(context, "confine", folder) == IR_OK);
}

void targets_close(void) {
    ir_context_destroy(context);
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}
