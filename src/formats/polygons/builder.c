#include "formats/polygons/builder.h"

#include <string.h>

#include "base/weld.h"
#include "formats/polygons/cages.h"
#include "formats/polygons/floaters.h"
#include "image/color.h"

static const char *const array_names[VERTEX_ARRAYS] = {"positions", "normals", "uvs",
                                                       "uvs2",      "colors",  "alphas"};

bool indices_pad(IndexList *list, size_t count, uint32_t value) {
    if (count > list->count && !list_reserve(list, count - list->count))
        return false;
    while (list->count < count)
        list->items[list->count++] = value;
    return true;
}

static float full_scale(const FloatList *values, float least) {
    const float overshoot = 2; // Filtering leaves colours a little above 1.
    float largest = least;
    for (size_t i = 0; i < values->count; i++)
        largest = values->items[i] > largest ? values->items[i] : largest;
    return largest < overshoot ? 1 : largest < 256 ? 255 : 65535;
}

void alphas_decode(FloatList *alphas) {
    float opaque = full_scale(alphas, 1);
    bool shows_some = false, hides_some = false;
    for (size_t i = 0; i < alphas->count; i++) {
        float *alpha = &alphas->items[i];
        shows_some |= *alpha > 0;
        *alpha = *alpha == NO_COLOR ? 1 : (float)clamp(*alpha / opaque, 0, 1);
        hides_some |= *alpha < 1;
    }
    if (!shows_some || !hides_some)
        list_free(alphas);
}

static bool has_nan(const FloatList *values) {
    int found = 0;
    for (size_t i = 0; i < values->count; i++)
        found |= isnan(values->items[i]);
    return found;
}

// Vertices that follow each other in a file are mostly neighbours.
static void replace_unknown_colors(FloatList *colors) {
    float *values = colors->items;
    for (size_t c = 0; c < 3; c++) {
        size_t first_known = c;
        while (first_known < colors->count && isnan(values[first_known]))
            first_known += 3;
        float latest = first_known < colors->count ? values[first_known] : NO_COLOR;
        for (size_t i = c; i < colors->count; i += 3)
            latest = values[i] = isnan(values[i]) ? latest : values[i];
    }
}

void colors_decode(FloatList *colors, float least_white) {
    if (has_nan(colors))
        replace_unknown_colors(colors);
    float white = full_scale(colors, least_white), bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = (float)srgb_to_linear(i / 255.0);
    for (size_t i = 0; i < colors->count; i++) {
        double value = colors->items[i] == NO_COLOR ? white : clamp(colors->items[i], 0, white);
        bool is_byte = white == 255 && value == (int)value;
        colors->items[i] = is_byte ? bytes[(int)value] : (float)srgb_to_linear(value / white);
    }
}

bool builder_begin_part(MeshBuilder *builder, uint32_t part) {
    size_t count = builder->runs.count;
    if (part == (count > 0 ? builder->runs.items[count - 1].part : 0))
        return true;
    return (count > 0 || list_push(&builder->runs, (Run){0})) &&
           list_push(&builder->runs, (Run){(uint32_t)(builder->indices.count / 3), .part = part});
}

// Vertices.

void *builder_shrink(void *memory, size_t size) {
    void *smaller = size > 0 ? realloc(memory, size) : NULL;
    return smaller ? smaller : memory;
}

bool builder_keep_normals(MeshBuilder *builder) {
    FloatList *normals = &builder->arrays[VERTEX_NORMAL];
    for (size_t i = 0; i < normals->count; i++)
        if (normals->items[i] != 0)
            return true;
    list_free(normals);
    return false;
}

bool builder_copy_vertex(MeshBuilder *to, const MeshBuilder *from, uint32_t vertex) {
    for (int a = 0; a < VERTEX_ARRAYS; a++) {
        FloatList *list = &to->arrays[a];
        size_t width = from->arrays[a].count > 0 ? vertex_width(a) : 0;
        if (!list_reserve(list, width))
            return false;
        for (size_t i = 0; i < width; i++)
            list->items[list->count++] = from->arrays[a].items[width * vertex + i];
    }
    return true;
}

// Values at corners.

#define UNCLAIMED (NO_INDEX - 1)

