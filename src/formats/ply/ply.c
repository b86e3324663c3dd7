// Follows Turk's "The PLY Polygon File Format" (1994), with MeshLab's ways of giving textures.
#include "formats/ply/ply.h"

#include "base/weld.h"
#include "formats/ply/rows.h"
#include "formats/polygons/cages.h"
#include "formats/splats/list.h"
#include "formats/splats/splats.h"

// What faces may bring for their corners.
enum { FACE_UVS, FACE_COLORS, FACE_ALPHAS, FACE_ARRAYS };

typedef struct {
    Scanner scanner;
    PlyHeader header;
    PlyRow row;
    MeshBuilder builder;
    PointList points;
    IndexList polygon;
    FloatList face_values[FACE_ARRAYS];
    IndexList face_corners[FACE_ARRAYS];
} Ply;

#define no_memory(ply) report_no_memory((ply)->scanner.scene->report)

// Of two or three roles in a row.
static inline bool has_all(const PlyElement *element, PlyRole first, PlyRole last) {
    return element->types[first] && element->types[first + 1] && element->types[last];
}

static bool add_vertex(Ply *ply, const PlyElement *element) {
    const double *values = ply->row.scalars;
    MeshBuilder *builder = &ply->builder;
    bool ok = list_push(&ply->points, vec3(values[ROLE_X], values[ROLE_Y], values[ROLE_Z]));
    if (has_all(element, ROLE_NORMAL_X, ROLE_NORMAL_Z))
        ok = ok && builder_add_to_vertex(builder, VERTEX_NORMAL, &values[ROLE_NORMAL_X]);
    if (has_all(element, ROLE_U, ROLE_V))
        ok = ok && builder_add_to_vertex(builder, VERTEX_UV, &values[ROLE_U]);
    if (has_all(element, ROLE_RED, ROLE_BLUE)) {
        ok = ok && builder_add_to_vertex(builder, VERTEX_COLOR, &values[ROLE_RED]);
    } else if (has_all(element, ROLE_SPLAT_RED, ROLE_SPLAT_BLUE)) {
        double color[3];
        for (int i = 0; i < 3; i++)
            color[i] = clamp(splat_color(values[ROLE_SPLAT_RED + i]), 0, 1);
        ok = ok && builder_add_to_vertex(builder, VERTEX_COLOR, color);
    }
    if (element->types[ROLE_ALPHA])
        ok = ok && builder_add_to_vertex(builder, VERTEX_ALPHA, &values[ROLE_ALPHA]);
    return ok || no_memory(ply);
}

static bool add_corner(Ply *ply, double index) {
    if (!(index >= 0 && index < (double)ply->header.vertex_count) || index != (int32_t)index)
        return scan_error(&ply->scanner,
                          "a face uses vertex %.10g, but there are %zu, counted from 0", index,
                          ply->header.vertex_count);
    return list_push(&ply->polygon, (uint32_t)index) || no_memory(ply);
}

// Points the corners of the face that was just added at new values: one for each, or one for all.
static bool add_face_values(Ply *ply, int array, size_t first_corner, const double *values,
                            VertexArray kind, bool for_each_corner) {
    size_t width = vertex_width(kind);
    FloatList *list = &ply->face_values[array];
    for (size_t i = 0; i < ply->polygon.count; i++)
        ply->polygon.items[i] = (uint32_t)(list->count / width + (for_each_corner ? i : 0));
    for (size_t i = 0; i < (for_each_corner ? ply->polygon.count : 1); i++)
        if (!builder_add_value(&ply->builder, kind, list, &values[width * i]))
            return false;
    return indices_pad(&ply->face_corners[array], first_corner, NO_INDEX) &&
           corners_add(&ply->face_corners[array], ply->polygon.items, ply->polygon.count);
}

