#include "formats/pbrt/spectra.h"

#include <string.h>

#include "compile/spectrum/curves.h"
#include "formats/pbrt/named_spectra.h"

// A curve, or a colour where the file gives no more than that.
typedef struct {
    bool is_curve;
    Vec3 rgb;
    Spd spd;
} Reading;

// Wavelengths and values in turn.
typedef struct {
    const double *numbers;
    size_t count;
} Pairs;

static bool are_in_order(Pairs pairs) {
    for (size_t i = 2; i < pairs.count; i += 2)
        if (pairs.numbers[i] < pairs.numbers[i - 2])
            return false;
    return pairs.count > 0 && pairs.count % 2 == 0;
}

// Beyond the samples pbrt-v4 has zero, and pbrt-v3 the nearest value.
static Spd spd_of_samples(Pairs pairs, bool extends) {
    Spd spd = spd_from_pairs(pairs.numbers, pairs.count / 2);
    const double *first = pairs.numbers, *last = first + pairs.count - 2;
    for (int i = 0; i < SPD_COUNT && !extends; i++) {
        double before = clamp(first[0] - (spd_wavelength(i) - 0.5), 0, 1);
        double after = clamp(spd_wavelength(i) + 0.5 - last[0], 0, 1);
        spd.at[i] -= before * first[1] + after * last[1];
    }
    return spd;
}

static Pairs take_pairs(Pbrt *pbrt, Tokens *tokens) {
    LIST(double) numbers = {0};
    while (tokens->next.kind != TOKEN_END && report_ok(pbrt->report)) {
        Token token = tokens_take(tokens);
        if (token.kind != TOKEN_NUMBER)
            tokens_refuse(tokens, token, "a wavelength or its value");
        else if (!list_push(&numbers, token.number))
            report_set_no_memory(pbrt->report);
    }
    if (arena_adopt(&pbrt->arena, numbers.items))
        return (Pairs){numbers.items, numbers.count};
    report_set_no_memory(pbrt->report);
    return (Pairs){0};
}

static Pairs read_spectrum_file(const Statement *statement, const char *name) {
    Pbrt *pbrt = statement->pbrt;
    MapValue *known = map_insert(&pbrt->spectrum_files, name, strlen(name));
    if (known && known->pointer)
        return *(Pairs *)known->pointer;
    Pairs *pairs = known ? pbrt_alloc(pbrt, 1, sizeof *pairs) : NULL;
    if (!pairs) {
        report_set_no_memory(pbrt->report);
        return (Pairs){0};
    }
    known->pointer = pairs;
    pbrt->scene->at = statement->at;
    const char *path = import_locate_file(pbrt->import, pbrt->import->path, name);
    if (!path)
        statement_error(statement,
                        "\"%.500s\" is neither a file nor a named spectrum, such as \"metal-Au-k\"",
                        name);
    Bytes file = {0};
    Tokens tokens;
    if (path && pbrt_open(pbrt, path, &file, &tokens))
        *pairs = take_pairs(pbrt, &tokens);
    free(file.data);
    return *pairs;
}

// False where the parameter is not a spectrum of any kind.
static bool fill(Reading *reading, const Statement *statement, const Parameter *p) {
    const double *x = p->numbers;
    if (p->declared == DECLARED_NUMBERS && p->count == 1) {
        reading->rgb = vec3(x[0], x[0], x[0]);
    } else if (p->declared == DECLARED_RGB && p->count == 3) {
        reading->rgb = pbrt_convert_rgb(vec3(x[0], x[1], x[2]), p->color_space);
    } else if (p->declared == DECLARED_XYZ && p->count == 3) {
        reading->rgb = color_from_xyz(vec3(x[0], x[1], x[2]));
    } else if (p->declared == DECLARED_BLACKBODY && p->count <= 2) {
        if (x[0] < 100 || x[0] > 1e9)
            return statement_refuse(statement, p, "a temperature from 100 to 1e9 kelvin");
        *reading = (Reading){true, .spd = spd_blackbody(x[0])};
        spd_scale(&reading->spd, p->count == 2 ? x[1] : 1);
    } else if (p->declared == DECLARED_SPECTRUM && (x || p->count == 1)) {
        if (!x && (reading->is_curve = pbrt_named_spectrum(p->texts[0], &reading->spd)))
            return true;
        Pairs pairs = x ? (Pairs){x, p->count} : read_spectrum_file(statement, p->texts[0]);
        if (!pairs.numbers || !are_in_order(pairs))
            return statement_refuse(statement, p, "pairs of a rising wavelength and its value");
        // Where pbrt-v4 would have an index of 0, it is better to hold the last one.
        bool extends = statement->pbrt->is_v3 || strstr(p->name, "eta");
        *reading = (Reading){true, .spd = spd_of_samples(pairs, extends)};
    } else {
        return false;
    }
    return true;
}

// An absent parameter is white, or else the named spectrum.
static void read_any(Reading *reading, const Statement *statement, const Parameter *parameter,
                     const char *fallback) {
    reading->is_curve = !parameter && fallback && pbrt_named_spectrum(fallback, &reading->spd);
    reading->rgb = vec3(1, 1, 1);
    if (parameter && !fill(reading, statement, parameter))
        statement_refuse(statement, parameter, "three rgb values, a spectrum or a blackbody");
}