// The first corner at a vertex claims it. Each other pair of vertex and value gets a copy.
static bool split_vertices(MeshBuilder *builder, const IndexList *corners, IndexList *claims) {
    IndexList losers = {0}, pairs = {0};
    bool ok = indices_pad(claims, builder_vertex_count(builder), UNCLAIMED);
    for (uint32_t c = 0; ok && c < corners->count; c++) {
        uint32_t vertex = builder->indices.items[c], value = corners->items[c];
        if (claims->items[vertex] == UNCLAIMED)
            claims->items[vertex] = value;
        else if (claims->items[vertex] != value)
            ok = list_push(&losers, c) && list_push(&pairs, vertex) && list_push(&pairs, value);
    }
    uint32_t *firsts = ok ? weld_keys(pairs.items, 2, losers.count) : NULL;
    ok = firsts != NULL;
    for (size_t i = 0; ok && i < losers.count; i++) {
        uint32_t *index = &builder->indices.items[losers.items[i]];
        if (firsts[i] < i) {
            *index = builder->indices.items[losers.items[firsts[i]]];
        } else {
            ok = builder_copy_vertex(builder, builder, *index) &&
                 list_push(claims, corners->items[losers.items[i]]);
            *index = (uint32_t)claims->count - 1;
        }
    }
    free(firsts);
    list_free(&losers);
    list_free(&pairs);
    return ok;
}

bool builder_attach(MeshBuilder *builder, VertexArray array, const FloatList *values,
                    const IndexList *corners) {
    if (corners->count == 0)
        return true;
    FloatList *list = &builder->arrays[array];
    size_t width = vertex_width(array);
    IndexList claims = {0};
    bool ok = split_vertices(builder, corners, &claims) &&
              list_reserve(list, width * claims.count - list->count);
    while (ok && list->count < width * claims.count)
        list->items[list->count++] = array == VERTEX_ALPHA ? 1 : 0;
    for (size_t v = 0; ok && v < claims.count; v++)
        for (size_t i = 0; claims.items[v] < UNCLAIMED && i < width; i++)
            list->items[width * v + i] = values->items[width * claims.items[v] + i];
    list_free(&claims);
    return ok;
}

// Shapes.

// Takes over `data`, which has elements of `width` 32-bit numbers.
static bool hand_over(Object *shape, const char *name, void *data, size_t numbers, size_t width,
                      Vec3 offset) {
    data = builder_shrink(data, numbers * sizeof(float));
    return object_adopt_array(shape, name, (Array){data, numbers / width, offset});
}

static bool hand_over_array(MeshBuilder *builder, VertexArray array, Object *shape,
                            const char *name) {
    FloatList list = builder->arrays[array];
    if (list.count == 0 && array != VERTEX_POSITION)
        return true;
    builder->arrays[array] = (FloatList){0};
    return hand_over(shape, name, list.items, list.count, vertex_width(array),
                     array == VERTEX_POSITION ? builder->offset : vec3(0, 0, 0));
}

// One stays if there is no other, so that the part is still a mesh.
static void drop_collapsed_faces(MeshBuilder *builder) {
    const float *positions = builder->arrays[VERTEX_POSITION].items;
    IndexList *indices = &builder->indices;
    size_t kept = 0;
    for (size_t c = 0; c < indices->count; c += 3) {
        const uint32_t *triangle = &indices->items[c];
        bool is_point = true;
        for (size_t i = 3; i < 9; i++)
            is_point &= positions[3 * (size_t)triangle[i / 3] + i % 3] ==
                        positions[3 * (size_t)triangle[0] + i % 3];
        if (!is_point || (kept == 0 && c + 3 == indices->count)) {
            memmove(&indices->items[kept], triangle, 3 * sizeof *triangle);
            kept += 3;
        }
    }
    indices->count = kept;
}

Object *builder_make_mesh(MeshBuilder *builder, Scene *scene) {
    if (builder->has_collapsed_faces)
        drop_collapsed_faces(builder);
    Object *mesh = object_create(scene, KIND_SHAPE, "mesh");
    if (!mesh)
        return NULL;
    for (int a = 0; a < VERTEX_ARRAYS; a++)
        if (!hand_over_array(builder, a, mesh, array_names[a]))
            return NULL;
    IndexList indices = builder->indices;
    builder->indices = (IndexList){0};
    return hand_over(mesh, "indices", indices.items, indices.count, 3, vec3(0, 0, 0)) ? mesh : NULL;
}

