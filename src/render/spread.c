// The method is diffusion, with an à-trous stencil whose step doubles (as in Dammertz et al. 2010,
// "Edge-avoiding À-trous wavelet transform") and then halves again, for what edges held back. A
// pixel holds excess as a gain on its own light. Its neighbours' gains flow toward each other, and
// what one pixel loses, the other gets.
#include "render/spread.h"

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
    Float4 *gains, *next_gains;     // The fourth number is the variance of the gain.
    bool *is_noisy, *next_is_noisy; // For each row: whether any pixel's excess must still move.
    int across, down;               // The step.
} Spreading;

static float *color_at(const Spreading *job, int x, int y) {
    return (float *)job->picture->pixels +
           ((size_t)y * (size_t)job->picture->width + (size_t)x) * (size_t)job->picture->channels;
}

static Float4 lower(Float4 a, Float4 b) {
    for (int c = 0; c < 4; c++)
        a[c] = a[c] < b[c] ? a[c] : b[c];
    return a;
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
            job->is_noisy[y] |= urgency(gain) > 0;
        }
        job->gains[y * width + x] = gain;
    }
}

// The same from either side. Unlike colours are most often unlike surfaces, or unlike light.
static Float4 conductance(Float4 a, Float4 b, float urgency_of_pair) {
    Float4 shared = lower(a, b);
    shared[3] = shared[0] + shared[1] + shared[2];
    float likeness = shared[3] / (a[3] + b[3] - shared[3]);
    return shared * (0.25f * likeness * urgency_of_pair);
}

static Float4 exchange(const Spreading *job, int x, int y) {
    int width = job->picture->width, height = job->picture->height;
    size_t here = (size_t)y * (size_t)width + (size_t)x;
    Float4 gain = job->gains[here], change = {0};
    float own_urgency = urgency(gain), mixed = 0;
    for (int way = -1; way <= 1 && job->light[here][3] > 0; way += 2) {
        int column = x + way * job->across, row = y + way * job->down;
        if (column < 0 || column >= width || row < 0 || row >= height)
            continue;
        size_t there = (size_t)row * (size_t)width + (size_t)column;
        float other_urgency = urgency(job->gains[there]);
        if (own_urgency + other_urgency == 0)
            continue;
        Float4 share = conductance(job->light[here], job->light[there],
                                   own_urgency > other_urgency ? own_urgency : other_urgency) /
                       job->light[here];
        change += share * (job->gains[there] - gain);
        mixed += share[3];
    }
    gain += change;
    gain[3] *= 1 - mixed; // To double the pixels that share a gain halves its variance.
    return gain;
}

static void exchange_row(void *context, size_t row, __attribute__((unused)) int worker) {
    const Spreading *job = context;
    int y = (int)row, width = job->picture->width;
    Float4 *next = job->next_gains + row * width;
    bool has_work = job->is_noisy[y] || (y >= job->down && job->is_noisy[y - job->down]) ||
                    (y + job->down < job->picture->height && job->is_noisy[y + job->down]);
    bool is_noisy = false;
    if (!has_work)
        memcpy(next, job->gains + row * width, width * sizeof *next);
    for (int x = 0; has_work && x < width; x++) {
        next[x] = exchange(job, x, y);
        is_noisy |= urgency(next[x]) > 0;
    }
    job->next_is_noisy[y] = is_noisy;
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

static void spread(Spreading job, Pool *pool) {
    size_t height = (size_t)job.picture->height;
    int longest =
        (int)fmax(fmax(job.picture->width, job.picture->height) / STEPS_ACROSS, LEAST_LONGEST_STEP);
    pool_for(pool, height, take_excess_from_row, &job);
    pool_for(pool, height, start_row, &job);
    int levels = 1;
    while (1 << levels <= longest)
        levels++;
    for (int pass = 0; pass < 4 * levels - 2 && memchr(job.is_noisy, true, height); pass++) {
        int step = 1 << (levels - 1 - abs(pass / 2 - (levels - 1)));
        job.across = pass % 2 ? 0 : step;
        job.down = pass % 2 ? step : 0;
        pool_for(pool, height, exchange_row, &job);
        Spreading last = job;
        job.gains = last.next_gains;
        job.next_gains = last.gains;
        job.is_noisy = last.next_is_noisy;
        job.next_is_noisy = last.is_noisy;
    }
    pool_for(pool, height, finish_row, &job);
}

bool spread_excess(const Render *render, Image *picture) {
    if (!film_has_excess(&render->film, ALL_TILES))
        return true;
    size_t height = (size_t)picture->height, count = (size_t)picture->width * height;
    Float4 *planes = system_alloc_large(3 * count * sizeof *planes);
    bool *rows = malloc(2 * height * sizeof *rows), ok = planes && rows;
    if (ok)
        spread((Spreading){&render->film, picture, render->pilot.brightness, planes, planes + count,
                           planes + 2 * count, rows, rows + height},
               render->engine->pool);
    free(planes);
    free(rows);
    return ok || report_no_memory(render->report);
}
