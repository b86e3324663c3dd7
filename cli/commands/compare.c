// irradia compare A B
#include <math.h>
#include <string.h>

#include "commands/commands.h"
#include "output/outputs.h"

// Keeps black pixels from dominating the relative error. The value is the customary one.
#define DARKNESS_FLOOR 0.01

// Means are over pixels and the three colours, in linear light.
typedef struct {
    int width, height;
    double mse, relative_mse, alpha_mse, largest;
    double means[2][3];
} Difference;

static void measure(const float *a, const float *b, Difference *difference) {
    size_t count = (size_t)difference->width * (size_t)difference->height;
    double share = 1 / (double)count;
    for (size_t pixel = 0; pixel < count; pixel++, a += 4, b += 4) {
        for (int c = 0; c < 3; c++) {
            double reference = b[c], error = a[c] - reference, part = error * error * share / 3;
            difference->mse += part;
            difference->relative_mse += part / (reference * reference + DARKNESS_FLOOR);
            difference->largest = fmax(difference->largest, fabs(error));
            difference->means[0][c] += a[c] * share;
            difference->means[1][c] += b[c] * share;
        }
        double alpha_error = (double)a[3] - b[3];
        difference->alpha_mse += alpha_error * alpha_error * share;
    }
}

static void print_difference(const Difference *d, bool as_json) {
    const double *a = d->means[0], *b = d->means[1];
    if (!as_json) {
        printf("size            %dx%d\nMSE             %.6g\nrelative MSE    %.6g\n"
               "alpha MSE       %.6g\nmax difference  %.6g\n"
               "mean of A       %.6g,%.6g,%.6g\nmean of B       %.6g,%.6g,%.6g\n",
               d->width, d->height, d->mse, d->relative_mse, d->alpha_mse, d->largest, a[0], a[1],
               a[2], b[0], b[1], b[2]);
        return;
    }
    json_t *json = required(json_pack(
        "{si si sf sf sf sf s[fff] s[fff]}", "width", d->width, "height", d->height, "mse", d->mse,
        "relative_mse", d->relative_mse, "alpha_mse", d->alpha_mse, "max_difference", d->largest,
        "mean_a", a[0], a[1], a[2], "mean_b", b[0], b[1], b[2]));
    print_json(json);
    json_decref(json);
}

// Turns `a` into the picture of |a - b|.
static void subtract(float *a, const float *b, size_t pixel_count) {
    for (size_t i = 0; i < 4 * pixel_count; i++)
        a[i] = i % 4 == 3 ? 1 : fabsf(a[i] - b[i]);
}

static Outcome save_picture(const Arguments *arguments, ir_context *context, ir_image *image) {
    for (size_t i = 0; i < arguments->given_count; i++) {
        const char *path = arguments->given[i].value;
        if (strcmp(arguments->given[i].option->name, "-o") != 0)
            continue;
        if (is_same_file(path, arguments->files[0]) || is_same_file(path, arguments->files[1]))
            return stop(FAILED, "%s: it is one of the pictures compared; choose another name",
                        path);
        if (outcome_of(context, ir_image_save(image, path)) != DONE)
            return FAILED;
    }
    return DONE;
}

static Outcome compare(const Arguments *arguments, ir_context *context, ir_image *a, ir_image *b) {
    const char *const *paths = arguments->files;
    Difference difference = {0};
    int width, height;
    ir_image_size(a, &difference.width, &difference.height);
    ir_image_size(b, &width, &height);
    if (width != difference.width || height != difference.height)
        return stop(FAILED, "%s is %dx%d, but %s is %dx%d; compare pictures of one size", paths[0],
                    difference.width, difference.height, paths[1], width, height);
    measure(ir_image_pixels(a), ir_image_pixels(b), &difference);
    if (!isfinite(difference.mse + difference.alpha_mse))
        return stop(FAILED, "%s or %s has a pixel that is not a finite number", paths[0], paths[1]);
    print_difference(&difference, arguments_have(arguments, "--json"));
    subtract(ir_image_pixels(a), ir_image_pixels(b), (size_t)width * (size_t)height);
    return save_picture(arguments, context, a);
}

Outcome run_compare(const Arguments *arguments, ir_context *context) {
    if (arguments->file_count != 2)
        return stop(WRONG_USAGE, "compare takes two pictures: irradia compare A B");
    ir_image *a = NULL, *b = NULL;
    Outcome outcome = outcome_of(context, ir_image_load(context, arguments->files[0], &a));
    if (outcome == DONE)
        outcome = outcome_of(context, ir_image_load(context, arguments->files[1], &b));
    if (outcome == DONE)
        outcome = compare(arguments, context, a, b);
    ir_image_destroy(a);
    ir_image_destroy(b);
    return outcome;
}
