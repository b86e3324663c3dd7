#include "render/adaptive.h"

#include <float.h>

#include "base/sort.h"

// The first comparison is at twice this, and only a block that is all backdrop stops there. Others
// go on until they have seen 256 samples among their pixels.
enum { FIRST_MEASURE = 4, FIRST_TRUSTED = 16 };

// Variance falls as about this power of the count. It would be 1 for samples with no
// stratification.
#define VARIANCE_DECAY 1.25

// Counts stay multiples of this, since Sobol points are best in such runs.
enum { RUN_LENGTH = 4 };

uint32_t adaptive_goal(const NoiseEstimate *estimate, int block, float target, uint32_t least) {
    uint32_t samples = estimate->samples[block];
    double ratio = (double)estimate->noise[block] / target;
    if (samples == 0 || (samples < FIRST_TRUSTED && ratio > 0))
        return UINT32_MAX;
    double goal = ceil(samples * pow(ratio, 2 / VARIANCE_DECAY) / RUN_LENGTH) * RUN_LENGTH;
    if (ratio > 0)
        goal = fmax(goal, least);
    return goal < UINT32_MAX ? (uint32_t)goal : UINT32_MAX;
}

uint32_t adaptive_next_measure(uint32_t samples) {
    uint32_t next = FIRST_MEASURE;
    while (next <= samples)
        next *= 2;
    return next;
}

// How much a small change in light changes what is shown, squared. The response is a square root
// below white, and a logarithm above it.
static double squared_sensitivity(double light, double white) {
    const double darkest_level = 0.005;
    double level = fmax(light, 0) / white;
    return 1 / (4 * white * white * (level + darkest_level) * fmax(level, 1));
}

// What a block's own samples say of the variance in its pixels.
typedef struct {
    double mean;
    double common; // The same, with its noisiest few pixels counted as the next one is.
    uint32_t pixel_count;
    bool has_cover;
} Evidence;

enum { LUCKY_PIXELS = 2 };

// By luck alone, a block's variance may pass that of its like by this many times theirs.
#define LUCK 2

// `highest` is in falling order.
static void keep_highest(double highest[LUCKY_PIXELS + 1], double value) {
    for (int i = 0; i <= LUCKY_PIXELS; i++) {
        double lower = fmin(highest[i], value);
        highest[i] = fmax(highest[i], value);
        value = lower;
    }
}

// Compares the mean of the samples since the last measure with the mean of those before it, as
// Dammertz et al. 2010 do with odd and even ones. Here each half is stratified in itself, so the
// estimate shows what stratification gains, which the samples' variance would not.
static double pixel_variance(const Sample *then, double early, const Sample *now, double all,
                             double white) {
    double late = all - early, squares = 0;
    for (int c = 0; c < 4; c++) {
        double sum = c < 3 ? now->color[c] : now->alpha;
        double early_sum = c < 3 ? then->color[c] : then->alpha;
        double change = (sum - early_sum) / late - early_sum / early;
        squares += change * change * (c < 3 ? squared_sensitivity(sum / all, white) / 3 : 1);
    }
    return squares * early * late / (all * all);
}

// Also brings the estimate's sums up to date.
static Evidence examine(Film *film, size_t tile, int block, float white) {
    const uint32_t across = TILE_SIDE / BLOCK_SIDE;
    NoiseEstimate *estimate = &film->estimates[tile];
    double all = film->tiles[tile].samples[block], early = estimate->samples[block];
    double sum = 0, highest[LUCKY_PIXELS + 1] = {0};
    Evidence evidence = {.pixel_count = film_block_size(film, tile, block)};
    for (uint32_t i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) {
        uint32_t place = (block / across * BLOCK_SIDE + i / BLOCK_SIDE) * TILE_SIDE +
                         block % across * BLOCK_SIDE + i % BLOCK_SIDE;
        Sample now = film_visible_sum(film, tile, place);
        double variance =
            early > 0 ? pixel_variance(&estimate->sums[place], early, &now, all, white) : 0;
        sum += variance;
        keep_highest(highest, variance);
        evidence.has_cover |= film->tiles[tile].sums[place].alpha != 0;
        estimate->sums[place] = now;
    }
    evidence.mean = sum / evidence.pixel_count;
    for (int i = 0; i < LUCKY_PIXELS && evidence.pixel_count > 2 * LUCKY_PIXELS; i++)
        sum -= highest[i] - highest[LUCKY_PIXELS];
    evidence.common = fmax(sum, 0) / evidence.pixel_count;
    return evidence;
}

// What the other blocks lead one to expect. The median leaves out the few that lie on an edge, and
// the mean of what lucky pixels add brings back the paths that only a few have met.
static double variance_around(const Evidence evidence[TILE_BLOCKS], int block) {
    double common[TILE_BLOCKS], lucky = 0;
    size_t count = 0;
    for (int other = 0; other < TILE_BLOCKS; other++) {
        if (other != block && evidence[other].has_cover) {
            common[count++] = evidence[other].common;
            lucky += evidence[other].mean - evidence[other].common;
        }
    }
    sort_doubles(common, count);
    return count > 0 ? common[count / 2] + lucky / (double)count : 0;
}

void adaptive_measure(Film *film, size_t tile, uint32_t blocks, float white) {
    NoiseEstimate *estimate = &film->estimates[tile];
    Evidence evidence[TILE_BLOCKS] = {0};
    for (int block = 0; block < TILE_BLOCKS; block++)
        if (blocks >> block & 1)
            evidence[block] = examine(film, tile, block, white);
    for (int block = 0; block < TILE_BLOCKS; block++) {
        if (!(blocks >> block & 1))
            continue;
        double all = film->tiles[tile].samples[block], early = estimate->samples[block];
        double around = variance_around(evidence, block);
        double variance = fmax(around, evidence[block].common - LUCK * around);
        // An estimate from so few samples is noisy itself, and the last one is independent of it.
        double foreseen = pow(estimate->noise[block], 2) * pow(early / all, VARIANCE_DECAY);
        float noise = (float)sqrt(isfinite(foreseen) ? (variance + foreseen) / 2 : variance);
        estimate->noise[block] = early == 0                  ? INFINITY
                                 : evidence[block].has_cover ? fmaxf(noise, FLT_MIN)
                                                             : 0;
        estimate->samples[block] = film->tiles[tile].samples[block];
    }
}