static bool add_face(Ply *ply, const PlyElement *element) {
    const NumberList *corners = ply_row_list(&ply->row, ROLE_CORNERS);
    const NumberList *uvs = ply_row_list(&ply->row, ROLE_CORNER_UVS);
    ply->polygon.count = 0;
    for (size_t i = 0; i < corners->count; i++)
        if (!add_corner(ply, corners->items[i]))
            return false;
    size_t first = ply->builder.indices.count;
    bool ok = true;
    if (element->types[ROLE_TEXTURE]) { // The part after the last texture has none.
        double texture = ply->row.scalars[ROLE_TEXTURE], count = (double)ply->header.textures.count;
        ok = builder_begin_part(&ply->builder,
                                (uint32_t)(texture >= 0 && texture < count ? texture : count));
    }
    ok = ok && builder_add_face(&ply->builder, ply->polygon.items, ply->polygon.count);
    if (element->types[ROLE_CORNER_UVS] && uvs->count == 2 * corners->count)
        ok = ok && add_face_values(ply, FACE_UVS, first, uvs->items, VERTEX_UV, true);
    if (has_all(element, ROLE_RED, ROLE_BLUE))
        ok = ok && add_face_values(ply, FACE_COLORS, first, &ply->row.scalars[ROLE_RED],
                                   VERTEX_COLOR, false);
    if (element->types[ROLE_ALPHA])
        ok = ok && add_face_values(ply, FACE_ALPHAS, first, &ply->row.scalars[ROLE_ALPHA],
                                   VERTEX_ALPHA, false);
    return ok || no_memory(ply);
}

// An index of -1 starts another strip.
static bool add_strips(Ply *ply) {
    const NumberList *corners = ply_row_list(&ply->row, ROLE_CORNERS);
    ply->polygon.count = 0;
    for (size_t i = 0; i < corners->count; i++) {
        if (corners->items[i] == -1)
            ply->polygon.count = 0;
        else if (!add_corner(ply, corners->items[i]))
            return false;
        if (ply->polygon.count < 3)
            continue;
        const uint32_t *last = &ply->polygon.items[ply->polygon.count - 3];
        bool flip = ply->polygon.count % 2 == 0;
        if (!builder_add_face(&ply->builder, (uint32_t[]){last[flip], last[!flip], last[2]}, 3))
            return no_memory(ply);
    }
    return true;
}

// Nearly all of a large file is rows of bare triangles. These take such rows, up to `count`, and
// stop at any other, which the general code then reads or refuses. They return how many they took.

static size_t take_binary_triangles(Ply *ply, uint32_t *triangle, size_t count) {
    enum { ROW_SIZE = 1 + 3 * sizeof(uint32_t) };
    const char *at = ply->scanner.at, *end = ply->scanner.end;
    size_t taken = 0, limit = ply->header.vertex_count;
    for (; taken < count && end - at >= ROW_SIZE && *at == 3;
         taken++, at += ROW_SIZE, triangle += 3) {
        memcpy(triangle, at + 1, ROW_SIZE - 1);
        if (triangle[0] >= limit || triangle[1] >= limit || triangle[2] >= limit)
            break;
    }
    ply->scanner.at = at;
    return taken;
}

static size_t take_text_triangles(Ply *ply, uint32_t *triangle, size_t count) {
    size_t taken = 0, limit = ply->header.vertex_count;
    for (; taken < count && scan_more_lines(&ply->scanner) && *ply->scanner.at == '3'; taken++) {
        const char *at = ply->scanner.at + 1;
        for (int k = 0; k < 3; k++) {
            int64_t index;
            if (*at != ' ' || !(at = parse_integer(at + 1, &index)) || (size_t)index >= limit)
                return taken;
            *triangle++ = (uint32_t)index;
        }
        if (!is_line_end(*(at += *at == ' ')))
            break;
        ply->scanner.at = at;
    }
    return taken;
}

static size_t take_triangles(Ply *ply, size_t count) {
    IndexList *indices = &ply->builder.indices;
    if (indices->count + 3 * count > INT32_MAX || !list_reserve(indices, 3 * count))
        return 0;
    uint32_t *next = &indices->items[indices->count];
    size_t taken = ply->header.encoding == PLY_TEXT ? take_text_triangles(ply, next, count)
                                                    : take_binary_triangles(ply, next, count);
    indices->count += 3 * taken;
    return taken;
}

static bool has_plain_faces(const PlyElement *element, PlyEncoding encoding) {
    PlyProperty first = element->properties.items[0];
    return element->kind == ELEMENT_FACE && element->properties.count == 1 &&
           (encoding == PLY_TEXT ||
            (!ply_is_swapped(encoding) && ply_type_size(first.length_type) == 1 &&
             (first.type == PLY_INT32 || first.type == PLY_UINT32)));
}