static Vec3 color_of_reading(const Reading *reading) {
    return color_without_negatives(reading->is_curve ? spd_color(&reading->spd) : reading->rgb);
}

static Input input_of(Pbrt *pbrt, const Reading *reading, Vec3 color) {
    return reading->is_curve ? input_measured(pbrt, &reading->spd, color) : input_color(color);
}

Input pbrt_ratio(const Statement *statement, const Parameter *parameter) {
    Reading reading;
    read_any(&reading, statement, parameter, NULL);
    return input_of(statement->pbrt, &reading, color_of_reading(&reading));
}

Vec3 pbrt_color(const Statement *statement, const Parameter *parameter) {
    return pbrt_ratio(statement, parameter).value;
}

// pbrt-v4 gives any spectrum but an RGB a luminance of 1. pbrt-v3 gives that to a flat 1, and so
// does the black body with a scale that only it has.
Input pbrt_emission(const Statement *statement, const char *name) {
    const Parameter *parameter = statement_find(statement, name);
    Reading light;
    read_any(&light, statement, parameter, NULL);
    if (!light.is_curve)
        return input_color(color_of_reading(&light));
    bool is_v3 = statement->pbrt->is_v3 ||
                 (parameter->declared == DECLARED_BLACKBODY && parameter->count == 2);
    double unit = is_v3 ? 1 : spd_luminance(&light.spd);
    spd_scale(&light.spd, unit > 0 ? 1 / unit : 0);
    Reading relative = light;
    spd_relative_to_white(&relative.spd);
    return input_of(statement->pbrt, &light, color_of_reading(&relative));
}

Input pbrt_index(const Statement *statement, const Parameter *parameter) {
    Reading index;
    read_any(&index, statement, parameter, NULL);
    double number = index.is_curve ? spd_value(&index.spd, D_LINE) : index.rgb.y;
    if (number == 0)
        return input_number(1); // As pbrt has it.
    if (!index.is_curve && (index.rgb.x != number || index.rgb.z != number))
        statement_warning(statement,
                          "only the green of \"%s\" is used; give dispersion as a spectrum",
                          parameter->name);
    return input_of(statement->pbrt, &index, vec3(number, number, number));
}

static double reflectance(double eta, double k) {
    return ((eta - 1) * (eta - 1) + k * k) / ((eta + 1) * (eta + 1) + k * k);
}

static Spd reflectances(const Spd *eta, const Spd *k, double outside) {
    Spd spd;
    FOR_SPD (i)
        spd.at[i] = reflectance(fmax(eta->at[i], 0) / outside, k->at[i] / outside);
    return spd;
}

// The k that gives that reflectance with that eta.
static double extinction_for(double head_on, double eta) {
    const double most_reflectance = 0.9999; // At 1, k is infinite.
    double r = fmin(head_on, most_reflectance);
    return sqrt(fmax(r * (eta + 1) * (eta + 1) - (eta - 1) * (eta - 1), 0) / (1 - r));
}

static Vec3 extinctions_for(Vec3 color, Vec3 eta) {
    return vec3(extinction_for(color.x, eta.x), extinction_for(color.y, eta.y),
                extinction_for(color.z, eta.z));
}

Input pbrt_conductor_color(Pbrt *pbrt, ComplexIndex index, double outside) {
    Vec3 color;
    for (int c = 0; c < 3; c++)
        color.axis[c] =
            reflectance(index.eta.value.axis[c] / outside, index.k.value.axis[c] / outside);
    Spd eta = input_spectrum(index.eta), k = input_spectrum(index.k);
    Spd spd = reflectances(&eta, &k, outside);
    return input_measured(pbrt, &spd, color);
}

ComplexIndex pbrt_index_for_color(Pbrt *pbrt, Input color) {
    Spd k = input_spectrum(color);
    FOR_SPD (i)
        k.at[i] = extinction_for(k.at[i], 1);
    return (ComplexIndex){input_number(1),
                          input_measured(pbrt, &k, extinctions_for(color.value, vec3(1, 1, 1)))};
}

// Reflectance is far from linear in eta and k, so their own colours would give the wrong one.
ComplexIndex pbrt_complex_index(const Statement *statement, const Parameter *eta,
                                const Parameter *k) {
    const double least_eta = 0.02; // Below any metal's. At 0 every k reflects everything.
    const double least_k = 1e-4;   // A metal whose k is 0 would ignore its eta.
    Reading real, imaginary;
    read_any(&real, statement, eta, "metal-Cu-eta");
    read_any(&imaginary, statement, k, "metal-Cu-k");
    Vec3 eta_color = color_of_reading(&real), k_color = color_of_reading(&imaginary);
    if (real.is_curve && imaginary.is_curve) {
        for (int c = 0; c < 3; c++)
            eta_color.axis[c] = fmax(eta_color.axis[c], least_eta);
        Spd head_on = reflectances(&real.spd, &imaginary.spd, 1);
        k_color = extinctions_for(color_without_negatives(spd_color(&head_on)), eta_color);
    }
    for (int c = 0; c < 3; c++)
        k_color.axis[c] = fmax(k_color.axis[c], least_k);
    return (ComplexIndex){input_of(statement->pbrt, &real, eta_color),
                          input_of(statement->pbrt, &imaginary, k_color)};
}
