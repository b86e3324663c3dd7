#include "render/render.h"

#include "base/system.h"
#include "render/prepare/blank.h"
#include "render/sweep.h"

bool render_create(Render *render, const World *world, Engine *engine, Report *report) {
    *render = (Render){.engine = engine, .report = report, .share = ALL_TILES};
    if (!film_create(&render->film, world->settings.width, world->settings.height))
        return report_no_memory(report);
    render->world = *world;
    world_hold(world);
    render->kernel =
        world->settings.integrator == INTEGRATOR_REFERENCE ? &kernel_scalar : engine_kernel(engine);
    render->job = (Job){.world = &render->world, .clamp = INFINITY};
    return true;
}

bool render_create_for_merge(Render *render, const Scene *scene, Engine *engine) {
    *render = (Render){engine, scene->report, .kernel = engine_kernel(engine), .share = ALL_TILES,
                       .is_metered = true};
    Settings *settings = &render->world.settings;
    return settings_compile(scene, settings) &&
           (((render->merged = calloc(1, sizeof *render->merged)) &&
             film_create(&render->film, settings->width, settings->height)) ||
            report_no_memory(scene->report));
}

void traced_free(Traced *traced) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        image_free(&traced->passes[pass]);
    free(traced->guides);
    free(traced->glare);
}

static void forget_pilot_samples(Render *render) {
    free(render->pilot_samples);
    render->pilot_samples = NULL;
}

static void free_neighbor(World *world) {
    if (world)
        world_release(world);
    free(world);
}

static bool copy_neighbor(const World *world, World **copy) {
    if (world && (*copy = malloc(sizeof *world))) {
        **copy = *world;
        world_hold(world);
    }
    return !world || *copy;
}

bool render_set_neighbors(Render *render, const World *previous, const World *next) {
    free_neighbor(render->previous);
    free_neighbor(render->next);
    render->previous = render->next = NULL;
    return (copy_neighbor(previous, &render->previous) && copy_neighbor(next, &render->next)) ||
           report_no_memory(render->report);
}

void render_free(Render *render) {
    free_neighbor(render->previous);
    free_neighbor(render->next);
    caustics_free(&render->caustics);
    training_free(&render->training);
    forget_pilot_samples(render);
    if (render->merged)
        traced_free(render->merged);
    free(render->merged);
    free(render->packed.data);
    image_free(&render->denoised);
    identity_free(&render->identity);
    film_free(&render->film);
    world_release(&render->world);
}

bool render_wants_device(const Render *render) {
    DeviceKind kind = render->engine->device.kind;
    return kind != DEVICE_CPU && !render->merged &&
           render->world.settings.integrator != INTEGRATOR_REFERENCE && !render->has_left_device &&
           (kind != DEVICE_AUTO || render->repays_gpu);
}

const Device *render_device(const Render *render) {
    return render_wants_device(render) ? render->engine->device.open : NULL;
}

bool render_has_scene(const Render *render) {
    return !render->merged ||
           report_error(render->report, NOWHERE,
                        "a merged render has no scene; it can only be read and saved");
}

void render_restart(Render *render) {
    film_clear(&render->film);
    render->was_interrupted = false;
    render->samples = 0;
    render->samples_taken = render->samples_loaded = 0;
    render->earlier_defaults = (StoppingRules){0};
    render->render_seconds = render->denoise_seconds = 0;
    image_free(&render->denoised);
    render->job.clamp = INFINITY;
    render->is_metered = false;
    caustics_free(&render->caustics);
    training_free(&render->training);
    forget_pilot_samples(render);
    render->has_other_maker = render->is_weighed = false;
}

static bool choose_denoising(Render *render) {
    DenoiseChoice choice = render->world.settings.denoise;
    render->denoises = choice != DENOISE_NEVER && engine_has_denoiser(render->engine);
    return render->denoises || choice != DENOISE_ALWAYS ||
           report_error(render->report, NOWHERE, "%s", render->engine->denoiser_problem);
}

// Nothing is wrong with the picture, so this is no warning that `strict` would make an error.
static void offer_denoiser(Engine *engine, const Report *report) {
    char message[sizeof engine->denoiser_problem + 64];
    snprintf(message, sizeof message, "this picture takes longer, as %s", engine->denoiser_problem);
    if (!engine->has_offered_denoiser && report->on_warning)
        report->on_warning(report->user, message);
    engine->has_offered_denoiser = true;
}

// The caps end pixels that fireflies would keep going.
static void choose_stopping_rules(Render *render) {
    const StoppingRules before_denoising = {128, 0.03f}, without_denoising = {512, 0.015f};
    const uint32_t cap_for_a_given_target = 4096;
    const Settings *settings = &render->world.settings;
    StoppingRules *stop = &render->stop;
    *stop = settings->stop;
    render->stops_by_default = stop->samples == 0 && stop->seconds == 0 && stop->noise == 0;
    if (stop->samples > 0)
        return;
    if (stop->seconds > 0 || stop->noise > 0) {
        stop->samples = stop->seconds > 0 ? MOST_SAMPLES : cap_for_a_given_target;
        return;
    }
    if (render->earlier_defaults.samples > 0) {
        *stop = render->earlier_defaults;
        return;
    }
    *stop = render->denoises ? before_denoising : without_denoising;
    if (!render->denoises && settings->denoise == DENOISE_IF_INSTALLED)
        offer_denoiser(render->engine, render->report);
}

