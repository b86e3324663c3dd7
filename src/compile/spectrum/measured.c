#include "compile/spectrum/measured.h"

#include <string.h>

#include "base/bad_download.h"
#include "base/number.h"
#include "scene/scene.h"
#include "world/texture_types.h"

typedef LIST(double) Numbers;

bool is_spectrum(const Object *texture) {
    return texture && object_type_number(texture) == TEXTURE_SPECTRUM;
}

// A heading may start with a number, such as a date, but not with one that light could have.
static bool is_remark(const double *numbers, size_t count) {
    return count == 0 || numbers[0] < SHORTEST_WAVELENGTH || numbers[0] > LONGEST_WAVELENGTH;
}

// Lines of words may stand before and after the numbers, and # starts a comment.
static bool parse_columns(Bytes file, Location where, Numbers *numbers, Report *report) {
    static const char gaps[] = " \t,;\"", byte_order_mark[] = "\xef\xbb\xbf";
    if (bad_download_kind(file))
        return report_error(report, where, "the file is %s", bad_download_kind(file));
    if (memchr(file.data, '\0', file.size))
        return report_error(report, where, "the file is not plain text; save it as UTF-8");
    const char *text = file.data;
    text += strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    int footer_line = 0;
    for (where.line = 1; *text; where.line++) {
        size_t before = numbers->count;
        double number;
        for (const char *end; (end = parse_double(text += strspn(text, gaps), &number)); text = end)
            if (!list_push(numbers, number))
                return report_no_memory(report);
        bool has_words = !strchr("#\r\n", *text);
        size_t count = numbers->count - before;
        if (has_words && (before == 0 ? is_remark(numbers->items, count) : count == 0)) {
            numbers->count = before;
            footer_line = before > 0 && !footer_line ? where.line : footer_line;
        } else if (count > 0 && (has_words || count != 2 || footer_line)) {
            return report_error(report,
                                (Location){where.file, footer_line ? footer_line : where.line},
                                "each line of a spectrum must be two numbers, a wavelength and its "
                                "value, with points for decimals");
        }
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    return true;
}

static bool read_pairs(const Object *spectrum, Numbers *numbers) {
    Scene *scene = spectrum->scene;
    const char *path = object_text(spectrum, "path");
    if (!path) {
        Array values = object_array(spectrum, "values");
        for (size_t i = 0; i < 2 * values.count; i++)
            if (!list_push(numbers, ((const float *)values.data)[i]))
                return report_no_memory(scene->report);
        return true;
    }
    Location reader_at = scene->at;
    scene->at = spectrum->location;
    Bytes file = {0};
    bool ok = scene_read_file(scene, path, &file) &&
              parse_columns(file, (Location){path}, numbers, scene->report);
    scene->at = reader_at;
    free(file.data);
    return ok;
}

// Instruments may scan from long wavelengths to short, and their noise dips below zero.
static void tidy_pairs(Numbers *numbers) {
    const double deepest_dip = 0.02; // Of the highest value.
    double *x = numbers->items, highest = 0;
    size_t count = numbers->count;
    if (count > 0 && x[0] > x[count - 2])
        for (size_t i = 0; i < count / 4 * 2; i++) {
            size_t mirrored = (count - 1 - i) ^ 1;
            double kept = x[i];
            x[i] = x[mirrored];
            x[mirrored] = kept;
        }
    for (size_t i = 1; i < count; i += 2)
        highest = fmax(highest, x[i]);
    for (size_t i = 1; i < count; i += 2)
        x[i] = x[i] < 0 && x[i] >= -deepest_dip * highest ? 0 : x[i];
}

static bool check_pairs(const Object *spectrum, const Numbers *numbers) {
    const double *x = numbers->items;
    const char *problem = NULL;
    for (size_t i = 0; i < numbers->count; i++) {
        if (!(x[i] >= 0 && x[i] <= FLT_MAX))
            problem = "has a number that is negative or too large";
        else if (i >= 2 && i % 2 == 0 && x[i] < x[i - 2])
            problem = "must have its wavelengths in order";
    }
    if (!problem && (numbers->count == 0 || x[0] > LONGEST_WAVELENGTH ||
                     x[numbers->count - 2] < SHORTEST_WAVELENGTH))
        problem = "has no values from 380 to 780; give wavelengths in nanometres";
    const char *path = object_text(spectrum, "path");
    return !problem ||
           report_error(spectrum->scene->report, path ? (Location){path} : spectrum->location,
                        "the spectrum %s", problem);
}

static Spd measure(const Object *spectrum) {
    Spd spd = {0};
    Numbers numbers = {0};
    bool ok = read_pairs(spectrum, &numbers);
    if (ok)
        tidy_pairs(&numbers);
    if (ok && check_pairs(spectrum, &numbers))
        spd = spd_from_pairs(numbers.items, numbers.count / 2);
    list_free(&numbers);
    return spd;
}

// Any number of materials may use one long table.
static Spd measure_once(Curves *curves, const Object *spectrum) {
    const char *path = object_text(spectrum, "path");
    if (!path && object_array(spectrum, "values").count < SPD_COUNT)
        return measure(spectrum);
    const void *const address[] = {NULL, spectrum}; // No path starts with NULs.
    MapValue *known = path ? map_insert(&curves->known_measured, path, strlen(path))
                           : map_insert(&curves->known_measured, address, sizeof address);
    if (known && known->number == 0 && list_push(&curves->measured, measure(spectrum)))
        known->number = curves->measured.count;
    if (known && known->number > 0)
        return curves->measured.items[known->number - 1];
    report_set_no_memory(spectrum->scene->report);
    return (Spd){0};
}

static Spd read_source(Curves *curves, const Object *spectrum) {
    static const char *const sources[] = {"values", "path", "illuminant", "temperature",
                                          "wavelength"};
    int given = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        given += object_has(spectrum, sources[i]);
    Spd spd = {0};
    if (given != 1)
        report_set_error(spectrum->scene->report, spectrum->location,
                         "a spectrum needs just one of 'values', 'path', 'illuminant', "
                         "'temperature' and 'wavelength'");
    else if (object_has(spectrum, "illuminant"))
        spd = spd_illuminant(object_word(spectrum, "illuminant"));
    else if (object_has(spectrum, "temperature"))
        spd = spd_blackbody(object_number(spectrum, "temperature"));
    else if (object_has(spectrum, "wavelength"))
        spd = spd_line(object_number(spectrum, "wavelength"));
    else
        spd = measure_once(curves, spectrum);
    return spd;
}

static double limited(const Param *param, double x) {
    return param->low == param->high ? x : clamp(x, param->low, param->high);
}

// `factor` is what it will be multiplied by, as for a reflectance in per cent.
static void limit(Spd *spd, double factor, const Object *spectrum, const Param *param) {
    const double unnoticed = 0.02;
    double excess = 0;
    FOR_SPD (i) {
        double x = spd->at[i] * factor, kept = limited(param, x);
        excess = fmax(excess, fabs(kept - x));
        spd->at[i] = kept == x || factor == 0 ? spd->at[i] : kept / factor;
    }
    if (excess > unnoticed)
        report_warning(spectrum->scene->report, spectrum->location,
                       "the spectrum of '%s' is limited to the range %g to %g%s", param->name,
                       param->low, param->high,
                       excess > param->high ? "; if it is in per cent, add `factor: 0.01`" : "");
}

static double mean_factor(const Object *spectrum) {
    Vec3 factor = object_vec3(spectrum, "factor");
    return factor.x + ((factor.y - factor.x) + (factor.z - factor.x)) / 3;
}

Spd spectrum_values(Curves *curves, const Object *spectrum, const Param *param) {
    Spd spd = read_source(curves, spectrum);
    spd_scale(&spd, mean_factor(spectrum));
    limit(&spd, 1, spectrum, param);
    return spd;
}

double spectrum_number(Curves *curves, const Object *spectrum, const Param *param) {
    Spd spd = spectrum_values(curves, spectrum, param);
    return spd_value(&spd, D_LINE);
}

Tint spectrum_tint(Curves *curves, const Object *spectrum, const Param *param, bool is_light) {
    Spd spd = read_source(curves, spectrum);
    Vec3 factor = object_vec3(spectrum, "factor");
    if (is_light) {
        double luminance = object_flag(spectrum, "normalize") ? spd_luminance(&spd) : 1;
        spd_scale(&spd, luminance > 0 ? 1 / luminance : 0);
        spd_relative_to_white(&spd);
    } else {
        limit(&spd, mean_factor(spectrum), spectrum, param);
    }
    Vec3 color = object_has(spectrum, "rgb") ? object_vec3(spectrum, "rgb")
                                             : color_without_negatives(spd_color(&spd));
    // A vivid spectrum's colour can be out of range, though none of its values is.
    for (int c = 0; c < 3; c++) {
        double x = color.axis[c] * factor.axis[c];
        if (x > limited(param, x))
            color.axis[c] = param->high / factor.axis[c];
    }
    Tint tint = curves_add(curves, &spd, color, is_light, spectrum->scene->report);
    return (Tint){vec3_mul(tint.rgb, factor), tint.curve};
}

Tint object_tint(Curves *curves, const Object *object, const char *name) {
    const Object *spectrum = object_link(object, name);
    if (!spectrum)
        return (Tint){object_vec3(object, name), NO_CURVE};
    const Param *param = object_param(object, name);
    return spectrum_tint(curves, spectrum, param, param->is_light);
}

Tint tint_product(Curves *curves, Tint a, Tint b, Report *report) {
    return (Tint){vec3_mul(a.rgb, b.rgb), curves_multiply(curves, a.curve, b.curve, report)};
}
