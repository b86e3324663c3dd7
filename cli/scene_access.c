#include "scene_access.h"

json_t *description_of(ir_render *render) {
    const char *json;
    return ir_render_describe(render, &json) == IR_OK ? required(json_loads(json, 0, NULL)) : NULL;
}

bool set_numbers(ir_scene *scene, const char *object, const char *name, const double *values,
                 size_t count) {
    ir_object *found;
    return ir_scene_find(scene, object, &found) == IR_OK &&
           ir_set_numbers(found, name, values, count) == IR_OK;
}