static void warn_if_dark(const World *world, Report *report) {
    const Settings *settings = &world->settings;
    if (world->lights.is_empty && world->lights.distant_count == 0 &&
        !(world->materials.all_flags & EMITS) && !has_glowing_media(world) &&
        settings->integrator != INTEGRATOR_SIMPLE && settings->passes == 1u << PASS_COLOR)
        report_warning(report, NOWHERE,
                       "nothing gives light, so the scene is black; add a light or an environment, "
                       "such as sky");
}

bool render_prepare(Render *render) {
    double start = system_seconds();
    const World *world = &render->world;
    if (!engine_start(render->engine, render->report) || !choose_denoising(render))
        return false;
    choose_stopping_rules(render);
    if (render->stop.noise > 0 && !film_add_estimates(&render->film))
        return report_no_memory(render->report);
    if ((world->materials.all_flags & NEEDS_ALBEDO) &&
        world->settings.integrator != INTEGRATOR_SIMPLE &&
        !(render->job.albedo = engine_albedo(render->engine, render->kernel,
                                             world->materials.all_flags, render->report)))
        return false;
    if ((world->settings.clamp > 0 && !render->merged && !film_add_excess(&render->film)) ||
        (may_transmit_backdrop(world, render->caustics.has_photons) &&
         !film_add_transmitted(&render->film)))
        return report_no_memory(render->report);
    render->prepare_seconds += system_seconds() - start;
    return report_ok(render->report);
}

static bool report_outcome(Report *report, WorkOutcome outcome) {
    if (outcome == WORK_CANCELLED)
        report_set_cancelled(report);
    else if (outcome == WORK_OUT_OF_MEMORY)
        report_set_no_memory(report);
    return outcome == WORK_DONE;
}

bool render_shoot_photons(Render *render, PhotonRound round, Job *job) {
    Job for_the_picture = {&render->world, job->albedo, INFINITY};
    Caustics *caustics = &render->caustics;
    if (!caustics_plan(render->engine, render->kernel, &for_the_picture, caustics))
        return report_no_memory(render->report);
    return report_outcome(render->report, caustics_shoot(render->engine, render->kernel, round,
                                                         &render->is_cancelled, caustics, job));
}

// For paths that are not the picture's, with photons of their own.
static bool make_job_apart(Render *render, Job *job) {
    const uint32_t photon_count = 1 << 15;
    *job = (Job){&render->world, render->job.albedo, INFINITY};
    return render_shoot_photons(render, caustics_round_apart(photon_count), job);
}

bool render_train(Render *render) {
    Job job;
    return make_job_apart(render, &job) &&
           report_outcome(render->report,
                          training_advance(render->engine, render->kernel, &job,
                                           &render->is_cancelled, &render->training));
}

static bool run_pilot(Render *render) {
    while (training_is_due(&render->training, 0))
        if (!render_train(render))
            return false;
    Job job;
    if (!make_job_apart(render, &job))
        return false;
    job.learned = training_result(&render->training, 0);
    if (pilot_run(render->engine, render->kernel, &job, render->stop.noise > 0,
                  &render->is_cancelled, render->pilot_samples, &render->pilot))
        return true;
    report_set_cancelled(render->report);
    return false;
}

// It goes by the settings alone, and not by a clock, so the same command takes the same device.
// A part goes by the whole picture, since a process may be given many.
static void weigh_for_gpu(Render *render) {
    const double samples_in_a_second = 0x1p25; // Of a server's cores, roughly.
    double samples = (double)render->film.width * render->film.height * render->stop.samples;
    if (render->stop.seconds > 0)
        samples = fmin(samples, render->stop.seconds * samples_in_a_second);
    render->repays_gpu = choice_weigh(&render->engine->device, samples);
    render->is_weighed = true;
}

bool render_meter(Render *render) {
    if (!render_prepare(render))
        return false;
    if (!render->is_weighed)
        weigh_for_gpu(render);
    if (render->is_metered)
        return true;
    if (!render->pilot_samples) {
        warn_if_dark(&render->world, render->report);
        if (!report_ok(render->report) || !warn_if_blank(render))
            return false;
        if (!(render->pilot_samples = pilot_samples_create()))
            return report_no_memory(render->report);
    }
    double start = system_seconds();
    render->is_metered = run_pilot(render);
    render->prepare_seconds += system_seconds() - start;
    if (!render->is_metered)
        return false;
    forget_pilot_samples(render);
    float clamp = render->world.settings.clamp * render->pilot.brightness;
    render->job.clamp = clamp > 0 ? clamp : INFINITY;
    render->job.white = render->pilot.white;
    render_find_level(render);
    return render_prepare(render); // Photons may need another layer of the film.
}
