#include "render/develop/passes.h"

#include <string.h>

#include "render/develop/denoise.h"
#include "render/develop/flow.h"
#include "render/develop/glare.h"
#include "render/develop/spread.h"
#include "render/offload.h"

static size_t pixel_count_of(const Film *film) {
    return (size_t)film->width * (size_t)film->height;
}

static size_t place_of(const Film *film, uint32_t pixel) {
    return (size_t)(pixel >> 16) * (size_t)film->width + (pixel & 0xffff);
}

typedef struct {
    const Render *render;
    PoolTask *task;
    void *context;
    size_t first;
} TileLoop;

static void run_unless_cancelled(void *context, size_t index, int worker) {
    const TileLoop *loop = context;
    if (!loop->render->is_cancelled)
        loop->task(loop->context, loop->first + index, worker);
}

static bool for_tiles_from(Render *render, Share share, size_t first, PoolTask *task,
                           void *context) {
    if (report_ok(render->report))
        pool_for(render->engine->pool, share_size(share, render->film.tile_count) - first,
                 run_unless_cancelled, &(TileLoop){render, task, context, first});
    if (render->is_cancelled)
        report_set_cancelled(render->report);
    return report_ok(render->report);
}

bool passes_for_tiles(Render *render, Share share, PoolTask *task, void *context) {
    return for_tiles_from(render, share, 0, task, context);
}

// The render's device does what it can, and `task` the rest.
static bool offload_or_run(Render *render, Share share, DeviceTask kind, Offload offload,
                           PoolTask *task) {
    offload.job = (DeviceJob){&render->job, render->kernel->albedo_size, kind};
    return for_tiles_from(render, share, offload_tiles(render, share, &offload), task,
                          offload.context);
}

// Guides.

typedef struct {
    Render *render;
    Share share;
    bool for_denoiser;
    Guide *means;
} Guiding;

// Guides settle far sooner than light does: their only noise is at edges and in blur.
static uint32_t guide_sample_count(uint32_t color_samples) {
    return (uint32_t)clamp(color_samples, 1, clamp(color_samples / 4.0, 16, 256));
}

static void add_guides(const Guiding *guiding, Workspace *space, uint32_t count) {
    const Render *render = guiding->render;
    render->kernel->guide(space->kernel, &render->job, space->ids, count, guiding->for_denoiser,
                          space->guides);
    for (uint32_t i = 0; i < count; i++)
        add_guide(&space->guides[i], &guiding->means[place_of(&render->film, space->ids[i].pixel)]);
}

static void guide_tile(void *context, size_t index, int worker) {
    const Guiding *guiding = context;
    size_t tile = share_tile(guiding->share, index);
    const Film *film = &guiding->render->film;
    Workspace *space = guiding->render->engine->workspaces[worker];
    uint32_t pixels[TILE_PIXELS], pixel_count = film_tile_pixels(film, tile, pixels);
    uint32_t samples[TILE_PIXELS], batch = engine_batch(guiding->render->engine), count = 0;
    for (uint32_t i = 0; i < pixel_count; i++) {
        samples[i] = guide_sample_count(film_samples_at(film, pixels[i]));
        for (uint32_t sample = 0; sample < samples[i]; sample++) {
            space->ids[count++] = (SampleId){pixels[i], sample};
            if (count == batch || (i + 1 == pixel_count && sample + 1 == samples[i])) {
                add_guides(guiding, space, count);
                count = 0;
            }
        }
    }
    for (uint32_t i = 0; i < pixel_count; i++)
        divide_guide(samples[i], &guiding->means[place_of(film, pixels[i])]);
}

static void plan_guides(void *context, size_t tile, TileSamples *samples) {
    const Film *film = &((const Guiding *)context)->render->film;
    for (int block = 0; block < TILE_BLOCKS; block++)
        samples->end[block] = guide_sample_count(film->tiles[tile].samples[block]);
}

static void take_guides(void *context, const TileOrders *tile) {
    const Guiding *guiding = context;
    for (uint32_t i = 0; i < tile->count; i++)
        guiding->means[place_of(&guiding->render->film, tile->orders[i].pixel)] =
            tile->orders[i].guide;
}

static Guide *find_guides(Render *render, Share share, bool for_denoiser) {
    size_t count = pixel_count_of(&render->film);
    Guiding guiding = {render, share, for_denoiser, calloc(count, sizeof(Guide))};
    if (!guiding.means)
        report_set_no_memory(render->report);
    else if (render->merged)
        memcpy(guiding.means, render->merged->guides, count * sizeof(Guide));
    else
        offload_or_run(render, share, for_denoiser ? TASK_DENOISER_GUIDES : TASK_GUIDES,
                       (Offload){.context = &guiding, plan_guides, .take = take_guides},
                       guide_tile);
    if (report_ok(render->report))
        return guiding.means;
    free(guiding.means);
    return NULL;
}

Guide *passes_guides(Render *render, bool for_denoiser) {
    return find_guides(render, ALL_TILES, for_denoiser);
}

