// Reads any part of a scene back, in the form that ir_scene_set takes.
#include <string.h>

#include "api/metadata.h"
#include "api/scene.h"

static json_t *describe_numbers(const double *numbers, int count, bool are_whole) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        list = json_with_item(list, are_whole ? json_integer((json_int_t)numbers[i])
                                              : json_real(numbers[i]));
    return list;
}

static json_t *describe_numeric(const Object *object, const Param *param) {
    double numbers[12];
    int given = object_numbers(object, param->name, numbers), count = param_number_count(param);
    bool are_whole = param->type == PARAM_INTEGER || param->type == PARAM_SIZE;
    if (param->type == PARAM_FLAG)
        return json_boolean(numbers[0] != 0);
    if (param->type == PARAM_TRANSFORM)
        return json_pack("{s[ooo[ffff]]}", "matrix", describe_numbers(numbers, 4, false),
                         describe_numbers(numbers + 4, 4, false),
                         describe_numbers(numbers + 8, 4, false), 0.0, 0.0, 0.0, 1.0);
    // One number need not mean the same as two that are equal, as with a camera's fov.
    if (count == 1 || given == 1 ||
        (given == 0 && param->type == PARAM_PAIR && numbers[0] == numbers[1]))
        return are_whole ? json_integer((json_int_t)numbers[0]) : json_real(numbers[0]);
    return describe_numbers(numbers, count, are_whole);
}

// A link is not followed, since links may form loops. What stands for a nameless one, or for an
// array, is text that ir_scene_set refuses.
static json_t *describe_link(const Object *link) {
    return link->name ? json_text(link->name)
                      : json_sprintf("<%s %s>", link->type->name, kind_table(link->kind)->name);
}

static json_t *describe_parameter(const Object *object, const Param *param) {
    const char *name = param->name;
    size_t count;
    Object *const *links = object_links(object, name, &count);
    if (!object_has(object, name) && param->is_optional)
        return json_null();
    if (param->type == PARAM_OBJECTS) {
        json_t *list = json_array();
        for (size_t i = 0; i < count; i++)
            list = json_with_item(list, describe_link(links[i]));
        return list;
    }
    if (count > 0)
        return describe_link(links[0]);
    if (object_array(object, name).data)
        return json_sprintf("<array of %zu>", object_array(object, name).count);
    if (object_text(object, name))
        return json_text(object_text(object, name));
    if (object_word(object, name) == 0)
        return json_stringn(param->words, strcspn(param->words, "|"));
    return param_number_count(param) > 0 ? describe_numeric(object, param) : json_null();
}

static json_t *describe_object(const Object *object) {
    json_t *json = object->kind == KIND_SETTINGS ? json_object()
                                                 : json_pack("{ss}", "type", object->type->name);
    const Param *param;
    for (size_t i = 0; (param = type_param(object->type, i)); i++)
        if (object_has(object, param->name))
            json = json_with_member(json, param->name, describe_parameter(object, param));
    return json;
}

// NULL after a report, or when memory is out.
static json_t *describe_path(Scene *scene, char *path) {
    int section = heading_find(section_headings, SECTION_COUNT, path);
    int slot = heading_find(slot_headings, SLOT_COUNT, path);
    if (section >= 0)
        return describe_names(&scene->sections[section], 0);
    if (slot >= 0 && !scene->slots[slot])
        return json_null();
    const Object *object = scene_find(scene, path);
    char *name = strrchr(path, '.');
    if (object || !name || scene->report->failure == FAILURE_MEMORY)
        return object ? describe_object(object) : NULL;
    *name++ = '\0';
    if (heading_find(section_headings, SECTION_COUNT, path) >= 0)
        return NULL;
    report_clear(scene->report);
    object = scene_find(scene, path);
    if (object && object->kind != KIND_SETTINGS && strcmp(name, "type") == 0)
        return json_string(object->type->name);
    const Param *param = object_param(object, name);
    return param ? describe_parameter(object, param) : NULL;
}

ir_status ir_scene_get(ir_scene *scene, const char *path, const char **json) {
    ir_context *context = scene_begin(scene);
    char *steps = strdup(path);
    json_t *value = steps ? describe_path(scene, steps) : NULL;
    free(steps);
    // With every digit, so that setting a value again changes nothing.
    free(context->json);
    *json = context->json = json_printed(value, JSON_ENCODE_ANY);
    if (!*json)
        report_set_no_memory(scene->report); // Unless there is an error already.
    return context_status(context);
}
