// Sets and reads the parameters of an object.
#include <string.h>

#include "api/scene.h"
#include "scene/array.h"
#include "scene/shape_types.h"

ir_status ir_set_number(ir_object *object, const char *name, double value) {
    return ir_set_numbers(object, name, &value, 1);
}

ir_status ir_set_numbers(ir_object *object, const char *name, const double *values, size_t count) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    object_set_numbers(object, name, values, count);
    return scene_end(scene);
}

ir_status ir_set_string(ir_object *object, const char *name, const char *value) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    object_set_text(object, name, value ? value : "");
    return scene_end(scene);
}

ir_status ir_set_object(ir_object *object, const char *name, ir_object *value) {
    return ir_set_objects(object, name, &value, 1);
}

ir_status ir_set_objects(ir_object *object, const char *name, ir_object *const *values,
                         size_t count) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    object_set_objects(object, name, values, count);
    return scene_end(scene);
}

ir_status ir_set_array(ir_object *object, const char *name, ir_format format, const void *data,
                       size_t count, size_t stride) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    object_set_array(object, name, (Format)format, data, count, stride);
    return scene_end(scene);
}

ir_status ir_unset(ir_object *object, const char *name) {
    if (!object)
        return IR_ERROR;
    Scene *scene = object->scene;
    scene_begin(scene);
    object_unset(object, name);
    return scene_end(scene);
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
    const char *text = param ? object_text(object, name) : NULL;
    // The text must outlast the parameter's next change, and the object.
    *value = text ? scene_intern(object->scene, text, strlen(text)) : NULL;
    if (param && !text && object_word(object, name) == 0)
        *value = scene_intern(object->scene, param->words, strcspn(param->words, "|"));
    if (!*value)
        report_set_error(&context->report, NOWHERE, "'%s' holds no text", name);
    return context_status(context);
}

// NULL after a report.
static const Param *find_array(const Object *object, const char *name) {
    Report *report = object->scene->report;
    ShapeType type =
        object->kind == KIND_SHAPE ? (ShapeType)object_type_number(object) : SHAPE_MESH;
    if (type != SHAPE_MESH && type != SHAPE_SPHERES && type != SHAPE_CURVES &&
        type != SHAPE_SPLATS) {
        const char *advice = type == SHAPE_INSTANCE ? "those of its 'of', or "
                             : type == SHAPE_GROUP  ? "those of its 'objects', or "
                                                    : "";
        report_set_error(report, NOWHERE, "the %s has no arrays of its own; read %sits triangles",
                         object->type->name, advice);
        return NULL;
    }
    const Param *param = object_param(object, name);
    if (object->kind == KIND_ENVIRONMENT && object != object->scene->slots[SLOT_ENVIRONMENT])
        report_set_error(report, NOWHERE, "an environment loses its arrays when it is replaced");
    else if (param && param->type < PARAM_POINTS)
        report_set_error(report, NOWHERE, "'%s' is not an array", name);
    else if (param && !object_has(object, name))
        report_set_error(report, NOWHERE, "the %s's '%s' is not set", object->type->name, name);
    return report_ok(report) ? param : NULL;
}

ir_status ir_get_array(ir_object *object, const char *name, ir_format format, void *data,
                       size_t *count) {
    if (!object)
        return IR_ERROR;
    ir_context *context = scene_begin(object->scene);
    size_t room = data ? *count : 0;
    *count = 0;
    const Param *param = find_array(object, name);
    // Only an animation changes arrays, and only those that it gave.
    if (!param || (object_origin(object, name) == ORIGIN_FILE &&
                   !scene_update_files_if_closed(object->scene)))
        return context_status(context);
    Array array = object_array(object, name);
    if (array_export(object->scene, param, array, (Format)format, data,
                     room < array.count ? room : array.count))
        *count = array.count;
    return context_status(context);
}