// Passes.

typedef struct {
    Render *render;
    Share share;
    uint32_t wanted;
    Image *images;
    // For each pixel, or NULL where no pass needs them.
    Guide *guides, *finishes;
    Survey *surveys;
} Developing;

static void put(const Developing *job, Pass pass, size_t place, const float *values) {
    const Image *image = &job->images[pass];
    if (job->wanted & 1u << pass)
        memcpy((float *)image->pixels + place * (size_t)image->channels, values,
               (size_t)image->channels * sizeof *values);
}

// A fisheye or an equirectangular camera can see behind itself, so its depth is the distance.
static float depth_of(const Camera *camera, Vec3 point) {
    const float(*m)[4] = camera->keys[0].m;
    Vec3 offset = vec3_sub(point, vec3(m[0][3], m[1][3], m[2][3]));
    return (float)(camera->type == CAMERA_EQUIRECTANGULAR || camera->type == CAMERA_FISHEYE
                       ? vec3_length(offset)
                       : -vec3_dot(offset, vec3(m[0][2], m[1][2], m[2][2])));
}

static void put_survey(const Developing *job, size_t place, const Survey *survey) {
    const World *world = &job->render->world;
    float depth = 0, position[3] = {0}, object = (float)survey->object, material = 0;
    if (survey->t < INFINITY) {
        depth = depth_of(&world->camera, vec3_load(survey->point)) * (float)world->user_scale;
        vec3_store(position, world_to_user(world, vec3_load(survey->point)));
        material = (float)world->materials.ids.items[survey->material];
    }
    put(job, PASS_DEPTH, place, &depth);
    put(job, PASS_POSITION, place, position);
    put(job, PASS_UV, place, survey->uv);
    put(job, PASS_OBJECT, place, &object);
    put(job, PASS_MATERIAL, place, &material);
    if (job->surveys)
        job->surveys[place] = *survey;
}

static void survey_tile(void *context, size_t index, int worker) {
    const Developing *job = context;
    const Render *render = job->render;
    Workspace *space = render->engine->workspaces[worker];
    uint32_t pixels[TILE_PIXELS];
    uint32_t count = film_tile_pixels(&render->film, share_tile(job->share, index), pixels);
    render->kernel->survey(space->kernel, &render->job, pixels, count, space->surveys);
    for (uint32_t i = 0; i < count; i++)
        put_survey(job, place_of(&render->film, pixels[i]), &space->surveys[i]);
}

static void take_surveys(void *context, const TileOrders *tile) {
    const Developing *job = context;
    for (uint32_t i = 0; i < tile->count; i++)
        put_survey(job, place_of(&job->render->film, tile->orders[i].pixel),
                   &tile->orders[i].survey);
}

// As display.h has it.
static void read_light(const Film *film, uint32_t pixel, float light[FILM_CHANNELS]) {
    Sample mean = film_mean_at(film, pixel);
    memcpy(light, &mean, sizeof mean);
    film_transmitted_at(film, pixel, &light[FIRST_TRANSMITTED]);
}

static void develop_tile(void *context, size_t index, __attribute__((unused)) int worker) {
    const Developing *job = context;
    size_t tile = share_tile(job->share, index);
    const Render *render = job->render;
    uint32_t pixels[TILE_PIXELS], count = film_tile_pixels(&render->film, tile, pixels);
    for (uint32_t i = 0; i < count; i++) {
        size_t place = place_of(&render->film, pixels[i]);
        float light[FILM_CHANNELS];
        read_light(&render->film, pixels[i], light);
        put(job, PASS_COLOR, place, light);
        put(job, PASS_NOISY, place, light);
        put(job, PASS_SAMPLES, place, &(float){(float)film_samples_at(&render->film, pixels[i])});
        if (job->guides) {
            put(job, PASS_ALPHA, place, &job->guides[place].cover);
            put(job, PASS_ALBEDO, place, job->guides[place].albedo);
            put(job, PASS_NORMAL, place, job->guides[place].normal);
        }
        if (job->finishes) {
            put(job, PASS_ROUGHNESS, place, &job->finishes[place].albedo[0]);
            put(job, PASS_METALNESS, place, &job->finishes[place].albedo[1]);
        }
    }
}

int pass_channels(Pass pass, bool has_transmitted) {
    return has_transmitted && (LIGHT_PASSES & 1u << pass) ? FILM_CHANNELS
                                                          : (int)strlen(pass_table[pass].channels);
}

bool pass_create(const Render *render, Pass pass, Image *image) {
    return image_create(image, render->film.width, render->film.height,
                        pass_channels(pass, render->film.transmitted), PIXEL_F32, "the picture",
                        render->report);
}

static bool trace_guided_passes(Developing *job) {
    Render *render = job->render;
    if (job->wanted & GUIDED_PASSES)
        job->guides = find_guides(render, job->share, false);
    if (job->wanted & FINISH_PASSES) {
        render->job.notes_finish = true;
        job->finishes = find_guides(render, job->share, false);
        render->job.notes_finish = false;
    }
    return report_ok(render->report);
}

