// Checks values against an object's table, and sets them.
#include <stdio.h>
#include <string.h>

#include "image/color.h"
#include "scene/array.h"
#include "scene/scene.h"
#include "scene/value.h"
#include "world/texture_types.h"

#define fail(object, ...) report_error((object)->scene->report, (object)->scene->at, __VA_ARGS__)

static bool refuse(const Object *object, const Param *param) {
    char wanted[256];
    param_describe(param, wanted, sizeof wanted);
    return fail(object, "'%s' must be %s", param->name, wanted);
}

// Numbers.

static bool number_fits(const Param *param, double x) {
    if (param->type == PARAM_FLAG)
        return x == 0 || x == 1;
    if ((param->type == PARAM_INTEGER || param->type == PARAM_SIZE) && x != floor(x))
        return false;
    return param->low == param->high ? fabs(x) <= FLT_MAX : x >= param->low && x <= param->high;
}

bool object_set_numbers(Object *object, const char *name, const double *values, size_t count) {
    const Param *param = object_param(object, name);
    if (!param)
        return false;
    if (param->type == PARAM_TRANSFORM && count == 16) {
        if (values[12] != 0 || values[13] != 0 || values[14] != 0 || values[15] != 1)
            return fail(object, "the last row of '%s' must be 0, 0, 0, 1; is it transposed?", name);
        count = 12;
    }
    size_t wanted = (size_t)param_number_count(param);
    bool one_will_do = param->type != PARAM_VECTOR && param->type != PARAM_TRANSFORM;
    bool fits = wanted > 0 && (count == wanted || (count == 1 && one_will_do));
    for (size_t i = 0; fits && i < count; i++)
        fits = number_fits(param, values[i]);
    if (!fits)
        return refuse(object, param);
    return value_store(object, param, HOLDS_NUMBERS, values, count * sizeof *values);
}

bool object_set_number(Object *object, const char *name, double value) {
    return object_set_numbers(object, name, &value, 1);
}

bool object_set_vec3(Object *object, const char *name, Vec3 value) {
    return object_set_numbers(object, name, value.axis, 3);
}

bool object_set_transform(Object *object, const char *name, Transform value) {
    double numbers[12];
    memcpy(numbers, value.m, sizeof numbers);
    return object_set_numbers(object, name, numbers, 12);
}

// Text.

static bool parse_hex_color(const char *text, Vec3 *color) {
    if (text[0] != '#' || strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return false;
    unsigned long bits = strtoul(text + 1, NULL, 16);
    for (int i = 0; i < 3; i++)
        color->axis[i] = srgb_to_linear((double)(bits >> (16 - 8 * i) & 255) / 255);
    return true;
}

// Whether the text is any number of the parameter's words, with commas or spaces between them.
static bool is_list_of_words(const Param *param, const char *text) {
    char word[32];
    for (int length; sscanf(text += strspn(text, ", "), "%31[^, ]%n", word, &length) == 1;
         text += length)
        if (param_find_word(param, word) < 0)
            return false;
    return true;
}

static bool note_path(Scene *scene, const char *path) {
    return scene_note_input(scene, path) &&
           (scene->provenance.is_reading || provenance_note_named(scene, path));
}

bool object_set_text(Object *object, const char *name, const char *text) {
    const Param *param = object_param(object, name);
    if (!param || !text)
        return false;
    bool is_text = param->type == PARAM_TEXT && (!param->words || is_list_of_words(param, text));
    if (param->type == PARAM_PATH && !note_path(object->scene, text))
        return false;
    if (is_text || param->type == PARAM_PATH || param_find_word(param, text) >= 0)
        return value_store(object, param, HOLDS_TEXT, text, strlen(text) + 1);
    Vec3 color;
    if (param->type == PARAM_COLOR && parse_hex_color(text, &color))
        return object_set_vec3(object, name, color);
    char wanted[256];
    param_describe(param, wanted, sizeof wanted);
    return fail(object, "'%s' must be %s, not '%.100s'", name, wanted, text);
}

// Links.

bool object_set_objects(Object *object, const char *name, Object *const *values, size_t count) {
    const Param *param = object_param(object, name);
    if (!param)
        return false;
    if (!param->kind || (count != 1 && param->type != PARAM_OBJECTS))
        return refuse(object, param);
    for (size_t i = 0; i < count; i++) {
        if (!values[i] || values[i]->kind != param->kind ||
            (param->only_spectrum && object_type_number(values[i]) != TEXTURE_SPECTRUM))
            return refuse(object, param);
        if (values[i]->scene != object->scene)
            return fail(object, "'%s' is given an object of another scene", name);
        values[i]->was_linked = true;
    }
    return value_store(object, param, HOLDS_OBJECTS, values, count * sizeof(Object *));
}

bool object_set_object(Object *object, const char *name, Object *value) {
    return object_set_objects(object, name, &value, 1);
}

// Arrays.

static const Param *array_param(const Object *object, const char *name) {
    const Param *param = object_param(object, name);
    return !param || param->type >= PARAM_POINTS || refuse(object, param) ? param : NULL;
}

// The block is freed if it cannot be stored, unless it is shared.
static bool store_array(Object *object, const Param *param, ArrayData *block, Array array) {
    Scene *scene = object->scene;
    block->count = array.count;
    block->revision = ++scene->revision;
    block->digest = 0;
    StoredArray stored = {block, array.offset};
    bool has_offset = array.offset.x != 0 || array.offset.y != 0 || array.offset.z != 0;
    if (value_store(object, param, HOLDS_ARRAY, &stored,
                    has_offset ? sizeof stored : offsetof(StoredArray, offset)))
        return true;
    if (!block->is_shared)
        array_data_free(scene, block);
    return false;
}

bool object_set_array(Object *object, const char *name, Format format, const void *data,
                      size_t count, size_t stride) {
    const Param *param = array_param(object, name);
    ArrayData *block =
        param ? array_data_create(object->scene, count, array_element_bytes(param)) : NULL;
    if (!block)
        return false;
    Array array;
    if (array_convert(object->scene, param, (Source){format, data, count, stride}, block->data,
                      &array))
        return store_array(object, param, block, array);
    array_data_free(object->scene, block);
    return false;
}

bool object_adopt_array(Object *object, const char *name, Array array) {
    const Param *param = array_param(object, name);
    if (!param) {
        free((void *)array.data);
        return false;
    }
    ArrayData *block = array_data_adopt(object->scene, (void *)array.data);
    return block && store_array(object, param, block, array);
}

bool object_share_array(Object *object, const char *name, Array array) {
    const Param *param = array_param(object, name);
    return param && array.data &&
           store_array(object, param, array_data_of_shared(array.data), array);
}

// Unsetting.

bool object_unset(Object *object, const char *name) {
    const Param *param = object_param(object, name);
    if (!param)
        return false;
    Value **link = &object->values;
    while (*link && (*link)->param != param)
        link = &(*link)->next;
    if (!*link)
        return true;
    bool may_undo_a_file =
        !object->scene->provenance.is_reading && object->authorship < REPLACED_BY_USER;
    if (!may_undo_a_file)
        return value_remove(object, link);
    return (*link)->holds == HOLDS_NOTHING || value_store(object, param, HOLDS_NOTHING, NULL, 0);
}
