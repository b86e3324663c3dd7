#include "render/develop/denoise.h"

#include <string.h>

#include "base/system.h"
#include "render/develop/glare.h"
#include "render/develop/passes.h"
#include "render/develop/rebalance.h"

// With few samples, a pixel inside a shadow or a blur may look clean by chance. Gaps of up to twice
// this many pixels count as noisy.
enum { GAP_RADIUS = 3 };

// What is known of each pixel. A network blurs a little everywhere, so its answer is only taken
// where these say that there is noise.
enum {
    HAS_SURFACE = 1,
    HAS_COVER = 2,
    HAS_OPENING = 4,
    HAS_TRANSMITTED = 8,
    HAS_FACE = 16 // Its surface is not a medium.
};

typedef struct {
    Render *render;
    int width, height;
    size_t count;
    Image *picture;
    Guide *guides;
    const Glare *glare; // NULL where there is none.
    Sample *result;
    uint8_t *marks, *spare_marks;
} Cleaning;

static float *pixel_of(const Cleaning *job, size_t i) {
    return (float *)job->picture->pixels + i * (size_t)job->picture->channels;
}

static Vec3 transmitted_at(const Cleaning *job, size_t i) {
    return job->picture->channels == FILM_CHANNELS ? vec3_load(pixel_of(job, i) + FIRST_TRANSMITTED)
                                                   : vec3(0, 0, 0);
}

// Gives each pixel the marks that any, or else all, of its neighbours along a row or column have.
static void spread_marks(const Cleaning *job, bool is_vertical, bool takes_any, const uint8_t *from,
                         uint8_t *to) {
    int length = is_vertical ? job->height : job->width;
    ptrdiff_t step = is_vertical ? job->width : 1;
    for (int y = 0; y < job->height; y++) {
        for (int x = 0; x < job->width; x++, from++) {
            int at = is_vertical ? y : x;
            uint8_t marks = *from;
            for (int i = -GAP_RADIUS; i <= GAP_RADIUS; i++) {
                uint8_t other = at + i >= 0 && at + i < length ? from[i * step] : 0;
                marks = takes_any ? marks | other : marks & other;
            }
            *to++ = marks;
        }
    }
}

// On open ground, a caustic that adds less than this share of the backdrop is left as it is.
#define FAINT_CAUSTIC 0.02

static uint8_t own_marks(const Cleaning *job, size_t i) {
    return (job->guides[i].cover > 0 ? HAS_SURFACE : 0) |
           (vec3_length(vec3_load(job->guides[i].normal)) > 0 ? HAS_FACE : 0) |
           (pixel_of(job, i)[3] > 0 || vec3_largest(transmitted_at(job, i)) > FAINT_CAUSTIC
                ? HAS_COVER
                : 0) |
           (pixel_of(job, i)[3] < 1 ? HAS_OPENING : 0) |
           (vec3_largest(transmitted_at(job, i)) > 0 ? HAS_TRANSMITTED : 0);
}

// A morphological closing: it fills gaps, and moves no outline.
static void mark_pixels(const Cleaning *job) {
    for (size_t i = 0; i < job->count; i++)
        job->marks[i] = own_marks(job, i);
    for (int grows = 1; grows >= 0; grows--) {
        spread_marks(job, false, grows, job->marks, job->spare_marks);
        spread_marks(job, true, grows, job->spare_marks, job->marks);
    }
    for (size_t i = 0; i < job->count; i++)
        job->marks[i] |= own_marks(job, i);
}

// The network dims a glint, such as the sun's on water. Its light is put back where it was, before
// rebalancing could take it for light that the whole region has lost.
static void restore_glints(const Cleaning *job) {
    const float least_brightness = 16, least_ratio = 1.5f;
    float least = least_brightness * job->render->pilot.brightness;
    for (size_t i = 0; i < job->count && least > 0; i++) {
        double clean = vec3_largest(vec3_load(job->result[i].color));
        if (clean > least && vec3_largest(vec3_load(pixel_of(job, i))) > least_ratio * clean)
            memcpy(job->result[i].color, pixel_of(job, i), sizeof job->result[i].color);
    }
}

static bool run(const Cleaning *job, Signal signal, const float *noisy, size_t stride,
                Sample *result) {
    Denoising work = {
        signal,
        job->width,
        job->height,
        .noisy = {noisy, stride},
        .albedo = {job->guides->albedo, sizeof(Guide)},
        .normal = {signal == SIGNAL_LIGHT ? job->guides->normal : NULL, sizeof(Guide)},
        .result = {result->color, sizeof(Sample)},
        .is_cancelled = &job->render->is_cancelled};
    Report *report = job->render->report;
    if (!engine_denoise(job->render->engine, render_device(job->render), &work, report))
        return false;
    if (signal != SIGNAL_LIGHT)
        return true;
    restore_glints(job);
    return rebalance(&work, job->result->color, job->marks, HAS_SURFACE) ||
           report_no_memory(report);
}

static bool clean_color(const Cleaning *job) {
    for (size_t i = 0; job->glare && i < job->count; i++)
        for (int c = 0; c < 3; c++)
            pixel_of(job, i)[c] = fmaxf(pixel_of(job, i)[c] - job->glare[i].in_film[c], 0);
    if (!run(job, SIGNAL_LIGHT, pixel_of(job, 0), (size_t)job->picture->channels * sizeof(float),
             job->result))
        return false;
    for (size_t i = 0; i < job->count; i++)
        for (int c = 0; c < 3 && (job->marks[i] & HAS_SURFACE); c++)
            pixel_of(job, i)[c] = job->result[i].color[c];
    for (size_t i = 0; job->glare && i < job->count; i++)
        for (int c = 0; c < 3; c++)
            pixel_of(job, i)[c] += job->glare[i].refined[c];
    return true;
}

