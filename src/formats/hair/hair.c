// Follows cyHairFile.h of Yuksel's cyCodeBase: a header with defaults, and then the arrays that
// replace them.
#include "formats/hair/hair.h"

#include "base/span.h"
#include "formats/hair/strand_list.h"
#include "image/color.h"

enum { HEADER_STRANDS = 4, HEADER_POINTS = 8, HEADER_ARRAYS = 12, HEADER_SIZE = 128 };

// In the order of the file, and of the header's bits. The first has an element for each strand,
// and the others for each point.
enum { SEGMENTS, POINTS, THICKNESSES, TRANSPARENCIES, COLORS, ARRAY_COUNT };

static const struct {
    size_t width, default_at;
} layouts[ARRAY_COUNT] = {{2, 16}, {12}, {4, 20}, {4, 24}, {12, 28}};

typedef struct {
    Import *import;
    Span file;
    size_t strand_count, point_count;
    size_t starts[ARRAY_COUNT]; // 0 for an array that the file lacks.
    StrandList strands;
    FloatList colors;
} HairFile;

#define fail(hair, ...)                                                                            \
    report_error((hair)->import->scene->report, (hair)->import->scene->at, __VA_ARGS__)

// Where an element is, or else the default.
static size_t place_of(const HairFile *hair, int array, size_t number) {
    return hair->starts[array] ? hair->starts[array] + number * layouts[array].width
                               : layouts[array].default_at;
}

static size_t points_of_strand(const HairFile *hair, size_t strand) {
    return 1 + span_number(hair->file, place_of(hair, SEGMENTS, strand),
                           hair->starts[SEGMENTS] ? 2 : 4);
}

static double number_at(const HairFile *hair, int array, size_t point, size_t component) {
    return span_float(hair->file, place_of(hair, array, point) + sizeof(float) * component);
}

static Vec3 vector_at(const HairFile *hair, int array, size_t point) {
    return vec3(number_at(hair, array, point, 0), number_at(hair, array, point, 1),
                number_at(hair, array, point, 2));
}

static bool read_header(HairFile *hair) {
    Import *import = hair->import;
    if (hair->file.size < 4 || memcmp(hair->file.data, "HAIR", 4) != 0)
        return import_check_text(import, import->path, &import->bytes) &&
               import_refuse_unrecognised(import, "in Cem Yuksel's HAIR format");
    hair->strand_count = span_number(hair->file, HEADER_STRANDS, 4);
    hair->point_count = span_number(hair->file, HEADER_POINTS, 4);
    size_t end = HEADER_SIZE;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        if (span_number(hair->file, HEADER_ARRAYS, 4) & 1u << i) {
            hair->starts[i] = end;
            end += layouts[i].width * (i == SEGMENTS ? hair->strand_count : hair->point_count);
        }
    }
    if (end > hair->file.size)
        return fail(hair,
                    "the file ends before the strands that its header counts; is it cut short?");
    if (!hair->starts[POINTS])
        return fail(hair, "the file has no points; export it again");
    size_t points = 0, strand = 0;
    while (strand < hair->strand_count && points < hair->point_count)
        points += points_of_strand(hair, strand++);
    return (strand == hair->strand_count && points == hair->point_count) ||
           fail(hair,
                "the segments of its %zu strands do not add up to its %zu points; is the "
                "file damaged?",
                hair->strand_count, hair->point_count);
}

// Transparency is a rasteriser's stand-in for a finer fibre, so it narrows the strand to cover as
// much.
static double radius_at(const HairFile *hair, size_t point) {
    return number_at(hair, THICKNESSES, point, 0) / 2 *
           (1 - clamp(number_at(hair, TRANSPARENCIES, point, 0), 0, 1));
}

static Vec3 color_at(const HairFile *hair, size_t point) {
    Vec3 color = vector_at(hair, COLORS, point);
    for (int i = 0; i < 3; i++)
        color.axis[i] = srgb_to_linear(fmin(fmax(color.axis[i], 0), 1));
    return color;
}

// False when memory is out.
static bool read_strands(HairFile *hair) {
    StrandList *strands = &hair->strands;
    bool has_colors = hair->starts[COLORS], ok = true;
    for (size_t strand = 0, point = 0; ok && strand < hair->strand_count; strand++) {
        for (size_t end = point + points_of_strand(hair, strand); ok && point < end; point++)
            ok = strand_list_add(strands, vector_at(hair, POINTS, point), radius_at(hair, point)) &&
                 (!has_colors || floats_add(&hair->colors, color_at(hair, point).axis, 3));
        ok = ok && strand_list_end_strand(strands);
        hair->colors.count = has_colors ? strands->points.count : 0;
    }
    return ok;
}

static void give_missing_widths(HairFile *hair) {
    const double share = 1e-3; // Of the model's diagonal.
    StrandList *strands = &hair->strands;
    Box bounds = box_empty();
    for (size_t i = 0; i < strands->radii.count; i++) {
        if (strands->radii.items[i] > 0)
            return;
        bounds = box_grow(bounds, vec3_load(&strands->points.items[3 * i]));
    }
    for (size_t i = 0; i < strands->radii.count; i++)
        strands->radii.items[i] = (float)(share / 2 * vec3_length(box_size(bounds)));
    report_warning(hair->import->scene->report, hair->import->scene->at,
                   "the strands have no thickness, so they get a thousandth of the model's size");
}

// A default colour of pure white or black is what writers leave when they have none.
static Object *make_material(const HairFile *hair) {
    Scene *scene = hair->import->scene;
    Object *material = object_create(scene, KIND_MATERIAL, "hair");
    Vec3 color = color_at(hair, 0);
    double sum = color.x + color.y + color.z;
    if (hair->starts[COLORS])
        object_set_object(material, "color", object_create(scene, KIND_TEXTURE, "vertex_color"));
    else if (sum > 0 && sum < 3 - FLT_EPSILON)
        object_set_vec3(material, "color", color);
    return report_ok(scene->report) ? import_material(hair->import, material, "hair") : NULL;
}

static bool add_shape(HairFile *hair) {
    if (hair->strands.counts.count == 0)
        return fail(hair, "the file has no strand with two finite points; export it again");
    give_missing_widths(hair);
    Object *curves = strand_list_make_curves(&hair->strands, hair->import->scene, "linear");
    FloatList colors = hair->colors;
    if (colors.count > 0) {
        hair->colors = (FloatList){0};
        object_adopt_array(
            curves, "colors",
            (Array){builder_shrink(colors.items, colors.count * sizeof(float)), colors.count / 3});
    }
    Object *material = make_material(hair);
    return material && import_bare_shape(hair->import, curves, material, NULL);
}

bool hair_read(Import *import) {
    HairFile hair = {import, {(const uint8_t *)import->bytes.data, import->bytes.size}};
    import->z_is_up = true; // The format does not say, but Yuksel's own models have it so.
    bool ok = read_header(&hair) &&
              (read_strands(&hair) || report_no_memory(import->scene->report)) && add_shape(&hair);
    strand_list_free(&hair.strands);
    list_free(&hair.colors);
    return ok;
}
