// Saving the finished parts of a render, and joining them.
#include <string.h>

#include "api/describe_render.h"
#include "api/destination.h"
#include "api/metadata.h"
#include "api/scene.h"
#include "render/develop/exposure.h"
#include "render/state/parts.h"

// What `incident` comes to, as stops or "auto", since a merge has no scene to meter.
static json_t *describe_incident(Render *render) {
    Exposure exposure = exposure_by_light(render);
    return exposure.is_automatic ? json_string("auto") : json_real(exposure.stops);
}

ir_status ir_render_save_part(ir_render *render, const char *path) {
    Report *report = context_begin(render->context);
    Render *r = &render->render;
    if (!render_has_scene(r) || !render_prepare(r))
        return context_status(render->context);
    json_t *json =
        json_pack("{ss so sb sO so sO* sO* so}", "isa", r->kernel->name, "identity",
                  describe_identity(render), "denoised", r->denoises, "settings", render->settings,
                  "camera", describe_camera(&r->world), "objects", render->object_names,
                  "materials", render->material_names, "incident", describe_incident(r));
    char *record = json_printed(json_incref(json), JSON_COMPACT);
    bool is_unbiased =
        json_is_true(json_object_get(json_object_get(render->settings, "render"), "unbiased"));
    if (!record) {
        report_set_no_memory(report);
    } else if (destination_check(render, path, checkpoint_size(r)) &&
               locks_take(&render->context->locks, path, report)) {
        part_save(r, record, &render->inputs, !is_unbiased, path);
        locks_give_back(&render->context->locks, path);
    }
    free(record);
    json_decref(json);
    return context_status(render->context);
}

// Settings, as describe_settings gives them.

static double number_of(const json_t *value) {
    return json_is_true(value) ? 1 : json_number_value(value);
}

static void apply_settings(Object *object, json_t *settings) {
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        double numbers[3] = {number_of(value)};
        size_t count = json_array_size(value) < 3 ? json_array_size(value) : 3;
        for (size_t i = 0; i < count; i++)
            numbers[i] = number_of(json_array_get(value, i));
        if (json_is_string(value))
            object_set_text(object, name, json_string_value(value));
        else
            object_set_numbers(object, name, numbers, count > 0 ? count : 1);
    }
}

static bool apply_changes(Scene *scene, const Scene *changes, Slot slot) {
    const char *object = changes->slots[slot]->type->name, *name;
    json_t *settings = describe_settings(changes->slots[slot]), *value;
    if (!settings)
        return report_no_memory(scene->report);
    json_object_foreach (settings, name, value) {
        if (!type_find_param(changes->slots[slot]->type, name)->merge_may_change)
            report_set_error(scene->report, NOWHERE,
                             "%s.%s cannot change in a merge; render the parts again", object,
                             name);
    }
    apply_settings(scene->slots[slot], settings);
    json_decref(settings);
    return report_ok(scene->report);
}

static bool shows_environment(const Scene *scene) {
    return object_word(scene->slots[SLOT_IMAGE], "background") == BACKGROUND_ENV;
}

// An empty scene gets the parts' settings, and then the caller's changes.
static bool restore_settings(Scene *scene, const json_t *settings, const Scene *changes) {
    apply_settings(scene->slots[SLOT_IMAGE], json_object_get(settings, "image"));
    apply_settings(scene->slots[SLOT_RENDER], json_object_get(settings, "render"));
    bool showed_environment = shows_environment(scene);
    if (!apply_changes(scene, changes, SLOT_IMAGE) || !apply_changes(scene, changes, SLOT_RENDER))
        return false;
    return shows_environment(scene) == showed_environment ||
           report_error(scene->report, NOWHERE,
                        "the background cannot change to or from env in a merge; render the parts "
                        "again");
}

// Merging.

static bool has_object(const json_t *json, const char *key) {
    return json_is_object(json_object_get(json, key));
}

static json_t *read_record(const Checkpoint *part, Report *report) {
    Span text = chunk_find(part->bytes, "record");
    json_t *record = json_parsed(text.data, text.size, 0, NULL, report);
    const json_t *settings = json_object_get(record, "settings");
    if (json_is_string(json_object_get(record, "isa")) && has_object(record, "camera") &&
        has_object(settings, "image") && has_object(settings, "render") &&
        has_object(settings, "stage"))
        return record;
    json_decref(record);
    chunks_report_damage(part->path, report);
    return NULL;
}

// The machine that merges is often not one of those that rendered.
static bool warn_of_no_denoiser(const ir_render *render) {
    const Render *r = &render->render;
    if (json_is_true(json_object_get(render->record, "denoised")) && !r->denoises &&
        r->world.settings.denoise != DENOISE_NEVER)
        report_warning(r->report, NOWHERE, "the picture keeps its noise, as %s",
                       r->engine->denoiser_problem);
    return report_ok(r->report);
}

static bool restore_incident(ir_render *render, const Checkpoint *part) {
    Settings *settings = &render->render.world.settings;
    const json_t *incident = json_object_get(render->record, "incident");
    if (settings->metering != METERING_INCIDENT)
        return true;
    settings->metering = json_is_string(incident) ? METERING_PICTURE : METERING_NONE;
    settings->display.exposure = (float)clamp(json_number_value(incident), -64, 64);
    return incident || report_error(render->render.report, (Location){part->path, 0},
                                    "this part has no reading of the incident light; give the "
                                    "exposure in stops, or as auto");
}

// The parts and their scene's files count as its inputs, so that no picture is saved over one.
static bool merge_parts(ir_render *render, const Parts *parts, Scene *scene, const Scene *changes) {
    if (!(render->record = read_record(&parts->items[0], scene->report)))
        return false;
    const json_t *settings = json_object_get(render->record, "settings");
    render->object_names = json_incref(json_object_get(render->record, "objects"));
    render->material_names = json_incref(json_object_get(render->record, "materials"));
    for (size_t i = 0; i < parts->count; i++)
        if (!remember_input(render, parts->items[i].path))
            return false;
    return parts_list_inputs(parts, &render->inputs, scene->report) &&
           restore_settings(scene, settings, changes) &&
           render_create_for_merge(&render->render, scene, &render->context->engine) &&
           restore_incident(render, parts->items) && parts_join(parts, &render->render) &&
           warn_of_no_denoiser(render) && metadata_remember(render, scene) &&
           (json_object_set(render->settings, "stage", json_object_get(settings, "stage")) == 0 ||
            report_no_memory(scene->report));
}

ir_status ir_render_merge(ir_scene *changes, const char *const *paths, size_t count,
                          ir_render **render) {
    ir_context *context = scene_begin(changes);
    Parts parts;
    Scene *scene = NULL;
    ir_render *made = NULL;
    bool ok = parts_read(paths, count, &parts, changes->report) &&
              (scene = scene_create(changes->report)) && (made = new_render(context)) &&
              merge_parts(made, &parts, scene, changes);
    if (!ok)
        ir_render_destroy(made);
    *render = ok ? made : NULL;
    scene_destroy(scene);
    parts_free(&parts);
    return context_status(context);
}
