// The spectrum is a sigmoid of a quadratic, from Jakob and Hanika, "A Low-Dimensional Function
// Space for Efficient Spectral Upsampling" (2019), which pbrt-v4 and Mitsuba 3 use too.
#include "compile/spectrum/upsampling.h"

#include "base/list.h"
#include "base/transform.h"

enum { FIT_SPACING = 5, FIT_SAMPLES = (SPD_COUNT - 1) / FIT_SPACING + 1 };

// What a reflectance of 1 around each sample adds to the colour.
typedef struct {
    Vec3 weights[FIT_SAMPLES];
    Quadratic *table;
} Fitter;

static void fitter_init(Fitter *fitter, Quadratic *table) {
    Vec3 weights[SPD_COUNT];
    spd_color_weights(weights);
    *fitter = (Fitter){.table = table};
    FOR_SPD (i) {
        Vec3 *nearest = &fitter->weights[(i + FIT_SPACING / 2) / FIT_SPACING];
        *nearest = vec3_add(*nearest, weights[i]);
    }
}

static Vec3 terms_at(int cell) {
    double t = QUADRATIC_VARIABLE(spd_wavelength(cell));
    return vec3(1, t, t * t);
}

// Newton's method, from the quadratic of a nearby colour. Its steps are limited, since the sigmoid
// is nearly level far from 0.
static Vec3 refine(const Fitter *fitter, Vec3 color, Vec3 quadratic) {
    enum { MOST_STEPS = 40 };
    const double close_enough = 1e-3; // The error after a step is about the square of its length.
    for (int step = 0; step < MOST_STEPS; step++) {
        Vec3 miss = color, slopes[3] = {0};
        for (int i = 0; i < FIT_SAMPLES; i++) {
            Vec3 terms = terms_at(i * FIT_SPACING), weight = fitter->weights[i];
            double x = vec3_dot(quadratic, terms), inverse = 1 / sqrt(1 + x * x);
            miss = vec3_sub(miss, vec3_scale(weight, 0.5 + 0.5 * x * inverse));
            Vec3 slope = vec3_scale(weight, 0.5 * inverse * inverse * inverse);
            slopes[0] = vec3_add(slopes[0], slope);
            slopes[1] = vec3_add(slopes[1], vec3_scale(slope, terms.y));
            slopes[2] = vec3_add(slopes[2], vec3_scale(slope, terms.z));
        }
        Transform jacobian = transform_from_axes(slopes[0], slopes[1], slopes[2], vec3(0, 0, 0));
        if (!isnormal(transform_determinant(&jacobian)))
            break;
        Transform inverse = transform_inverse(&jacobian);
        Vec3 change = transform_vector(&inverse, miss);
        double size = vec3_length(change) / (1 + vec3_length(quadratic));
        quadratic = vec3_add(quadratic, vec3_scale(change, 1 / fmax(2 * size, 1)));
        if (size < close_enough)
            break;
    }
    return quadratic;
}

// It goes out from grey, whose quadratic is known. Those of black and white are as good as
// infinite.
static Vec3 fit(const Fitter *fitter, Vec3 color) {
    static const double stages[] = {0.5, 0.85, 1};
    double mean = (color.x + color.y + color.z) / 3;
    Vec3 quadratic = vec3((mean - 0.5) / sqrt(fmax(mean * (1 - mean), 1e-20)), 0, 0);
    for (size_t i = 0; i < COUNT_OF(stages) && (color.x != color.y || color.y != color.z); i++)
        quadratic = refine(fitter, vec3_lerp(vec3(mean, mean, mean), color, stages[i]), quadratic);
    return quadratic;
}

static void tabulate_row(void *context, size_t row, int worker) {
    (void)worker;
    const Fitter *fitter = context;
    size_t red = row / KNOTS, green = row % KNOTS;
    for (size_t blue = 0; blue < KNOTS; blue++) {
        Vec3 root = vec3_scale(vec3((double)red, (double)green, (double)blue), 1.0 / KNOT_GAPS);
        vec3_store(fitter->table[row * KNOTS + blue].terms, fit(fitter, vec3_mul(root, root)));
    }
}

void upsampling_tabulate(Quadratic table[QUADRATIC_COUNT], Pool *pool) {
    Fitter fitter;
    fitter_init(&fitter, table);
    pool_for(pool, QUADRATIC_COUNT / KNOTS, tabulate_row, &fitter);
}

Spd upsampling_spectrum(Vec3 color) {
    for (int c = 0; c < 3; c++)
        color.axis[c] = clamp(color.axis[c], 0, 1);
    Fitter fitter;
    fitter_init(&fitter, NULL);
    Vec3 quadratic = fit(&fitter, color);
    Spd spd;
    FOR_SPD (i) {
        double x = vec3_dot(quadratic, terms_at(i));
        spd.at[i] = 0.5 + 0.5 * x / sqrt(1 + x * x);
    }
    return spd;
}
