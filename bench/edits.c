// Times edits against the first build, on scenes of a million triangles.
//
//     bench/edits [SCENE]
//
// An edit's time is that of the call that makes it and of the next ir_render_create. It is the
// median of several, once after the last render was destroyed and once while that is still alive.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "base/system.h"
#include "irradia.h"

#define TARGET 0.03

enum { BUILDS = 5, ROUNDS = 15, MAP_WIDTH = 2048 };

static ir_context *context;

static void must(ir_status status) {
    if (status != IR_OK) {
        fprintf(stderr, "%s\n", ir_error(context));
        exit(1);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

// A bumpy ball of 2 * side^2 triangles. No two are alike.
static void add_ball(ir_scene *scene, const char *name, int side, double x, double z,
                     double radius) {
    size_t row = (size_t)side + 1;
    float(*positions)[3] = allocate(row * row, sizeof *positions);
    float(*normals)[3] = allocate(row * row, sizeof *normals);
    uint32_t(*indices)[6] = allocate((size_t)side * side, sizeof *indices);
    for (uint32_t i = 0, quad = 0; i < row * row; i++) {
        uint32_t ring = i / row, step = i % row;
        double down = M_PI * ring / side, turn = 2 * M_PI * step / side;
        const double normal[] = {sin(down) * cos(turn), cos(down), sin(down) * sin(turn)};
        const double center[] = {x, 1.1 * radius, z};
        double height = radius * (1 + 0.1 * sin(9 * normal[0] + x) * sin(7 * normal[1] + z));
        for (int k = 0; k < 3; k++) {
            normals[i][k] = (float)normal[k];
            positions[i][k] = (float)(center[k] + height * normal[k]);
        }
        if (ring < row - 1 && step < row - 1)
            memcpy(indices[quad++], (uint32_t[]){i, i + 1, i + row, i + 1, i + row + 1, i + row},
                   sizeof *indices);
    }
    ir_object *mesh, *material;
    must(ir_scene_add(scene, "objects", "mesh", name, &mesh));
    must(ir_scene_find(scene, "materials.paint", &material));
    must(ir_set_object(mesh, "material", material));
    must(ir_set_array(mesh, "positions", IR_FLOAT32, positions, row * row, 0));
    must(ir_set_array(mesh, "normals", IR_FLOAT32, normals, row * row, 0));
    must(ir_set_array(mesh, "indices", IR_UINT32, indices, 2 * (size_t)side * side, 0));
    free(positions);
    free(normals);
    free(indices);
}

static void add_environment_map(ir_scene *scene) {
    size_t count = (size_t)MAP_WIDTH * MAP_WIDTH / 2;
    float *pixels = allocate(3 * count, sizeof *pixels);
    for (size_t i = 0; i < 3 * count; i++)
        pixels[i] = 1 + sinf((float)i * 1e-5f);
    ir_object *environment;
    must(ir_scene_add(scene, "environment", "image", NULL, &environment));
    must(ir_set_array(environment, "pixels", IR_FLOAT32, pixels, count, 0));
    must(ir_set_number(environment, "width", MAP_WIDTH));
    free(pixels);
}

typedef struct {
    const char *name;
    int across, side; // The scenery is across^2 balls.
} Subject;

static const Subject subjects[] = {
    {"1 mesh", 1, 708}, {"16 meshes", 4, 177}, {"1,024 meshes", 32, 23}, {"10,000 meshes", 100, 7}};

static ir_scene *make_scene(const Subject *subject) {
    ir_scene *scene;
    must(ir_scene_create(context, &scene));
    must(ir_scene_set(scene, "materials.paint", "{color: [0.7, 0.3, 0.2], roughness: 0.4}"));
    must(ir_scene_set(scene, "materials.glow", "{type: emissive, strength: 20}"));
    double spacing = 10.0 / subject->across;
    for (int x = 0; x < subject->across; x++)
        for (int z = 0; z < subject->across; z++)
            add_ball(scene, x + z == 0 ? "scenery" : NULL, subject->side, (x + 0.5) * spacing - 5,
                     (z + 0.5) * spacing - 5, 0.4 * spacing);
    add_ball(scene, "toy", 70, 0, 0, 0.5);
    must(ir_scene_set(scene, "objects.lamp", "{type: disk, center: [0, 10, 0], material: glow}"));
    must(ir_scene_set(scene, "lights.bulb", "{type: point, from: [5, 9, 5], intensity: 50}"));
    must(ir_scene_set(scene, "stage.ground", "shadow"));
    must(ir_scene_set(scene, "image.size", "256"));
    must(ir_scene_set(scene, "render", "{spp: 4, unbiased: true, denoise: false}"));
    must(ir_scene_set(scene, "environment", "{type: constant}"));
    return scene;
}

// The value is these two halves around a number that changes each time.
typedef struct {
    const char *name, *path, *before, *after;
} Edit;

static const Edit edits[] = {
    {"A material", "materials.paint.roughness", "0.", ""},
    {"A point light", "lights.bulb.from", "[5, 9, ", "e-1]"},
    {"An area light's strength", "materials.glow.strength", "", ""},
    {"An area light's place", "objects.lamp.center", "[", "e-1, 10, 0]"},
    {"The camera, framed", "camera.orbit", "[", ", 25]"},
    {"A 2k map's turn", "environment.rotate", "", ""},
    {"A 2k map's strength", "environment.strength", "0.", ""},
    {"Moving 10,000 triangles", "objects.toy.transform",
     "[{translate: [4, 0, 0]}, {rotate: [0, 1, 0, ", "]}]"},
    {"Moving a mesh of the scenery", "objects.scenery.transform", "[{rotate: [0, 1, 0, ", "]}]"},
    {"A 2k map's tint, or a new one", "environment.strength", "[1, 1, 0.", "]"},
    {"A new gradient", "environment", "{type: gradient, top: 0.", "}"},
    {"A new sky", "environment", "{type: sky, sun_elevation: ", "}"},
    {"A new mesh of 512 triangles", "objects.+", "{type: cylinder, height: 0.", "}"},
};

enum { MOVE_TOY = 7, MOVE_SCENERY }; // Their places in that list.

static double median(double *numbers, size_t count) {
    sort_doubles(numbers, count);
    return numbers[count / 2];
}

static void apply(ir_scene *scene, const Edit *edit, int number) {
    char value[128];
    snprintf(value, sizeof value, "%s%d%s", edit->before, number, edit->after);
    must(ir_scene_set(scene, edit->path, value));
}

static double time_first_build(const Subject *subject) {
    double seconds[BUILDS];
    for (int i = 0; i < BUILDS; i++) {
        ir_scene *scene = make_scene(subject);
        ir_render *render;
        double start = system_seconds();
        must(ir_render_create(scene, &render));
        seconds[i] = system_seconds() - start;
        ir_render_destroy(render);
        ir_scene_destroy(scene);
    }
    return median(seconds, BUILDS);
}

static double time_edit(ir_scene *scene, const Edit *edit, bool keeps_last, ir_render **render) {
    double seconds[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        ir_render *last = keeps_last ? *render : NULL;
        if (!keeps_last)
            ir_render_destroy(*render);
        double start = system_seconds();
        apply(scene, edit, 11 + 5 * i + keeps_last);
        must(ir_render_create(scene, render));
        seconds[i] = system_seconds() - start;
        ir_render_destroy(last);
    }
    return median(seconds, ROUNDS);
}

// A large object becomes an instance then, so it costs more than later moves do.
static double time_first_move(const Subject *subject) {
    double seconds[BUILDS];
    for (int i = 0; i < BUILDS; i++) {
        ir_scene *scene = make_scene(subject);
        ir_render *render;
        must(ir_render_create(scene, &render));
        ir_render_destroy(render);
        double start = system_seconds();
        apply(scene, &edits[MOVE_SCENERY], 30);
        must(ir_render_create(scene, &render));
        seconds[i] = system_seconds() - start;
        ir_render_destroy(render);
        ir_scene_destroy(scene);
    }
    return median(seconds, BUILDS);
}

static double time_tracing(ir_scene *scene) {
    ir_render *render;
    must(ir_render_create(scene, &render));
    double start = system_seconds();
    must(ir_render_run(render));
    double seconds = system_seconds() - start;
    ir_render_destroy(render);
    return seconds;
}

// How much longer rays take in trees that have followed many moves than in new ones.
static double slowing_by_moves(const Subject *subject) {
    ir_scene *moved = make_scene(subject), *fresh = make_scene(subject);
    for (int i = 0; i < 100; i++) {
        const Edit *edit = &edits[i % 2 ? MOVE_SCENERY : MOVE_TOY];
        ir_render *render;
        must(ir_render_create(moved, &render));
        ir_render_destroy(render);
        apply(moved, edit, 7 * i);
        apply(fresh, edit, 7 * i);
    }
    double ratios[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        ratios[i] = time_tracing(moved) / time_tracing(fresh);
    ir_scene_destroy(moved);
    ir_scene_destroy(fresh);
    return median(ratios, ROUNDS);
}

static void measure(const Subject *subject) {
    double first = time_first_build(subject);
    printf("\n%s: the first build takes %.0f ms\n", subject->name, 1000 * first);
    ir_scene *scene = make_scene(subject);
    add_environment_map(scene); // It is left out of the first build, which it would only lengthen.
    ir_render *render;
    must(ir_render_create(scene, &render));
    for (const Edit *edit = edits; edit < edits + sizeof edits / sizeof *edits; edit++) {
        double alone = time_edit(scene, edit, false, &render);
        double shared = time_edit(scene, edit, true, &render);
        printf("  %-30s %6.2f ms %5.1f%%   with the last render alive %5.1f%%%s\n", edit->name,
               1000 * alone, 100 * alone / first, 100 * shared / first,
               fmax(alone, shared) > TARGET * first ? "   MISSED" : "");
    }
    ir_render_destroy(render);
    ir_scene_destroy(scene);
    double move = time_first_move(subject);
    printf("  %-30s %6.2f ms %5.1f%%%s\n", "The scenery's first move", 1000 * move,
           100 * move / first, move > TARGET * first ? "   MISSED" : "");
    printf("  Rendering after 100 moves takes %.2f times as long\n", slowing_by_moves(subject));
}

int main(int count, char **arguments) {
    if (!(context = ir_context_create()))
        return 1;
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++)
        if (count < 2 || strcmp(arguments[1], subjects[i].name) == 0)
            measure(&subjects[i]);
    ir_context_destroy(context);
    return 0;
}
