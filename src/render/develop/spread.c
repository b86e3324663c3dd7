// The method is diffusion, with an à-trous stencil whose step doubles (as in Dammertz et al. 2010,
// "Edge-avoiding À-trous wavelet transform") and then halves again, for what edges held back. A
// pixel holds excess as a gain on its own light. Its neighbours' gains flow toward each other, and
// what one pixel loses, the other gets.
#include "render/develop/spread.h"

#include <string.h>

#include "base/system.h"

// Excess stays where its noise is below this share of the pixel's light: about a level in 255.
#define HIDDEN_NOISE 0.015f

// The longest step is this share of the picture's longer side, so that light stays in its region.
enum { STEPS_ACROSS = 16, LEAST_LONGEST_STEP = 2 };

typedef float Float4 __attribute__((vector_size(16)));

typedef struct {
    const Film *film;
    Image *picture;
    float unit;    // Light is counted in these, so that no product leaves the range of floats.
    Float4 *light; // Of each pixel, without excess. The fourth number is the sum of the three.
    Float4 *gains, *next_gains; // The fourth number is the variance of the gain.
    float *urgencies, *next_urgencies;
    bool *is_noisy, *next_is_noisy; // For each row: whether any pixel's excess must still move.
    int across, down;               // The step.
} Spreading;

static float *color_at(const Spreading *job, int x, int y) {
    return (float *)job->picture->pixels +
           ((size_t)y * (size_t)job->picture->width + (size_t)x) * (size_t)job->picture->channels;
}

typedef int32_t Int4 __attribute__((vector_size(16)));

static Float4 lower(Float4 a, Float4 b) {
    Int4 is_a = a < b;
    return (Float4)(((Int4)a & is_a) | ((Int4)b & ~is_a));
}

// From 0, where the noise of a pixel's excess is hidden, to 1.
static float urgency(Float4 gain) {
    float hidden = HIDDEN_NOISE * (1 + (gain[0] + gain[1] + gain[2]) / 3);
    return gain[3] > hidden * hidden ? 1 - hidden * hidden / gain[3] : 0;
}

// The picture is blurred a little, or else a firefly's own pixel would claim most of it. No
// channel is left empty, since the excess may have any hue.
static Float4 light_at(const Spreading *job, int x, int y) {
    const float least_share = 0.03f, least_light = 0.02f;
    Float4 sum = {0};
    float count = 0;
    for (int row = y - 1; row <= y + 1; row++) {
        for (int column = x - 1; column <= x + 1; column++) {
            if (row < 0 || row >= job->picture->height || column < 0 ||
                column >= job->picture->width)
                continue;
            const float *color = color_at(job, column, row);
            float weight = (row == y ? 2.f : 1) * (column == x ? 2.f : 1);
            sum += weight * (Float4){color[0], color[1], color[2]};
            count += weight;
        }
    }
    sum = -lower(-sum / (count * job->unit), (Float4){0});
    sum += least_share * (sum[0] + sum[1] + sum[2]) + least_light;
    sum[3] = sum[0] + sum[1] + sum[2];
    return color_at(job, x, y)[3] != 0 ? sum : (Float4){0};
}

static void take_excess_from_row(void *context, size_t y, __attribute__((unused)) int worker) {
    const Spreading *job = context;
    for (int x = 0; x < job->picture->width; x++) {
        Excess excess = film_excess_at(job->film, (uint32_t)x | (uint32_t)y << 16);
        for (int c = 0; c < 3; c++)
            color_at(job, x, (int)y)[c] -= excess.color[c];
    }
}

static void start_row(void *context, size_t y, __attribute__((unused)) int worker) {
    const Spreading *job = context;
    int width = job->picture->width;
    job->is_noisy[y] = false;
    for (int x = 0; x < width; x++) {
        Excess excess = film_excess_at(job->film, (uint32_t)x | (uint32_t)y << 16);
        Float4 light = job->light[y * width + x] = light_at(job, x, (int)y), gain = {0};
        if (excess.deviation > 0 && light[3] > 0) {
            gain = (Float4){excess.color[0], excess.color[1], excess.color[2], excess.deviation} /
                   job->unit / (Float4){light[0], light[1], light[2], light[3] / 3};
            gain[3] = fminf(gain[3] * gain[3], 1e30f);
        }
        job->gains[y * width + x] = gain;
        job->is_noisy[y] |= (job->urgencies[y * width + x] = urgency(gain)) > 0;
    }
}

// Of the difference between two pixels' gains, the share that one of them takes. The light that
// this moves is the same from either side. Unlike colours are most often unlike surfaces, or unlike
// light, and so exchange less.
static Float4 share_taken(Float4 own, Float4 other, float urgency_of_pair) {
    Float4 shared = lower(own, other);
    float sum = shared[0] + shared[1] + shared[2];
    shared[3] = sum;
    return shared * (0.25f * urgency_of_pair * sum) / (own * (own[3] + other[3] - sum));
}

