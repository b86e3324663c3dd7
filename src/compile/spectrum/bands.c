// Cuts the visible range into bands of equal importance, and averages functions over them.
#include "compile/spectrum/bands.h"

#include "compile/spectrum/upsampling.h"

// The share of bands that follow the lights with spectra of their own, where there are any. The
// others keep all wavelengths in reach.
#define LIGHTS_SHARE 0.5

typedef struct {
    Vec3 weights[SPD_COUNT];
    Spd seen;                     // How much each cell matters in white light. They add up to 1.
    double edges[BAND_COUNT + 1]; // In cells.
} Bands;

static void scale_to_unit_sum(Spd *spd) {
    double sum = 0;
    FOR_SPD (i)
        sum += spd->at[i];
    spd_scale(spd, sum > 0 ? 1 / sum : 0);
}

// Of the simple forms, this leaves a set of four the nearest to white: red, green and blue are off
// by 8%, 4% and 6% (root mean square). Following luminance leaves blue off by half.
static Spd importance_in_white(const Vec3 weights[SPD_COUNT]) {
    Spd seen;
    FOR_SPD (i)
        seen.at[i] = sqrt(vec3_dot(color_without_negatives(weights[i]), vec3(1, 1, 1)));
    scale_to_unit_sum(&seen);
    return seen;
}

// Without this, few paths would carry the line of a laser or a sodium lamp.
static Spd importance_with_lights(const Spd *seen, const Curves *curves) {
    Spd lights = {0};
    for (size_t n = 0; n < curves->sources.count; n++) {
        const CurveSource *source = &curves->sources.items[n];
        Spd own;
        FOR_SPD (i)
            own.at[i] = source->is_light ? seen->at[i] * source->at[i] : 0;
        scale_to_unit_sum(&own);
        FOR_SPD (i)
            lights.at[i] += own.at[i];
    }
    scale_to_unit_sum(&lights);
    FOR_SPD (i)
        lights.at[i] = LIGHTS_SHARE * lights.at[i] + (1 - LIGHTS_SHARE) * seen->at[i];
    scale_to_unit_sum(&lights);
    return lights;
}

static void place_edges(const Spd *importance, double edges[BAND_COUNT + 1]) {
    double passed = 0;
    for (int band = 0, cell = 0; band < BAND_COUNT; band++) {
        double wanted = (double)band / BAND_COUNT;
        while (cell + 1 < SPD_COUNT && passed + importance->at[cell] <= wanted)
            passed += importance->at[cell++];
        edges[band] = cell + (wanted - passed) / importance->at[cell];
    }
    edges[BAND_COUNT] = SPD_COUNT;
}

#define FOR_CELLS_OF(bands, band, cell)                                                            \
    for (int cell = (int)(bands)->edges[band]; (cell) < (bands)->edges[(band) + 1]; (cell)++)

static double overlap(const Bands *bands, int band, int cell) {
    return fmin(bands->edges[band + 1], cell + 1) - fmax(bands->edges[band], cell);
}

static float mean_in_band(const Bands *bands, int band, const float values[SPD_COUNT]) {
    double sum = 0, total = 0;
    FOR_CELLS_OF (bands, band, cell) {
        double weight = overlap(bands, band, cell) * bands->seen.at[cell] * bands->seen.at[cell];
        sum += weight * values[cell];
        total += weight;
    }
    return (float)(sum / total);
}

static void fill_sets(const Bands *bands, WavelengthSet *sets) {
    for (int band = 0; band < BAND_COUNT; band++) {
        Vec3 color = vec3(0, 0, 0);
        FOR_CELLS_OF (bands, band, cell)
            color = vec3_add(color, vec3_scale(bands->weights[cell], overlap(bands, band, cell)));
        WavelengthSet *set = &sets[band % SET_COUNT];
        int channel = band / SET_COUNT;
        double middle = (bands->edges[band] + bands->edges[band + 1]) / 2;
        set->nanometres[channel] = (float)(SHORTEST_WAVELENGTH - 0.5 + middle);
        set->red[channel] = (float)(color.x * SET_COUNT);
        set->green[channel] = (float)(color.y * SET_COUNT);
        set->blue[channel] = (float)(color.z * SET_COUNT);
    }
}

// With no source, it is flat and white.
static void fill_curve(const Bands *bands, const CurveSource *source, Curve *curve) {
    for (int c = 0; c < 3; c++)
        curve->color[c] = source ? source->color[c] : 1;
    for (int band = 0; band < BAND_COUNT; band++)
        curve->at[band % SET_COUNT][band / SET_COUNT] =
            source ? mean_in_band(bands, band, source->at) : 1;
}

bool spectra_build(const Curves *curves, Pool *pool, Spectra *spectra) {
    size_t count = curves->sources.count + 1;
    if (!buffer_allocate(&spectra->sets, SET_COUNT) ||
        !buffer_allocate_zeroed(&spectra->curves, count))
        return false;
    Bands bands;
    spd_color_weights(bands.weights);
    bands.seen = importance_in_white(bands.weights);
    Spd importance = importance_with_lights(&bands.seen, curves);
    place_edges(&importance, bands.edges);
    fill_sets(&bands, spectra->sets.items);
    for (uint32_t i = 0; i < count; i++)
        fill_curve(&bands, i > 0 ? &curves->sources.items[i - 1] : NULL, &spectra->curves.items[i]);
    if (spectra->quadratics.count > 0)
        return true;
    if (!buffer_allocate_zeroed(&spectra->quadratics, QUADRATIC_COUNT))
        return false;
    upsampling_tabulate(spectra->quadratics.items, pool);
    return true;
}