Object *builder_make_cloud(MeshBuilder *builder, Scene *scene) {
    double radius;
    if (!floaters_find_radius(builder, &radius)) {
        report_set_no_memory(scene->report);
        return NULL;
    }
    if (builder->arrays[VERTEX_ALPHA].count > 0)
        report_warning(scene->report, scene->at, "the alpha of points is ignored");
    Object *cloud = object_create(scene, KIND_SHAPE, "spheres");
    bool ok = object_set_number(cloud, "radius", radius) &&
              hand_over_array(builder, VERTEX_POSITION, cloud, "centers") &&
              hand_over_array(builder, VERTEX_COLOR, cloud, "colors");
    return ok ? cloud : NULL;
}

static int compare_runs(const void *first, const void *second) {
    const Run *a = first, *b = second;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

// Counts each run's triangles, drops the empty ones, and brings those of a part together.
static void sort_runs(MeshBuilder *builder) {
    Run *runs = builder->runs.items;
    size_t kept = 0, count = builder->runs.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t end = i + 1 < count ? runs[i + 1].first : (uint32_t)(builder->indices.count / 3);
        runs[i].count = end - runs[i].first;
        if (runs[i].count > 0)
            runs[kept++] = runs[i];
    }
    builder->runs.count = kept;
    if (kept > 0)
        qsort(runs, kept, sizeof *runs, compare_runs);
}

// `copies` holds, for each vertex of the whole, its number in the part. All are NO_INDEX before
// and after, so that a small part costs little.
static bool extract(const MeshBuilder *whole, const Run *runs, const Run *end, uint32_t *copies,
                    MeshBuilder *part) {
    for (const Run *run = runs; run < end; run++) {
        for (size_t c = 3 * run->first; c < 3 * (run->first + run->count); c++) {
            uint32_t vertex = whole->indices.items[c];
            if (copies[vertex] == NO_INDEX) {
                copies[vertex] = (uint32_t)builder_vertex_count(part);
                if (!builder_copy_vertex(part, whole, vertex))
                    return false;
            }
            if (!list_push(&part->indices, copies[vertex]))
                return false;
        }
    }
    for (const Run *run = runs; run < end; run++)
        for (size_t c = 3 * run->first; c < 3 * (run->first + run->count); c++)
            copies[whole->indices.items[c]] = NO_INDEX;
    return true;
}

bool builder_make_parts(MeshBuilder *builder, Scene *scene, Object **meshes) {
    if (builder->indices.count == 0)
        return true;
    if (builder->cage.kind != NO_CAGE)
        return cages_make_parts(builder, scene, meshes);
    sort_runs(builder);
    const Run *runs = builder->runs.items;
    size_t count = builder->runs.count;
    if (count == 0 || runs[0].part == runs[count - 1].part)
        return (meshes[count > 0 ? runs[0].part : 0] = builder_make_mesh(builder, scene)) != NULL;

    IndexList copies = {0};
    bool ok = indices_pad(&copies, builder_vertex_count(builder), NO_INDEX) && copies.items;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && runs[end].part == runs[first].part)
            end++;
        MeshBuilder part = {builder->offset, .has_collapsed_faces = builder->has_collapsed_faces};
        ok = extract(builder, &runs[first], &runs[end], copies.items, &part) &&
             (meshes[runs[first].part] = builder_make_mesh(&part, scene));
        builder_free(&part);
    }
    list_free(&copies);
    return ok || report_no_memory(scene->report);
}

void builder_free(MeshBuilder *builder) {
    for (int a = 0; a < VERTEX_ARRAYS; a++)
        list_free(&builder->arrays[a]);
    list_free(&builder->indices);
    list_free(&builder->polygons);
    list_free(&builder->runs);
    list_free(&builder->cage.tags.creases);
    list_free(&builder->cage.tags.holes);
    list_free(&builder->cage.joints);
}
