// The PLY files of Kerbl, Kopanas, Leimkühler and Drettakis 2023, "3D Gaussian splatting for
// real-time radiance field rendering", and of the programs that follow it. They hold what the
// optimiser varied: logarithms of the scales, and the logit of the opacity.
#include "formats/splats/splats.h"
#include "formats/splats/table.h"

typedef struct {
    SplatList *list;
    const PlyElement *vertices;
    size_t center[3], scales[3], rotation[4], opacity, color[3];
    double white; // Of colours that are given as such. 0 where they are coefficients.
    HarmonicColumns harmonics;
} Columns;

static const PlyElement *element_of_kind(const PlyHeader *header, PlyElementKind kind) {
    for (size_t i = 0; i < header->elements.count; i++)
        if (header->elements.items[i].kind == kind && header->elements.items[i].count > 0)
            return &header->elements.items[i];
    return NULL;
}

bool ply_holds_splats(const PlyHeader *header) {
    const PlyElement *vertices = element_of_kind(header, ELEMENT_VERTEX);
    if (!vertices || element_of_kind(header, ELEMENT_FACE) ||
        element_of_kind(header, ELEMENT_STRIPS))
        return false;
    return compressed_vertices(header) || (column_named(vertices, "scale_0") != NO_COLUMN &&
                                           (column_named(vertices, "opacity") != NO_COLUMN ||
                                            column_named(vertices, "rot_0") != NO_COLUMN));
}

static void find_colors(Scanner *scanner, Columns *columns) {
    const PlyElement *vertices = columns->vertices;
    if (columns_named(vertices, (const char *[]){"f_dc_0", "f_dc_1", "f_dc_2", NULL},
                      columns->color))
        return;
    if (!columns_named(vertices, (const char *[]){"red", "green", "blue", NULL}, columns->color)) {
        scan_warning(scanner, "the splats have neither 'f_dc_0' nor 'red', so they are grey");
        return;
    }
    PlyType type = vertices->properties.items[columns->color[0]].type;
    columns->white = type >= PLY_FLOAT32 ? 1 : type == PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
}

// With two scales the splats are the flat discs of Huang et al. 2024, and with one they are round.
static bool find_columns(Scanner *scanner, Columns *columns) {
    const PlyElement *vertices = columns->vertices;
    if (!columns_named(vertices, (const char *[]){"x", "y", "z", NULL}, columns->center))
        return scan_error(scanner, "the splats need the properties x, y and z");
    columns_named(vertices, (const char *[]){"scale_0", "scale_1", "scale_2", NULL},
                  columns->scales);
    bool is_round = columns->scales[1] == NO_COLUMN;
    if (is_round)
        columns->scales[1] = columns->scales[2] = columns->scales[0];
    if (!columns_named(vertices, (const char *[]){"rot_1", "rot_2", "rot_3", "rot_0", NULL},
                       columns->rotation) &&
        !is_round)
        return scan_error(scanner, "the splats need the properties rot_0 to rot_3");
    columns->opacity = column_named(vertices, "opacity");
    find_colors(scanner, columns);
    return find_harmonics(scanner, vertices, &columns->harmonics);
}

static double value_or(const double *values, size_t column, double otherwise) {
    return column == NO_COLUMN ? otherwise : values[column];
}

static void add_row(void *context, const PlyElement *element, size_t number, const double *values) {
    const Columns *columns = context;
    if (element != columns->vertices)
        return;
    const size_t *q = columns->rotation;
    Splat splat = {.rotation = {value_or(values, q[0], 0), value_or(values, q[1], 0),
                                value_or(values, q[2], 0), value_or(values, q[3], 1)},
                   .opacity = 1 / (1 + exp(-value_or(values, columns->opacity, INFINITY)))};
    for (int i = 0; i < 3; i++) {
        double color = value_or(values, columns->color[i], 0);
        splat.center.axis[i] = values[columns->center[i]];
        splat.scales.axis[i] = exp(value_or(values, columns->scales[i], -INFINITY));
        splat.color.axis[i] = columns->white > 0 ? color / columns->white : splat_color(color);
        for (size_t k = 0; k < columns->list->harmonic_count; k++)
            splat_list_set_harmonic(columns->list, number, k, i,
                                    values[columns->harmonics.columns[i][k]]);
    }
    splat_list_add(columns->list, &splat);
}

static bool read_plain(Import *import, Scanner *scanner, const PlyHeader *header, SplatList *list) {
    Columns columns = {list, element_of_kind(header, ELEMENT_VERTEX)};
    return find_columns(scanner, &columns) &&
           splat_list_begin(list, import, columns.vertices->count, columns.harmonics.count) &&
           visit_rows(import, scanner, header, add_row, &columns);
}

bool ply_read_splats(Import *import, Scanner *scanner, const PlyHeader *header) {
    SplatList list = {0};
    if (header->encoding != PLY_TEXT)
        import->scene->at.line = 0;
    import->z_is_up = header->says_z_is_up;
    bool ok = (compressed_vertices(header) ? read_compressed : read_plain)(import, scanner, header,
                                                                           &list) &&
              splat_list_finish(&list, import->z_is_up ? transform_identity() : splat_half_turn());
    splat_list_free(&list);
    return ok;
}