static bool trace_surveyed_passes(Developing *job) {
    Render *render = job->render;
    size_t count = pixel_count_of(&render->film);
    if ((job->wanted & FLOW_PASSES) && !(job->surveys = malloc(count * sizeof(Survey))))
        return report_no_memory(render->report);
    for (size_t i = 0; job->surveys && i < count; i++) // For the tiles of other shares.
        job->surveys[i] = (Survey){.t = INFINITY};
    bool ok = offload_or_run(render, job->share, TASK_SURVEY,
                             (Offload){.context = job, .take = take_surveys}, survey_tile);
    for (Pass pass = 0; ok && pass < PASS_COUNT; pass++)
        if (job->wanted & FLOW_PASSES & 1u << pass)
            ok = flow_develop(render, pass, job->surveys, &job->images[pass]);
    return ok;
}

static bool develop(Render *render, Share share, uint32_t wanted, Image images[PASS_COUNT]) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if ((wanted & 1u << pass) && !pass_create(render, pass, &images[pass]))
            return false;
    Developing job = {render, share, wanted, images};
    // The film itself can always be read, even after a cancellation.
    if (render_prepare(render) && trace_guided_passes(&job) &&
        (!(wanted & SURVEYED_PASSES) || trace_surveyed_passes(&job)))
        pool_for(render->engine->pool, share_size(share, render->film.tile_count), develop_tile,
                 &job);
    free(job.guides);
    free(job.finishes);
    free(job.surveys);
    return report_ok(render->report);
}

static bool copy_merged_pass(const Render *render, Pass pass, Image *image) {
    const Image *merged = &render->merged->passes[pass];
    if (!merged->pixels)
        return report_error(render->report, NOWHERE,
                            "the parts have no %s pass; list it in image.passes as they are saved",
                            pass_table[pass].name);
    if (!pass_create(render, pass, image))
        return false;
    memcpy(image->pixels, merged->pixels, image_bytes(merged));
    return true;
}

static void denoise_or_keep_noise(Render *render, Image images[PASS_COUNT]) {
    Report *report = render->report;
    render->denoising_error[0] = '\0';
    if (denoise(render, &images[PASS_COLOR]) || report->failure == FAILURE_CANCELLED)
        return;
    snprintf(render->denoising_error, DENOISING_ERROR_SIZE, "denoising failed (%.200s)",
             report->message);
    report_clear(report);
    image_free(&images[PASS_COLOR]);
    develop(render, ALL_TILES, 1u << PASS_COLOR, images);
}

// The denoiser does better with the fireflies than with what spreading makes of them.
static bool calm_fireflies(const Render *render, uint32_t wanted, Image images[PASS_COUNT]) {
    bool is_denoised = render->denoises && !render->denoising_error[0];
    return (!(wanted & 1u << PASS_COLOR) || is_denoised ||
            spread_excess(render, &images[PASS_COLOR])) &&
           (!(wanted & 1u << PASS_NOISY) || spread_excess(render, &images[PASS_NOISY]));
}

// Takes back a cancellation that has had its effect, and restores one that was put aside.
static bool settle_cancellation(Render *render, bool was_pending) {
    if (render->report->failure == FAILURE_CANCELLED)
        render->is_cancelled = false;
    if (was_pending)
        render->is_cancelled = true;
    return report_ok(render->report);
}

bool passes_develop(Render *render, uint32_t wanted, Image images[PASS_COUNT]) {
    uint32_t copied = render->merged ? wanted & TRACED_PASSES : 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if ((copied & 1u << pass) && !copy_merged_pass(render, pass, &images[pass]))
            return false;
    bool was_pending = atomic_exchange(&render->is_cancelled, false);
    if (render_meter(render) && develop(render, ALL_TILES, wanted & ~copied, images) &&
        (wanted & 1u << PASS_COLOR) && render->denoises)
        denoise_or_keep_noise(render, images);
    if (report_ok(render->report))
        calm_fireflies(render, wanted, images);
    return settle_cancellation(render, was_pending);
}

bool passes_draft(Render *render, uint32_t wanted, Image images[PASS_COUNT]) {
    snprintf(render->denoising_error, DENOISING_ERROR_SIZE, "a draft is not denoised");
    return develop(render, ALL_TILES, wanted, images);
}

bool passes_trace(Render *render, uint32_t wanted, bool with_guides, Traced *traced) {
    bool with_glare = with_guides && glare_is_possible(&render->world);
    bool was_pending = atomic_exchange(&render->is_cancelled, false);
    if (render_meter(render) &&
        develop(render, render->share, wanted & TRACED_PASSES, traced->passes) && with_guides &&
        (traced->guides = find_guides(render, render->share, true)) && with_glare)
        traced->glare = glare_trace(render, render->share);
    return settle_cancellation(render, was_pending);
}
