// Hands a cage to OpenSubdiv, with its creases and all that is interpolated over it.
#include <dlfcn.h>
#include <errno.h>

#include "base/limits.h"
#include "base/system.h"
#include "base/weld.h"
#include "compile/dicing/cage.h"
#include "scene/scene.h"

#define MODULE_NAME "libirradia-subdivision.so"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)
#define no_memory(shape) report_no_memory((shape)->scene->report)

static bool load_module(const Object *shape, Cage *cage) {
    errno = 0;
    void *library = system_open_own_library(MODULE_NAME, MODULE_NAME);
    cage->module = library ? dlsym(library, "irradia_subdivision_1") : NULL;
    if (cage->module)
        return true;
    if (errno == ENOMEM)
        return no_memory(shape);
    return fail(shape,
                "subdivision needs OpenSubdiv, and " MODULE_NAME " beside Irradia's own program or "
                "library (%.200s); install Irradia again",
                dlerror());
}

// OpenSubdiv's work on a face grows with the square of these.
static bool count_corners(const Object *shape, Cage *cage, LimitCage *limit) {
    const Polygons *polygons = &cage->polygons;
    uint32_t *counts = ARENA_NEW(&cage->arena, uint32_t, polygons->face_count);
    uint32_t *valences = ARENA_NEW(&cage->arena, uint32_t, polygons->vertices.vertex_count);
    if (!counts || !valences)
        return no_memory(shape);
    for (uint32_t face = 0; face < polygons->face_count; face++)
        if ((counts[face] = polygons->starts[face + 1] - polygons->starts[face]) > MOST_VALENCE)
            return fail(shape,
                        "a polygon has %u corners, and the limit for subdivision is %d; split it",
                        counts[face], MOST_VALENCE);
    for (uint32_t c = 0; c < limit->corner_count; c++)
        if (++valences[cage->vertices[c]] > MOST_VALENCE)
            return fail(shape,
                        "more than %d faces meet at a vertex, which is the limit for subdivision; "
                        "join some of them",
                        MOST_VALENCE);
    limit->counts = counts;
    return true;
}

// Sharpness.

// One number for each element of the array `of`. NULL after a report.
static float *read_sharpness(const Object *shape, const char *name, const char *of, Arena *arena) {
    Array given = object_array(shape, name);
    size_t count = object_array(shape, of).count;
    if (given.count > 1 && given.count != count) {
        fail(shape, "the mesh has %zu '%s' but %zu '%s'; give one for each, or one for all", count,
             of, given.count, name);
        return NULL;
    }
    float *all = ARENA_NEW(arena, float, count);
    if (!all)
        no_memory(shape);
    const float *values = given.data;
    for (size_t i = 0; all && i < count; i++)
        all[i] = given.count == 0 ? INFINITE_SHARPNESS
                                  : fminf(values[given.count > 1 ? i : 0], INFINITE_SHARPNESS);
    return all;
}

static bool read_creases(const Object *shape, Cage *cage, LimitCage *limit) {
    Array given = object_array(shape, "creases");
    float *sharpness = read_sharpness(shape, "crease_sharpness", "creases", &cage->arena);
    if (!sharpness || !mesh_check_numbers(shape, "creases", 2, limit->vertex_count, "positions"))
        return false;
    if (given.count == 0)
        return true;
    EdgeKey *edges = ARENA_NEW(&cage->arena, EdgeKey, limit->corner_count + given.count);
    if (!edges)
        return no_memory(shape);
    cage_list_edges(cage, edges);
    EdgeKey *creases = edges + limit->corner_count;
    const uint32_t *ends = given.data;
    for (size_t i = 0; i < given.count; i++)
        creases[i] = edge_key(cage->welded[ends[2 * i]], cage->welded[ends[2 * i + 1]]);
    uint32_t *firsts = weld_keys(edges, 2, limit->corner_count + given.count);
    if (!firsts)
        return no_memory(shape);
    for (size_t i = 0; i < given.count; i++) {
        if (firsts[limit->corner_count + i] < limit->corner_count) {
            sharpness[limit->crease_count] = sharpness[i];
            creases[limit->crease_count++] = creases[i];
        } else if (i == limit->crease_count) {
            report_warning(shape->scene->report, shape->location,
                           "no edge joins vertices %u and %u, counted from 0; such creases are "
                           "ignored",
                           ends[2 * i], ends[2 * i + 1]);
        }
    }
    free(firsts);
    limit->creases = (const uint32_t *)creases;
    limit->crease_sharpness = sharpness;
    return true;
}

