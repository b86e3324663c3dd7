// Scenes and their objects.
#include <string.h>

#include "api/context.h"
#include "base/system.h"
#include "formats/formats.h"

ir_status ir_scene_create(ir_context *context, ir_scene **scene) {
    *scene = scene_create(context_begin(context));
    report_forget_warnings(&context->report);
    if (*scene) {
        (*scene)->owner = context;
        (*scene)->confinement = &context->confinement;
    }
    return context_status(context);
}

void ir_scene_destroy(ir_scene *scene) {
    scene_destroy(scene);
}

ir_status ir_scene_load(ir_scene *scene, const char *path) {
    ir_context *context = scene_begin(scene);
    double start = system_seconds();
    if (engine_start(&context->engine, scene->report))
        formats_load(scene, path, context->engine.pool);
    scene->load_seconds += system_seconds() - start;
    return context_status(context);
}

ir_status ir_scene_add(ir_scene *scene, const char *section, const char *type, const char *name,
                       ir_object **object) {
    ir_context *context = scene_begin(scene);
    int list = heading_find(section_headings, SECTION_COUNT, section);
    int slot = heading_find(slot_headings, SLOT_COUNT, section);
    *object = NULL;
    if (list >= 0 && name && scene_named(scene, (Section)list, name)) {
        report_set_error(scene->report, NOWHERE, "there is already a '%s' in %s", name, section);
    } else if (list >= 0) {
        *object = object_create(scene, section_headings[list].kind, type);
        scene_list(scene, (Section)list, *object, name);
    } else if (slot == SLOT_CAMERA || slot == SLOT_ENVIRONMENT) {
        *object = object_create(scene, slot_headings[slot].kind, type);
        scene->slots[slot] = *object ? *object : scene->slots[slot];
    } else {
        report_set_error(scene->report, NOWHERE,
                         "nothing can be added to '%s'; use objects, shapes, materials, textures, "
                         "lights, cameras, camera or environment",
                         section);
    }
    return context_status(context);
}

ir_status ir_scene_find(ir_scene *scene, const char *path, ir_object **object) {
    ir_context *context = scene_begin(scene);
    *object = scene_find(scene, path);
    return context_status(context);
}

ir_status ir_scene_find_all(ir_scene *scene, const char *path, ir_object **objects, size_t *count) {
    ir_context *context = scene_begin(scene);
    ObjectList found;
    size_t room = *count;
    *count = scene_find_all(scene, path, &found) ? found.count : 0;
    for (size_t i = 0; i < *count && i < room; i++)
        objects[i] = found.items[i];
    list_free(&found);
    return context_status(context);
}

const char *ir_scene_next_input(const ir_scene *scene, const char *previous) {
    return path_list_next(&scene->inputs, previous);
}

ir_status ir_scene_begin_change(ir_scene *scene) {
    ir_context *context = scene_begin(scene);
    undo_begin(scene);
    return context_status(context);
}

void ir_scene_end_change(ir_scene *scene, int keep) {
    if (scene->undo.depth > 0)
        undo_end(scene, keep);
}

ir_status ir_scene_set(ir_scene *scene, const char *path, const char *value) {
    ir_context *context = scene_begin(scene);
    formats_set(scene, path, value);
    return context_status(context);
}

ir_status ir_set_number(ir_object *object, const char *name, double value) {
    return ir_set_numbers(object, name, &value, 1);
}

ir_status ir_set_numbers(ir_object *object, const char *name, const double *values, size_t count) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    object_set_numbers(object, name, values, count);
    return context_status(context);
}

ir_status ir_set_string(ir_object *object, const char *name, const char *value) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    object_set_text(object, name, value ? value : "");
    return context_status(context);
}

ir_status ir_set_object(ir_object *object, const char *name, ir_object *value) {
    return ir_set_objects(object, name, &value, 1);
}

ir_status ir_set_objects(ir_object *object, const char *name, ir_object *const *values,
                         size_t count) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    object_set_objects(object, name, values, count);
    return context_status(context);
}

ir_status ir_set_array(ir_object *object, const char *name, ir_format format, const void *data,
                       size_t count, size_t stride) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    object_replace_array(object, name, (Format)format, data, count, stride);
    return context_status(context);
}

ir_status ir_unset(ir_object *object, const char *name) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    object_unset(object, name);
    return context_status(context);
}

ir_status ir_get_numbers(ir_object *object, const char *name, double *values, size_t count) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    const Param *param = object_param(object, name);
    if (param && count > 0 && (size_t)param_number_count(param) == count &&
        object_word(object, name) < 0 && !object_link(object, name))
        object_numbers(object, name, values);
    else
        report_set_error(&context->report, NOWHERE, "'%s' does not hold %zu numbers", name, count);
    return context_status(context);
}

ir_status ir_get_string(ir_object *object, const char *name, const char **value) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    const Param *param = object_param(object, name);
    *value = param ? object_text(object, name) : NULL;
    if (param && !*value && object_word(object, name) == 0)
        *value = scene_text(object->scene, param->words, strcspn(param->words, "|"));
    if (!*value)
        report_set_error(&context->report, NOWHERE, "'%s' holds no text", name);
    return context_status(context);
}
