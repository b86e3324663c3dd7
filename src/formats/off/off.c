#include "formats/off/off.h"

#include "formats/polygons/cages.h"
#include "formats/polygons/scanner.h"

typedef struct {
    Scanner scanner;
    bool has_uvs, has_colors, has_normals;
    MeshBuilder builder;
    PointList points;
    FloatList face_colors, face_alphas;
    IndexList polygon, color_corners;
} Off;

#define no_memory(off) report_no_memory((off)->scanner.scene->report)

static const double no_alpha = NO_COLOR;

// The keyword is optional, and in ModelNet's files the first count follows it with no space.
static bool read_keyword(Off *off) {
    Scanner *scanner = &off->scanner;
    scan_more_lines(scanner);
    Word first = scan_word(scanner);
    const char *keyword = memmem(first.text, first.length, "OFF", strlen("OFF"));
    scanner->at = keyword ? keyword + strlen("OFF") : first.text;
    Word prefix = {first.text, keyword ? (size_t)(keyword - first.text) : 0};
    bool is_binary = scan_more(scanner) && strncmp(scanner->at, "BINARY", strlen("BINARY")) == 0;
    if (is_binary || strspn(prefix.text, "STCN") < prefix.length)
        return scan_error(scanner, "only OFF as text, in three dimensions, is read; convert the "
                                   "model to PLY");
    if (!keyword && first.length > 0 &&
        parse_double(first.text, &(double){0}) != first.text + first.length)
        return scan_check_text(scanner) &&
               scan_error(scanner, "an OFF file starts with 'OFF' or with its counts; check the "
                                   "file's extension");
    off->has_uvs = memchr(prefix.text, 'S', prefix.length);
    off->has_colors = memchr(prefix.text, 'C', prefix.length);
    off->has_normals = memchr(prefix.text, 'N', prefix.length);
    return scan_check_text(scanner);
}

static bool read_below(Scanner *scanner, size_t limit, const char *what, uint32_t *number) {
    double value;
    if (!scan_number(scanner, &value))
        return false;
    if (!(value >= 0 && value < (double)limit && value == floor(value)))
        return scan_error(scanner, "%s must be a whole number below %zu, not %g", what, limit,
                          value);
    *number = (uint32_t)value;
    return true;
}

static bool next_record(Scanner *scanner, const char *what, uint32_t done, uint32_t count) {
    return (scan_next_line(scanner) && scan_more_lines(scanner)) ||
           scan_error(scanner, "the file ends after %u of its %u %s; is it cut short?", done, count,
                      what);
}

// A colour may have an alpha or not, so the texture coordinates are found from the line's end.
static bool read_vertex(Off *off) {
    MeshBuilder *builder = &off->builder;
    double values[9];
    Vec3 point;
    int least = 3 * off->has_normals + 3 * off->has_colors + 2 * off->has_uvs;
    int count = scan_point(&off->scanner, &point)
                    ? scan_numbers(&off->scanner, values, least, least + off->has_colors)
                    : -1;
    if (count < 0)
        return false;
    const double *color = off->has_normals ? values + 3 : values;
    return (list_push(&off->points, point) &&
            (!off->has_normals || builder_add_to_vertex(builder, VERTEX_NORMAL, values)) &&
            (!off->has_colors || builder_add_to_vertex(builder, VERTEX_COLOR, color)) &&
            (!off->has_colors ||
             builder_add_to_vertex(builder, VERTEX_ALPHA, count > least ? &color[3] : &no_alpha)) &&
            (!off->has_uvs || builder_add_to_vertex(builder, VERTEX_UV, values + count - 2))) ||
           no_memory(off);
}

