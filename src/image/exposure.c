// Automatic exposure: the logarithmic mean of luminance goes to a key value (Reinhard, Stark,
// Shirley and Ferwerda 2002). Here the key follows the surfaces' reflectance, so that white things
// stay white and dark things dark; the mean leaves out the darkest and brightest pixels; and the
// result is eased to spare highlights.
#include "image/color.h"
#include "image/display.h"

enum { DARKEST_STOP = -48, BRIGHTEST_STOP = 48, BINS_PER_STOP = 8 };
enum { BINS = (BRIGHTEST_STOP - DARKEST_STOP) * BINS_PER_STOP };

// Of log2 luminance, with each pixel weighted by its coverage.
typedef struct {
    double weight[BINS], weighted_stops[BINS];
    double total;
} Histogram;

static void count_pixel(Histogram *histogram, const float *rgba, int channels) {
    double alpha = rgba[3];
    for (int c = FIRST_TRANSMITTED; c < channels; c++)
        alpha -= rgba[c] / 3;
    if (!(alpha > 0))
        return;
    double stops = log2f((float)(color_luminance(vec3_load(rgba)) / alpha));
    if (!(stops >= DARKEST_STOP && stops < BRIGHTEST_STOP))
        return;
    int bin = (int)((stops - DARKEST_STOP) * BINS_PER_STOP);
    histogram->weight[bin] += alpha;
    histogram->weighted_stops[bin] += alpha * stops;
    histogram->total += alpha;
}

// The mean over the pixels that rank between two fractions, counted from the darkest.
static double mean_stops(const Histogram *histogram, double from, double to) {
    double sum = 0, below = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double above = below + histogram->weight[bin] / histogram->total;
        double share = fmin(above, to) - fmax(below, from);
        if (share > 0)
            sum += share * histogram->weighted_stops[bin] / histogram->weight[bin];
        below = above;
    }
    return sum / (to - from);
}

float display_auto_exposure(const Image *film, double reflectance) {
    Histogram histogram = {0};
    for (size_t pixel = 0; pixel < (size_t)film->width * (size_t)film->height; pixel++)
        count_pixel(&histogram, (const float *)film->pixels + film->channels * pixel,
                    film->channels);
    if (histogram.total == 0)
        return 0;

    // Shadows span many stops and would drag the mean down, so more is left out at that end.
    const double usual_light = 0.75; // On a surface seen at random, where full light is 1.
    double for_middle = log2(usual_light * reflectance) - mean_stops(&histogram, 0.30, 0.95);
    // A pool of light in a dark room should not burn out, but neither should a window in view
    // turn the room black.
    const double most_stops_for_highlights = 2;
    double for_highlights = -mean_stops(&histogram, 0.95, 0.98);
    return (float)clamp(for_highlights, for_middle - most_stops_for_highlights, for_middle);
}
