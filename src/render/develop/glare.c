#include "render/develop/glare.h"

#include "render/develop/passes.h"

// A lamp is looked for with one sample in each pixel of a tile, and of a margin as wide as a pixel
// filter reaches. It is bright at this many times the picture's typical brightness.
enum { MARGIN = 2, PROBE_SIDE = TILE_SIDE + 2 * MARGIN, BRIGHT = 4 };

enum { OUTLINE_SAMPLES = 128 };

typedef struct {
    const Render *render;
    Job direct; // The same samples, with the light of their first hit alone.
    Share share;
    Glare *glare;
} Tracing;

bool glare_is_possible(const World *world) {
    bool is_blurred = world->camera.lens_radius > 0 || world->camera.key_count > 1;
    for (uint32_t i = 0; i < world->geometry.instances.count; i++)
        is_blurred |= world->geometry.instances.items[i].key_count > 1;
    int32_t flags =
        world->materials.all_flags; // A lamp seen through a medium has noise of its own.
    return (flags & EMITS) && !(flags & HAS_MEDIUM) && !is_blurred &&
           world->settings.integrator != INTEGRATOR_SIMPLE;
}

static void probe(const Tracing *job, Workspace *space, uint32_t corner,
                  bool is_bright[PROBE_SIDE][PROBE_SIDE]) {
    const Render *render = job->render;
    int left = (int)(corner & 0xffff) - MARGIN, top = (int)(corner >> 16) - MARGIN;
    for (int i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        uint32_t x = (uint32_t)clamp(left + i % PROBE_SIDE, 0, render->film.width - 1);
        uint32_t y = (uint32_t)clamp(top + (int)(i / PROBE_SIDE), 0, render->film.height - 1);
        space->ids[i] = (SampleId){x | y << 16, 0};
    }
    render->kernel->render(space->kernel, &job->direct, space->ids, PROBE_SIDE * PROBE_SIDE,
                           space->samples);
    for (int i = 0; i < PROBE_SIDE * PROBE_SIDE; i++)
        is_bright[i / PROBE_SIDE][i % PROBE_SIDE] =
            vec3_largest(vec3_load(space->samples[i].color)) > BRIGHT * render->pilot.brightness;
}

static Glare measure(const Tracing *job, Workspace *space, uint32_t pixel, bool is_outline) {
    uint32_t in_film = film_samples_at(&job->render->film, pixel);
    uint32_t all = is_outline && in_film < OUTLINE_SAMPLES ? OUTLINE_SAMPLES : in_film;
    Glare glare = {0};
    Vec3 sum = {0};
    for (uint32_t done = 0; done < all;) {
        uint32_t count = all - done < LARGEST_BATCH ? all - done : LARGEST_BATCH;
        for (uint32_t i = 0; i < count; i++)
            space->ids[i] = (SampleId){pixel, done + i};
        job->render->kernel->render(space->kernel, &job->direct, space->ids, count, space->samples);
        for (uint32_t i = 0; i < count; i++) {
            const float *color = space->samples[i].color;
            if (isfinite(color[0] + color[1] + color[2]))
                sum = vec3_add(sum, vec3_load(color));
            if (++done == in_film)
                vec3_store(glare.in_film, vec3_scale(sum, 1.0 / in_film));
        }
        vec3_store(glare.refined, vec3_scale(sum, 1.0 / done));
    }
    return glare;
}

static void trace_glare(void *context, size_t index, int worker) {
    const int window = 2 * MARGIN + 1;
    const Tracing *job = context;
    const Film *film = &job->render->film;
    Workspace *space = job->render->engine->workspaces[worker];
    uint32_t pixels[TILE_PIXELS];
    uint32_t count = film_tile_pixels(film, share_tile(job->share, index), pixels);
    bool is_bright[PROBE_SIDE][PROBE_SIDE];
    probe(job, space, pixels[0], is_bright);
    for (uint32_t i = 0; i < count && !job->render->is_cancelled; i++) {
        uint32_t x = pixels[i] & 0xffff, y = pixels[i] >> 16;
        int bright = 0;
        for (int near = 0; near < window * window; near++)
            bright += is_bright[y % TILE_SIDE + near / window][x % TILE_SIDE + near % window];
        if (bright > 0)
            job->glare[(size_t)y * (size_t)film->width + x] =
                measure(job, space, pixels[i], bright < window * window);
    }
}

Glare *glare_trace(Render *render, Share share) {
    const Film *film = &render->film;
    World lamps_alone = render->world;
    lamps_alone.settings.bounces = 0;
    lamps_alone.settings.shows_environment = false;
    Tracing job = {render, render->job, share,
                   calloc((size_t)film->width * (size_t)film->height, sizeof(Glare))};
    job.direct.world = &lamps_alone;
    if (!job.glare)
        report_set_no_memory(render->report);
    else if (passes_for_tiles(render, share, trace_glare, &job))
        return job.glare;
    free(job.glare);
    return NULL;
}