// The same for vertices that are three floats and no more. Their list has room for them.
static size_t take_bare_vertices(Ply *ply, const PlyElement *element) {
    float point[3];
    bool is_bare = element->kind == ELEMENT_VERTEX && element->properties.count == 3 &&
                   ply->header.encoding != PLY_TEXT && !ply_is_swapped(ply->header.encoding);
    for (size_t i = 0; is_bare && i < 3; i++)
        is_bare = element->properties.items[i].type == PLY_FLOAT32 &&
                  element->properties.items[i].role == ROLE_X + i;
    const char *at = ply->scanner.at;
    if (!is_bare || (size_t)(ply->scanner.end - at) / sizeof point < element->count)
        return 0;
    for (size_t i = 0; i < element->count; i++, at += sizeof point) {
        memcpy(point, at, sizeof point);
        ply->points.items[i] = vec3_load(point);
    }
    ply->scanner.at = at;
    return ply->points.count = element->count;
}

static bool read_element(Ply *ply, const PlyElement *element) {
    if (element->properties.count == 0 || element->count == 0)
        return true;
    if (element->kind == ELEMENT_VERTEX && !has_all(element, ROLE_X, ROLE_Z))
        return scan_error(&ply->scanner, "the vertices are compressed splats, and make no mesh");
    if (element->kind == ELEMENT_VERTEX && !list_reserve(&ply->points, element->count))
        return no_memory(ply);
    bool is_plain = has_plain_faces(element, ply->header.encoding), ok = true;
    for (size_t i = take_bare_vertices(ply, element); ok && i < element->count; i++) {
        if (is_plain && (i += take_triangles(ply, element->count - i)) == element->count)
            break;
        ok = ply_read_row(&ply->scanner, ply->header.encoding, element, &ply->row) &&
             (element->kind == ELEMENT_VERTEX   ? add_vertex(ply, element)
              : element->kind == ELEMENT_FACE   ? add_face(ply, element)
              : element->kind == ELEMENT_STRIPS ? add_strips(ply)
                                                : true);
    }
    PlyType red = element->types[ROLE_RED];
    float least_white = red == PLY_NONE || red >= PLY_FLOAT32 ? 1 : 255;
    if (element->kind == ELEMENT_VERTEX)
        colors_decode(&ply->builder.arrays[VERTEX_COLOR], least_white);
    if (element->kind == ELEMENT_FACE)
        colors_decode(&ply->face_values[FACE_COLORS], least_white);
    return ok;
}

static bool read_rows(Ply *ply) {
    Scene *scene = ply->scanner.scene;
    if (ply->header.encoding != PLY_TEXT)
        scene->at.line = 0;
    for (size_t i = 0; i < ply->header.elements.count; i++)
        if (!read_element(ply, &ply->header.elements.items[i]))
            return false;
    ply_end_rows(&ply->scanner, ply->header.encoding);
    scene->at.line = 0;
    return builder_take_positions(&ply->builder, &ply->points, scene);
}

// Equal values are merged first, or every corner would get a vertex of its own.
static bool attach_face_values(Ply *ply, int array, VertexArray to, size_t width) {
    FloatList *values = &ply->face_values[array];
    IndexList *corners = &ply->face_corners[array];
    uint32_t *firsts = weld_keys(values->items, width, values->count / width);
    if (!firsts)
        return false;
    for (size_t i = 0; i < corners->count; i++)
        if (corners->items[i] != NO_INDEX)
            corners->items[i] = firsts[corners->items[i]];
    free(firsts);
    return builder_attach(&ply->builder, to, values, corners);
}

static bool varies(const FloatList *colors) {
    for (size_t i = 3; i < colors->count; i++)
        if (colors->items[i] != colors->items[i - 3])
            return true;
    return false;
}

static bool assemble(Ply *ply, bool make_normals) {
    MeshBuilder *builder = &ply->builder;
    // MeshLab writes both kinds of colour, of which one may be only its default.
    if (varies(&builder->arrays[VERTEX_COLOR]))
        list_free(&ply->face_corners[FACE_COLORS]);
    alphas_decode(&builder->arrays[VERTEX_ALPHA]);
    alphas_decode(&ply->face_values[FACE_ALPHAS]);
    if (builder->arrays[VERTEX_ALPHA].count > 0 || ply->face_values[FACE_ALPHAS].count == 0)
        list_free(&ply->face_corners[FACE_ALPHAS]);
    bool ok = true;
    for (int i = 0; i < FACE_ARRAYS; i++)
        if (ply->face_corners[i].count > 0)
            ok = ok && indices_pad(&ply->face_corners[i], builder->indices.count, NO_INDEX);
    ok = ok && builder_triangulate(builder, ply->face_corners, FACE_ARRAYS) &&
         (builder_keep_normals(builder) || !make_normals || builder_smooth(builder, NULL)) &&
         attach_face_values(ply, FACE_UVS, VERTEX_UV, 2) &&
         attach_face_values(ply, FACE_COLORS, VERTEX_COLOR, 3) &&
         attach_face_values(ply, FACE_ALPHAS, VERTEX_ALPHA, 1);
    return ok || no_memory(ply);
}

