// Making and running renders.
#include "api/render.h"

#include "api/describe_render.h"
#include "api/metadata.h"
#include "api/scene.h"
#include "base/system.h"
#include "render/sweep.h"

ir_render *new_render(ir_context *context) {
    ir_render *render = calloc(1, sizeof *render);
    if (render && (render->files = json_array())) {
        render->context = context;
        return render;
    }
    free(render);
    report_set_no_memory(&context->report);
    return NULL;
}

static bool remember_read(ir_render *render, const char *path) {
    return json_array_append_new(render->files, json_text(path)) == 0;
}

bool remember_input(ir_render *render, const char *path) {
    return (remember_read(render, path) && path_list_add(&render->inputs, path)) ||
           report_no_memory(&render->context->report);
}

static bool remember_inputs(ir_render *render, const Scene *scene) {
    bool ok = true;
    for (size_t i = 0; ok && i < scene->files.count; i++)
        ok = remember_read(render, scene->files.items[i]);
    for (const char *path = NULL; ok && (path = path_list_next(&scene->inputs, path));)
        ok = path_list_add(&render->inputs, path);
    return ok || report_no_memory(scene->report);
}

ir_status ir_render_create(ir_scene *scene, ir_render **render) {
    ir_context *context = scene_begin(scene);
    double start = system_seconds();
    *render = NULL;
    if (!engine_start(&context->engine, scene->report) || !scene_update_files(scene))
        return context_status(context);
    ir_render *made = new_render(context);
    if (!made)
        return context_status(context);
    made->load_seconds = owner_of(scene)->load_seconds + (system_seconds() - start);
    start = system_seconds();
    const World *world = scene_world(scene, true);
    made->build_seconds = system_seconds() - start;
    made->dicing_view = owner_of(scene)->compiler.geometry.dicing.view;
    if (world && render_create(&made->render, world, &context->engine, scene->report) &&
        remember_inputs(made, scene) && identity_take(scene, &made->render.identity) &&
        metadata_remember(made, scene))
        *render = made;
    else
        ir_render_destroy(made);
    return context_status(context);
}

void ir_render_destroy(ir_render *render) {
    if (!render)
        return;
    render_free(&render->render);
    list_free(&render->inputs);
    json_decref(render->files);
    json_decref(render->settings);
    json_decref(render->object_names);
    json_decref(render->material_names);
    json_decref(render->record);
    free(render);
}

static bool check_neighbor(const ir_render *render, const ir_render *other) {
    if (other && other->context != render->context)
        return report_error(render->render.report, NOWHERE,
                            "the renders are of different contexts");
    return !other || render_has_scene(&other->render);
}

ir_status ir_render_set_neighbors(ir_render *render, const ir_render *previous,
                                  const ir_render *next) {
    context_begin(render->context);
    if (render_has_scene(&render->render) && check_neighbor(render, previous) &&
        check_neighbor(render, next))
        render_set_neighbors(&render->render, previous ? &previous->render.world : NULL,
                             next ? &next->render.world : NULL);
    return context_status(render->context);
}

void ir_render_on_progress(ir_render *render, ir_progress_function *function, void *user) {
    render->render.on_progress = function;
    render->render.user = user;
}

static ir_status status_of(const ir_render *render, RunOutcome outcome) {
    if (outcome == RUN_CANCELLED)
        report_set_cancelled(&render->context->report);
    return context_status(render->context);
}

ir_status ir_render_run(ir_render *render) {
    context_begin(render->context);
    return status_of(render, render_run(&render->render));
}

ir_status ir_render_advance(ir_render *render, uint32_t samples) {
    context_begin(render->context);
    return status_of(render, render_advance(&render->render, samples));
}

void ir_render_cancel(ir_render *render) {
    render->render.is_cancelled = true;
}

void ir_render_size(const ir_render *render, int *width, int *height) {
    *width = render->render.film.width;
    *height = render->render.film.height;
}

ir_status ir_render_stats(ir_render *render, const char **json) {
    context_begin(render->context);
    const Render *r = &render->render;
    Effort effort = film_effort(&r->film, r->share);
    Tally tally = effort.tally;
    const Device *device = render_device(r);
    json_t *stats = json_pack(
        "{sf sf sf sf sf sI sI sf sI sI ss ss si sb s{si sf sf} so}", "load_seconds",
        render->load_seconds, "build_seconds", render->build_seconds, "prepare_seconds",
        r->prepare_seconds, "render_seconds", r->render_seconds, "denoise_seconds",
        r->denoise_seconds, "samples", (json_int_t)r->samples_taken, "rays", (json_int_t)tally.rays,
        "lane_use", tally.shading_lanes ? (double)tally.shaded / (double)tally.shading_lanes : 1.0,
        "bad_samples", (json_int_t)effort.bad_samples, "peak_bytes",
        (json_int_t)system_peak_bytes(), "isa", isa_of(render), "device",
        device ? device_name(device) : "cpu", "threads", pool_threads(r->engine->pool), "denoised",
        r->denoises && !r->denoising_error[0], "stop", "spp", (int)r->stop.samples, "noise",
        (double)r->stop.noise, "time", r->stop.seconds, "camera", camera_of(render));
    return context_give_json(render->context, stats, json);
}