static bool has_noisy_alpha(const Cleaning *job, size_t i) {
    uint8_t marks = job->marks[i];
    return (marks & HAS_COVER) && (marks & (HAS_OPENING | HAS_TRANSMITTED));
}

// Of the floor in clean_alpha. At white, the network takes the noise of a faint shadow for detail.
#define FLOOR_LEVEL 0.7f

// Splits the share of the backdrop that a pixel shows into its opening and what is transmitted.
static void set_backdrop_share(const Cleaning *job, bool has_caustics, size_t i,
                               const float shown[3]) {
    const float share[] = {shown[0] / FLOOR_LEVEL, shown[1] / FLOOR_LEVEL, shown[2] / FLOOR_LEVEL};
    float *pixel = pixel_of(job, i);
    if (!(job->marks[i] & HAS_TRANSMITTED)) {
        pixel[3] = (float)clamp(1 - (share[0] + share[1] + share[2]) / 3, 0, 1);
        return;
    }
    float most = job->marks[i] & HAS_FACE ? 1 - job->guides[i].cover : 1;
    float opening = (float)clamp(fminf(share[0], fminf(share[1], share[2])), 0, most);
    pixel[3] = 1 - opening;
    for (int c = 0; c < 3; c++)
        pixel[FIRST_TRANSMITTED + c] =
            (float)clamp(share[c] - opening, 0, has_caustics ? INFINITY : pixel[3]);
}

// Above this, a cleaned share is more than all of the backdrop, beyond any noise that is left.
#define CAUSTIC_LEVEL (1.05f * FLOOR_LEVEL)

static bool shows_caustics(const Cleaning *job) {
    for (size_t i = 0; i < job->count; i++)
        if (vec3_largest(vec3_load(job->result[i].color)) > CAUSTIC_LEVEL &&
            (job->marks[i] & HAS_TRANSMITTED))
            return true;
    return false;
}

// The network for shares stops at 1. That for light goes further, but leaves plain ground less
// clean, so it takes over only as the first nears its end.
static bool clean_caustics(const Cleaning *job) {
    const double start = 0.85, end = 0.97;
    Sample *bright = calloc(job->count, sizeof *bright);
    bool ok = bright ? run(job, SIGNAL_BRIGHT_SHARE, job->guides->normal, sizeof(Guide), bright)
                     : report_no_memory(job->render->report);
    for (size_t i = 0; ok && i < job->count; i++) {
        Vec3 plain = vec3_load(job->result[i].color);
        double blend = clamp((vec3_largest(plain) - start) / (end - start), 0, 1);
        vec3_store(job->result[i].color, vec3_lerp(plain, vec3_load(bright[i].color), blend));
    }
    free(bright);
    return ok;
}

// The network knows pictures, so it is shown one: a black model and its shadow on a pale floor,
// which shows through its glass. The guides' memory holds it.
static bool clean_alpha(const Cleaning *job) {
    bool has_noise = false;
    for (size_t i = 0; i < job->count; i++) {
        has_noise |= has_noisy_alpha(job, i);
        Guide *guide = &job->guides[i];
        // Smoke is shown as a shadow: its guide is as noisy as it is, and would pass for detail.
        float open = job->marks[i] & HAS_FACE ? 1 - guide->cover + guide->clear : 1;
        for (int c = 0; c < 3; c++) {
            guide->albedo[c] = FLOOR_LEVEL * open;
            guide->normal[c] =
                FLOOR_LEVEL * (1 - pixel_of(job, i)[3] + (float)transmitted_at(job, i).axis[c]);
        }
    }
    if (!has_noise)
        return true;
    if (!run(job, SIGNAL_SHARE, job->guides->normal, sizeof(Guide), job->result))
        return false;
    bool has_caustics = shows_caustics(job);
    if (has_caustics && !clean_caustics(job))
        return false;
    for (size_t i = 0; i < job->count; i++)
        if (has_noisy_alpha(job, i))
            set_backdrop_share(job, has_caustics, i, job->result[i].color);
    return true;
}

static bool clean(Render *render, Image *picture) {
    Cleaning job = {render, render->film.width, render->film.height, .picture = picture};
    job.count = (size_t)job.width * (size_t)job.height;
    Glare *glare = NULL;
    if (!render->merged && glare_is_possible(&render->world) &&
        !(glare = glare_trace(render, ALL_TILES)))
        return false;
    job.glare = render->merged ? render->merged->glare : glare;
    job.guides = passes_guides(render, true);
    job.result = calloc(job.count, sizeof *job.result);
    job.marks = calloc(job.count, 1);
    job.spare_marks = calloc(job.count, 1);
    bool ok = (job.guides && job.result && job.marks && job.spare_marks) ||
              report_no_memory(render->report);
    if (ok) {
        mark_pixels(&job);
        ok = clean_color(&job) && clean_alpha(&job);
    }
    free(glare);
    free(job.guides);
    free(job.result);
    free(job.marks);
    free(job.spare_marks);
    return ok;
}

bool denoise(Render *render, Image *picture) {
    if (render->denoised.pixels) {
        memcpy(picture->pixels, render->denoised.pixels, image_bytes(picture));
        return true;
    }
    double start = system_seconds();
    bool ok =
        clean(render, picture) && image_create(&render->denoised, picture->width, picture->height,
                                               picture->channels, PIXEL_F32, NULL, render->report);
    if (ok)
        memcpy(render->denoised.pixels, picture->pixels, image_bytes(picture));
    render->denoise_seconds += system_seconds() - start;
    return ok;
}