static bool read_sharp_vertices(const Object *shape, Cage *cage, LimitCage *limit) {
    Array given = object_array(shape, "sharp_vertices");
    limit->vertex_sharpness =
        read_sharpness(shape, "vertex_sharpness", "sharp_vertices", &cage->arena);
    if (!limit->vertex_sharpness ||
        !mesh_check_numbers(shape, "sharp_vertices", 1, limit->vertex_count, "positions"))
        return false;
    uint32_t *vertices = ARENA_NEW(&cage->arena, uint32_t, given.count);
    if (!vertices)
        return no_memory(shape);
    for (size_t i = 0; i < given.count; i++)
        vertices[i] = cage->welded[((const uint32_t *)given.data)[i]];
    limit->sharp_vertices = vertices;
    limit->sharp_vertex_count = (uint32_t)given.count;
    return true;
}

// Values. Both are false when memory is out.

// The position, and then any colour and alpha.
static bool pack_vertex_values(Cage *cage, LimitCage *limit) {
    const Mesh *mesh = &cage->polygons.vertices;
    limit->vertex_values = mesh->positions;
    limit->vertex_width = 3;
    if (!mesh->colors && !mesh->alphas)
        return true;
    float *values = ARENA_NEW(&cage->arena, float, MOST_VERTEX_VALUES *(size_t)mesh->vertex_count);
    for (size_t i = 0; values && i < mesh->vertex_count; i++) {
        float *vertex = &values[MOST_VERTEX_VALUES * i];
        memcpy(vertex, &mesh->positions[3 * i], 3 * sizeof(float));
        if (mesh->colors)
            memcpy(vertex + 3, &mesh->colors[3 * i], 3 * sizeof(float));
        vertex[6] = mesh->alphas ? mesh->alphas[i] : 1;
    }
    limit->vertex_values = values;
    limit->vertex_width = MOST_VERTEX_VALUES;
    return values;
}

// One or both sets of UVs. There is a seam wherever the corners at a vertex differ in either.
static bool pack_corner_values(Cage *cage, LimitCage *limit) {
    const Mesh *mesh = &cage->polygons.vertices;
    if (!mesh->uvs && !mesh->uvs2)
        return true;
    const float *const sets[] = {mesh->uvs ? mesh->uvs : mesh->uvs2, mesh->uvs2};
    size_t width = mesh->uvs2 ? 4 : 2, count = limit->corner_count;
    float *values = ARENA_NEW(&cage->arena, float, width *count);
    uint32_t *keys = values ? calloc(count, (width + 1) * sizeof *keys) : NULL;
    if (!keys)
        return false;
    for (size_t c = 0; c < count; c++) {
        for (size_t i = 0; i < width; i++) // Adding 0 turns -0 into 0.
            values[width * c + i] =
                sets[i / 2][2 * (size_t)cage->polygons.uv_corners[c] + i % 2] + 0;
        memcpy(&keys[(width + 1) * c], &values[width * c], width * sizeof *keys);
        keys[(width + 1) * c + width] = cage->vertices[c];
    }
    uint32_t *firsts = weld_keys(keys, width + 1, count);
    free(keys);
    limit->corner_values = values;
    limit->corner_width = (int)width;
    limit->value_of_corner = firsts;
    return firsts && arena_adopt(&cage->arena, firsts);
}

bool cage_make_limit(const Object *shape, Cage *cage) {
    LimitCage limit = {.is_loop = cage->scheme == SUBDIVISION_LOOP,
                       .has_sharp_boundary_corners = object_word(shape, "boundary") == 0,
                       .linear_uvs = object_word(shape, "linear_uvs"),
                       .vertex_count = cage->polygons.vertices.vertex_count,
                       .face_count = cage->polygons.face_count,
                       .corner_count = polygons_corner_count(&cage->polygons),
                       .corners = cage->vertices};
    if (!count_corners(shape, cage, &limit) || !read_creases(shape, cage, &limit) ||
        !read_sharp_vertices(shape, cage, &limit) || !load_module(shape, cage))
        return false;
    return (pack_vertex_values(cage, &limit) && pack_corner_values(cage, &limit) &&
            (cage->limit = cage->module->create_surface(&limit))) ||
           no_memory(shape);
}
