#include "viewed_scene.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "series/rig.h"

// Editors may write in place, or rename a new file over the old one.
static json_t *file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return json_null();
    return json_pack("[IIII]", (json_int_t)status.st_ino, (json_int_t)status.st_size,
                     (json_int_t)status.st_mtim.tv_sec, (json_int_t)status.st_mtim.tv_nsec);
}

static void watch(ViewedScene *viewed, const char *path) {
    if (!json_object_get(viewed->files, path))
        json_object_set_new_nocheck(viewed->files, path, file_stamp(path));
}

Outcome viewed_scene_load(ViewedScene *viewed, const ViewedScene *old, const Arguments *arguments,
                          const Series *series, const SceneVariant *variant, ir_context *context) {
    Rig rig = {arguments,           series,  context,
               arguments->files[0], variant, old ? old->scene : NULL,
               .keeps_scene = true};
    *viewed = (ViewedScene){.files = required(json_object())};
    watch(viewed, rig.path);
    Outcome outcome = rig_aim(&rig, series_shot(series, 0));
    viewed->scene = rig.scene;
    viewed->render = rig.render;
    free(rig.passes);
    // Dicing again for each move of the mouse would take too long.
    if (outcome == DONE)
        outcome = outcome_of(context, ir_scene_set(rig.scene, "render.redice", "false"));
    json_t *facts = outcome == DONE ? description_of(rig.render) : NULL;
    if (!facts) {
        viewed_scene_free(viewed);
        return outcome != DONE ? outcome : stop(FAILED, "%s", ir_error(context));
    }
    const json_t *camera = json_object_get(facts, "camera"),
                 *files = json_object_get(facts, "files");
    viewed->size[0] = json_number_value(json_object_get(camera, "w"));
    viewed->size[1] = json_number_value(json_object_get(camera, "h"));
    viewed->home = orbit_of(camera, stage_up(rig.scene));
    for (size_t i = 0; i < json_array_size(files); i++)
        watch(viewed, json_string_value(json_array_get(files, i)));
    json_decref(facts);
    return DONE;
}

void viewed_scene_free(ViewedScene *viewed) {
    ir_render_destroy(viewed->render);
    ir_scene_destroy(viewed->scene);
    json_decref(viewed->files);
    *viewed = (ViewedScene){0};
}

Outcome viewed_scene_show_variant(ViewedScene *viewed, const SceneVariant *variant,
                                  ir_context *context) {
    ir_render *render;
    if (!variant_apply(variant, viewed->scene) || ir_render_create(viewed->scene, &render) != IR_OK)
        return stop(FAILED, "%s", ir_error(context));
    ir_render_destroy(viewed->render);
    viewed->render = render;
    return DONE;
}

bool viewed_scene_has_changed(ViewedScene *viewed) {
    json_t *files = viewed->files;
    bool has_changed = false;
    for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item)) {
        json_t *state = file_stamp(json_object_iter_key(item));
        has_changed |= !json_equal(state, json_object_iter_value(item));
        json_object_iter_set_new(files, item, state);
    }
    return has_changed;
}

void viewed_scene_take_over_watch(ViewedScene *viewed, const ViewedScene *old) {
    json_object_update_existing(viewed->files, old->files);
}
