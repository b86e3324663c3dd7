// What the tests of mesh formats share: files in a scratch folder, and measures of what was read.
#pragma once

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "compile/geometry/mesh.h"
#include "formats/formats.h"

typedef struct {
    char folder[64];
    Report report;
    Scene *scene;
    Loader loader;
    char warnings[4 * REPORT_MESSAGE_SIZE];
} Workbench;

static Workbench bench;

static inline void keep_warning(__attribute__((unused)) void *user, const char *message) {
    size_t used = strlen(bench.warnings);
    snprintf(bench.warnings + used, sizeof bench.warnings - used, "%s\n", message);
}

static inline Scene *fresh_scene(void) {
    formats_free(&bench.loader);
    scene_destroy(bench.scene);
    report_clear(&bench.report);
    report_forget_warnings(&bench.report);
    bench.warnings[0] = '\0';
    bench.scene = scene_create(&bench.report);
    bench.loader = (Loader){bench.scene};
    return bench.scene;
}

static inline Loader *fresh_loader(void) {
    fresh_scene();
    return &bench.loader;
}

static inline int open_workbench(__attribute__((unused)) void **state) {
    bench = (Workbench){P_tmpdir "/irradia-test-XXXXXX"};
    report_init(&bench.report);
    bench.report.on_warning = keep_warning;
    return !mkdtemp(bench.folder) || chdir(bench.folder) != 0;
}

static inline int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                               __attribute__((unused)) int kind,
                               __attribute__((unused)) struct FTW *walk) {
    return remove(path);
}

static inline int close_workbench(__attribute__((unused)) void **state) {
    formats_free(&bench.loader);
    scene_destroy(bench.scene);
    report_free(&bench.report);
    return nftw(bench.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void put_bytes(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void put(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

static inline Object *shape_at(size_t position) {
    assert_true(position < bench.scene->sections[SECTION_OBJECTS].count);
    return bench.scene->sections[SECTION_OBJECTS].items[position];
}

// Loads into a new scene, and gives the first shape. `text`, if any, is written to the file first.
static inline Object *load(const char *path, const char *text) {
    if (text)
        put(path, text);
    if (!formats_load(fresh_loader(), path, NULL))
        fail_msg("%s", bench.report.message);
    return shape_at(0);
}

static inline void assert_load_fails(const char *path, const char *text, const char *message) {
    if (text)
        put(path, text);
    assert_false(formats_load(fresh_loader(), path, NULL));
    assert_contains(bench.report.message, message);
}

// No prefix of a file may crash the reader, or fail without saying why.
static inline void assert_survives_cuts(const char *path, const void *data, size_t size) {
    for (size_t cut = 0; cut < size; cut++) {
        put_bytes(path, data, cut);
        bool ok = formats_load(fresh_loader(), path, NULL);
        assert_int_equal(ok, report_ok(&bench.report));
    }
}

static inline Mesh view(const Object *shape) {
    Mesh mesh = {0};
    if (!mesh_of_shape(shape, &shape->scene->arena, &mesh))
        fail_msg("%s", bench.report.message);
    return mesh;
}

// The element of a vertex array at a corner, counted through all triangles.
static inline Vec3 at_corner(const Mesh *mesh, const float *array, int width, size_t corner) {
    if (!array) {
        fail_msg("the mesh lacks the array");
        return vec3(0, 0, 0);
    }
    const float *values = &array[(size_t)width * mesh_index(mesh, corner / 3, (int)(corner % 3))];
    return vec3(values[0], values[1], width == 3 ? values[2] : 0);
}

static inline Vec3 position_at(const Mesh *mesh, size_t corner) {
    return at_corner(mesh, mesh->positions, 3, corner);
}

// Its length is the triangle's area.
static inline Vec3 area_vector(const Mesh *mesh, size_t triangle) {
    Vec3 a = position_at(mesh, 3 * triangle);
    return vec3_scale(vec3_cross(vec3_sub(position_at(mesh, 3 * triangle + 1), a),
                                 vec3_sub(position_at(mesh, 3 * triangle + 2), a)),
                      0.5);
}

static inline double area_of(const Mesh *mesh) {
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        area += vec3_length(area_vector(mesh, i));
    return area;
}

// The largest angle between a vertex's normal and its face, in degrees.
static inline double largest_tilt(const Mesh *mesh) {
    double least = 1;
    for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
        least = fmin(least, vec3_dot(vec3_normalize(at_corner(mesh, mesh->normals, 3, c)),
                                     vec3_normalize(area_vector(mesh, c / 3))));
    return acos(least) / radians(1);
}

#define assert_vec3(actual, x_, y_, z_, tolerance)                                                 \
    assert_near(vec3_length(vec3_sub(actual, vec3(x_, y_, z_))), 0, tolerance)