// `step` is between neighbours in memory. `has` tells which of the two are in the picture.
static Float4 exchange(const Spreading *job, size_t here, ptrdiff_t step, const bool has[2]) {
    Float4 gain = job->gains[here], light = job->light[here], change = {0};
    float mixed = 0;
    for (int side = 0; side < 2 && light[3] > 0; side++) {
        size_t there = here + (size_t)(has[side] ? (2 * side - 1) * step : 0);
        float own = job->urgencies[here], other = job->urgencies[there];
        if (!has[side] || own + other == 0)
            continue;
        Float4 share = share_taken(light, job->light[there], own > other ? own : other);
        change += share * (job->gains[there] - gain);
        mixed += share[3];
    }
    // To double the pixels that share a gain halves its variance.
    return (gain + change) * (Float4){1, 1, 1, 1 - mixed};
}

static void exchange_row(void *context, size_t row, __attribute__((unused)) int worker) {
    const Spreading *job = context;
    int y = (int)row, width = job->picture->width;
    size_t first = row * (size_t)width;
    bool has_above = y >= job->down, has_below = y + job->down < job->picture->height;
    job->next_is_noisy[y] = false;
    if (!job->is_noisy[y] && !(has_above && job->is_noisy[y - job->down]) &&
        !(has_below && job->is_noisy[y + job->down])) {
        memcpy(job->next_gains + first, job->gains + first, width * sizeof(Float4));
        memset(job->next_urgencies + first, 0, width * sizeof(float));
        return;
    }
    ptrdiff_t step = (ptrdiff_t)job->down * width + job->across;
    float in_row = 0;
    for (int x = 0; x < width; x++) {
        const bool has[] = {has_above && x >= job->across, has_below && x + job->across < width};
        Float4 gain = job->next_gains[first + x] = exchange(job, first + x, step, has);
        in_row += job->next_urgencies[first + x] = urgency(gain);
    }
    job->next_is_noisy[y] = in_row > 0;
}

static void finish_row(void *context, size_t y, __attribute__((unused)) int worker) {
    const Spreading *job = context;
    int width = job->picture->width;
    for (int x = 0; x < width; x++) {
        Float4 excess = job->gains[y * width + x] * job->light[y * width + x] * job->unit;
        for (int c = 0; c < 3; c++)
            color_at(job, x, (int)y)[c] += excess[c];
    }
}

// False if it is cancelled.
static bool spread(Spreading job, Pool *pool, const atomic_bool *is_cancelled) {
    size_t height = (size_t)job.picture->height;
    int longest =
        (int)fmax(fmax(job.picture->width, job.picture->height) / STEPS_ACROSS, LEAST_LONGEST_STEP);
    pool_for(pool, height, take_excess_from_row, &job);
    pool_for(pool, height, start_row, &job);
    int levels = 1;
    while (1 << levels <= longest)
        levels++;
    for (int pass = 0; pass < 4 * levels - 2 && memchr(job.is_noisy, true, height); pass++) {
        if (*is_cancelled)
            return false;
        int step = 1 << (levels - 1 - abs(pass / 2 - (levels - 1)));
        job.across = pass % 2 ? 0 : step;
        job.down = pass % 2 ? step : 0;
        pool_for(pool, height, exchange_row, &job);
        Spreading last = job;
        job.gains = last.next_gains;
        job.next_gains = last.gains;
        job.urgencies = last.next_urgencies;
        job.next_urgencies = last.urgencies;
        job.is_noisy = last.next_is_noisy;
        job.next_is_noisy = last.is_noisy;
    }
    pool_for(pool, height, finish_row, &job);
    return true;
}

bool spread_excess(const Render *render, Image *picture) {
    if (!film_has_excess(&render->film, ALL_TILES))
        return true;
    size_t height = (size_t)picture->height, count = (size_t)picture->width * height;
    Float4 *planes = system_alloc_large(3 * count * sizeof *planes);
    float *urgencies = system_alloc_large(2 * count * sizeof *urgencies);
    bool *rows = malloc(2 * height * sizeof *rows);
    if (!planes || !urgencies || !rows)
        report_set_no_memory(render->report);
    else if (!spread((Spreading){&render->film, picture, render->pilot.brightness, planes,
                                 planes + count, planes + 2 * count, urgencies, urgencies + count,
                                 rows, rows + height},
                     render->engine->pool, &render->is_cancelled))
        report_set_cancelled(render->report);
    free(planes);
    free(urgencies);
    free(rows);
    return report_ok(render->report);
}