// The first colour in the list is for faces that have none.
static bool read_face_color(Off *off, size_t first_corner) {
    double color[4];
    int count = scan_numbers(&off->scanner, color, 0, 4);
    if (count == 1)
        scan_warning(&off->scanner, "colours from a colour map are left out");
    if (count < 3)
        return count >= 0;
    uint32_t number = (uint32_t)(off->face_colors.count / 3);
    return (builder_add_value(&off->builder, VERTEX_COLOR, &off->face_colors, color) &&
            builder_add_value(&off->builder, VERTEX_ALPHA, &off->face_alphas,
                              count == 4 ? &color[3] : &no_alpha) &&
            indices_pad(&off->color_corners, first_corner, off->has_colors ? NO_INDEX : 0) &&
            indices_pad(&off->color_corners, off->builder.indices.count, number)) ||
           no_memory(off);
}

static bool read_face(Off *off) {
    Scanner *scanner = &off->scanner;
    uint32_t count, corner;
    if (!read_below(scanner, INT32_MAX, "a face's size", &count))
        return false;
    for (off->polygon.count = 0; off->polygon.count < count;)
        if (!read_below(scanner, off->points.count, "a vertex's number", &corner) ||
            !(list_push(&off->polygon, corner) || no_memory(off)))
            return false;
    if (count < 3)
        scan_warning(scanner, "points and lines are left out");
    size_t first_corner = off->builder.indices.count;
    return (builder_add_face(&off->builder, off->polygon.items, count) || no_memory(off)) &&
           read_face_color(off, first_corner);
}

static bool read_records(Off *off) {
    Scanner *scanner = &off->scanner;
    uint32_t vertices, faces;
    scan_more_lines(scanner);
    bool ok = read_below(scanner, INT32_MAX, "the count of vertices", &vertices) &&
              read_below(scanner, INT32_MAX, "the count of faces", &faces);
    for (uint32_t i = 0; ok && i < vertices; i++)
        ok = next_record(scanner, "vertices", i, vertices) && read_vertex(off);
    for (uint32_t i = 0; ok && i < faces; i++)
        ok = next_record(scanner, "faces", i, faces) && read_face(off);
    scanner->scene->at.line = 0;
    return ok;
}

static Object *make_shape(Off *off, Scene *scene) {
    MeshBuilder *builder = &off->builder;
    IndexList *corners = &off->color_corners;
    colors_decode(&builder->arrays[VERTEX_COLOR], 1);
    colors_decode(&off->face_colors, 1);
    alphas_decode(&builder->arrays[VERTEX_ALPHA]);
    alphas_decode(&off->face_alphas);
    if (!builder_take_positions(builder, &off->points, scene) || builder_vertex_count(builder) == 0)
        return NULL;
    if (builder->indices.count == 0)
        return builder_make_cloud(builder, scene);
    bool ok = (corners->count == 0 ||
               indices_pad(corners, builder->indices.count, off->has_colors ? NO_INDEX : 0)) &&
              builder_triangulate(builder, corners, 1) &&
              (builder_keep_normals(builder) || builder_smooth(builder, NULL)) &&
              builder_attach(builder, VERTEX_COLOR, &off->face_colors, corners) &&
              (off->face_alphas.count == 0 ||
               builder_attach(builder, VERTEX_ALPHA, &off->face_alphas, corners));
    Object *mesh = NULL;
    return (ok || no_memory(off)) && builder_make_parts(builder, scene, &mesh) ? mesh : NULL;
}

bool off_read(Import *import) {
    Scene *scene = import->scene;
    Off off = {scan_start(scene, import->path, import->bytes)};
    off.builder.cage = (CageDraft){cages_wanted(import), .is_split = true};
    bool ok = ((floats_add(&off.face_colors, (double[]){NO_COLOR, NO_COLOR, NO_COLOR}, 3) &&
                floats_add(&off.face_alphas, &no_alpha, 1)) ||
               no_memory(&off)) &&
              read_keyword(&off) && read_records(&off);
    Object *shape = ok ? make_shape(&off, scene) : NULL;
    if (shape)
        import_bare_shape(import, shape, NULL, NULL);
    builder_free(&off.builder);
    list_free(&off.points);
    list_free(&off.face_colors);
    list_free(&off.face_alphas);
    list_free(&off.polygon);
    list_free(&off.color_corners);
    return report_ok(scene->report);
}
