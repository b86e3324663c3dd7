// Mitsuba 3's `linearcurve` and `bsplinecurve`, and Mitsuba 0.6's `hair`. Their files list a point
// on each line, and an empty line ends a strand.
#include "base/limits.h"
#include "base/span.h"
#include "formats/hair/strand_list.h"
#include "formats/mitsuba/geometry.h"
#include "formats/polygons/scanner.h"

static const char binary_mark[] = "BINARY_HAIR";

typedef struct {
    Scene *scene;
    Transform to_world; // It moves the points, and leaves their radii alone.
    bool lists_radii;
    double radius; // Where it does not.
    size_t fewest_points;
    StrandList strands;
} CurveFile;

static bool add_point(CurveFile *file, Vec3 point, double radius) {
    return strand_list_add(&file->strands, transform_point(&file->to_world, point), radius) ||
           report_no_memory(file->scene->report);
}

static bool end_strand(CurveFile *file) {
    size_t length = strand_list_length(&file->strands);
    if (length > 0 && length < file->fewest_points)
        return report_error(file->scene->report, file->scene->at,
                            "the curve that ends here has %zu of the %zu points that it needs",
                            length, file->fewest_points);
    return strand_list_end_strand(&file->strands) || report_no_memory(file->scene->report);
}

static bool read_text(CurveFile *file, const char *path, Bytes text) {
    Scanner scanner = scan_start(file->scene, path, text);
    int count = file->lists_radii ? 4 : 3;
    bool ok = scan_check_text(&scanner);
    for (bool has_line = ok; has_line; has_line = ok && scan_next_line(&scanner)) {
        double values[4] = {[3] = file->radius};
        ok = scan_more(&scanner)
                 ? scan_numbers(&scanner, values, count, count) == count &&
                       add_point(file, vec3(values[0], values[1], values[2]), values[3])
                 : end_strand(file);
    }
    return ok && end_strand(file);
}

// A count of points follows the mark, and an infinity comes between strands.
static bool read_binary(CurveFile *file, const char *path, Span data) {
    size_t at = strlen(binary_mark) + 4;
    file->scene->at = (Location){path};
    for (size_t left = span_number(data, at - 4, 4); left > 0 && at <= data.size;
         left--, at += 12) {
        if (isinf(span_float(data, at))) {
            at += 4;
            if (!end_strand(file))
                return false;
        }
        Vec3 point = vec3(span_float(data, at), span_float(data, at + 4), span_float(data, at + 8));
        if (!add_point(file, point, file->radius))
            return false;
    }
    return at <= data.size ? end_strand(file)
                           : report_error(file->scene->report, file->scene->at,
                                          "the file ends before its points do; is it cut short?");
}

static bool read_file(const Element *shape, CurveFile *file) {
    Mitsuba *mitsuba = shape->mitsuba;
    const char *path = plugin_require_file(shape);
    const Bytes *kept = path ? mitsuba_keep_file(mitsuba, path) : NULL;
    if (!kept)
        return false;
    Bytes bytes = *kept;
    mitsuba->unpacked_bytes += (double)bytes.size;
    if (mitsuba->unpacked_bytes > most_expanded(mitsuba->packed_bytes, GZIP_ALLOWANCE))
        return element_error(shape, "%s is read too many times; repeat it with a shapegroup", path);
    if (!file->lists_radii && strncmp(bytes.data, binary_mark, strlen(binary_mark)) == 0)
        return read_binary(file, path, (Span){(const uint8_t *)bytes.data, bytes.size});
    return import_check_text(mitsuba->import, path, &bytes) && read_text(file, path, bytes);
}

Object *mitsuba_curves(const Element *shape) {
    bool is_spline = plugin_is(shape, "bsplinecurve"), is_hair = plugin_is(shape, "hair");
    CurveFile file = {shape->mitsuba->scene, plugin_pose(shape, "to_world").transform,
                      .lists_radii = !is_hair,
                      .fewest_points = is_spline ? 4
                                       : is_hair ? 1
                                                 : 2};
    if (is_hair) {
        file.radius = plugin_number(shape, "radius", 0.025) *
                      vec3_length(transform_column(&file.to_world, 2));
        plugin_ignore(shape, "angle_threshold reduction"); // These only save time.
    }
    bool ok = read_file(shape, &file) &&
              (file.strands.counts.count > 0 ||
               report_error(file.scene->report, (Location){file.scene->at.file},
                            "the file has no curves; export it again"));
    file.scene->at = shape->at;
    Object *curves =
        ok ? strand_list_make_curves(&file.strands, file.scene, is_spline ? "bspline" : "linear")
           : NULL;
    strand_list_free(&file.strands);
    return curves;
}
