#include "subject.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "series/rig.h"

// Editors may write in place, or rename a new file over the old one.
static json_t *state_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return json_null();
    return json_pack("[IIII]", (json_int_t)status.st_ino, (json_int_t)status.st_size,
                     (json_int_t)status.st_mtim.tv_sec, (json_int_t)status.st_mtim.tv_nsec);
}

static void watch(Subject *subject, const char *path) {
    if (!json_object_get(subject->files, path))
        json_object_set_new_nocheck(subject->files, path, state_of(path));
}

Outcome subject_load(Subject *subject, const Subject *old, const Arguments *arguments,
                     const Series *series, const SceneVariant *variant, ir_context *context) {
    Rig rig = {arguments,           series,  context,
               arguments->files[0], variant, old ? old->scene : NULL,
               .keeps_scene = true};
    *subject = (Subject){.files = required(json_object())};
    watch(subject, rig.path);
    Outcome outcome = rig_aim(&rig, series_shot(series, 0));
    subject->scene = rig.scene;
    subject->render = rig.render;
    free(rig.passes);
    json_t *facts = outcome == DONE ? description_of(rig.render) : NULL;
    if (!facts) {
        subject_free(subject);
        return outcome != DONE ? outcome : stop(FAILED, "%s", ir_error(context));
    }
    const json_t *camera = json_object_get(facts, "camera"),
                 *files = json_object_get(facts, "files");
    subject->size[0] = json_number_value(json_object_get(camera, "w"));
    subject->size[1] = json_number_value(json_object_get(camera, "h"));
    subject->home = orbit_of(camera, stage_up(rig.scene));
    for (size_t i = 0; i < json_array_size(files); i++)
        watch(subject, json_string_value(json_array_get(files, i)));
    json_decref(facts);
    return DONE;
}

void subject_free(Subject *subject) {
    ir_render_destroy(subject->render);
    ir_scene_destroy(subject->scene);
    json_decref(subject->files);
    *subject = (Subject){0};
}

Outcome subject_show_variant(Subject *subject, const SceneVariant *variant, ir_context *context) {
    ir_render *render;
    if (!variant_apply(variant, subject->scene) ||
        ir_render_create(subject->scene, &render) != IR_OK)
        return stop(FAILED, "%s", ir_error(context));
    ir_render_destroy(subject->render);
    subject->render = render;
    return DONE;
}

bool subject_has_changed(Subject *subject) {
    json_t *files = subject->files;
    bool has_changed = false;
    for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item)) {
        json_t *state = state_of(json_object_iter_key(item));
        has_changed |= !json_equal(state, json_object_iter_value(item));
        json_object_iter_set_new(files, item, state);
    }
    return has_changed;
}

void subject_take_over_watch(Subject *subject, const Subject *old) {
    json_object_update_existing(subject->files, old->files);
}