// They are looked for as if the user had named this file, even where another file includes it.
static bool note_textures(Import *import, const Ply *ply) {
    Import own = {import->scene, .path = import->scene->at.file, .folders = import->folders};
    for (size_t i = 0; i < ply->header.textures.count; i++) {
        Word word = ply->header.textures.items[i];
        const char *name = import_text(import, word.text, word.length);
        if (!name || !import_note_file(&own, own.path, name))
            return false;
    }
    return true;
}

static bool read_body(Import *import, Ply *ply, bool make_normals) {
    return note_textures(import, ply) && read_rows(ply) && assemble(ply, make_normals);
}

static void free_ply(Ply *ply) {
    ply_free_header(&ply->header);
    list_free(ply_row_list(&ply->row, ROLE_CORNERS));
    list_free(ply_row_list(&ply->row, ROLE_CORNER_UVS));
    builder_free(&ply->builder);
    list_free(&ply->points);
    list_free(&ply->polygon);
    for (int i = 0; i < FACE_ARRAYS; i++) {
        list_free(&ply->face_values[i]);
        list_free(&ply->face_corners[i]);
    }
}

Object *ply_read_mesh(Import *import, const char *path, Bytes bytes) {
    Scene *scene = import->scene;
    Location named_at = scene->at;
    Ply ply = {scan_start(scene, path, bytes)};
    bool ok = ply_read_header(&ply.scanner, &ply.header) && read_body(import, &ply, false);
    scene->at = named_at;
    Object *mesh = ok ? builder_make_mesh(&ply.builder, scene) : NULL;
    free_ply(&ply);
    return mesh;
}

// NULL, with no error, where the part has no texture to show.
static Object *textured_material(Import *import, const Ply *ply, size_t part, const Object *mesh) {
    if (part >= ply->header.textures.count || !object_has(mesh, "uvs"))
        return NULL;
    Word word = ply->header.textures.items[part];
    const char *name = import_text(import, word.text, word.length);
    const char *path = name ? import_find_texture(import, import->path, name) : NULL;
    if (!path)
        return NULL;
    Object *texture = object_create(import->scene, KIND_TEXTURE, "image");
    Object *material = object_create(import->scene, KIND_MATERIAL, "diffuse");
    object_set_text(texture, "path", path);
    object_set_object(material, "color", texture);
    if (material && object_has(mesh, "alphas"))
        import_use_vertex_alpha(material);
    return import_material(import, material, name);
}

static bool add_meshes(Import *import, Ply *ply) {
    size_t part_count = ply->header.textures.count + 1;
    Object **meshes = import_alloc(import, part_count, sizeof(Object *));
    bool ok = meshes && builder_make_parts(&ply->builder, import->scene, meshes);
    for (size_t i = 0; ok && i < part_count; i++)
        if (meshes[i])
            ok = import_bare_shape(import, meshes[i], textured_material(import, ply, i, meshes[i]),
                                   NULL);
    return ok;
}

static bool read_meshes_or_cloud(Import *import, Ply *ply) {
    if (!read_body(import, ply, true))
        return false;
    if (ply->builder.indices.count > 0)
        return add_meshes(import, ply);
    return builder_vertex_count(&ply->builder) == 0 ||
           import_bare_shape(import, builder_make_cloud(&ply->builder, import->scene), NULL, NULL);
}

bool ply_read(Import *import) {
    Ply ply = {scan_start(import->scene, import->path, import->bytes)};
    ply.builder.cage = (CageDraft){cages_wanted(import), .is_split = true};
    bool ok = ply_read_header(&ply.scanner, &ply.header) &&
              (ply_holds_splats(&ply.header) ? ply_read_splats(import, &ply.scanner, &ply.header)
                                             : read_meshes_or_cloud(import, &ply));
    free_ply(&ply);
    return ok;
}
