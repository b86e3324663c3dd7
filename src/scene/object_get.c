// Reads an object's parameters.
#include <string.h>

#include "scene/value.h"

// NULL where the parameter is at its default.
static const Value *find_value(const Object *object, const char *name) {
    const Value *value = value_find(object, name);
    return value && value->holds != HOLDS_NOTHING ? value : NULL;
}

Origin object_origin(const Object *object, const char *name) {
    const Value *value = value_find(object, name);
    return !value                          ? ORIGIN_DEFAULT
           : value->holds == HOLDS_NOTHING ? ORIGIN_UNSET
           : value->is_set_by_user         ? ORIGIN_USER
                                           : ORIGIN_FILE;
}

static const Value *find_holding(const Object *object, const char *name, Holds holds) {
    const Value *value = find_value(object, name);
    return value && value->holds == holds ? value : NULL;
}

bool object_has(const Object *object, const char *name) {
    return find_value(object, name);
}

bool object_is_driven(const Object *object, const char *name) {
    const Value *value = find_value(object, name);
    return value && value->is_driven;
}

int object_numbers(const Object *object, const char *name, double *values) {
    const Value *value = find_holding(object, name, HOLDS_NUMBERS);
    const Param *param = value ? value->param : type_find_param(object->type, name);
    int given = value ? (int)(value->size / sizeof(double)) : 0;
    for (int i = 0; i < param_number_count(param); i++) {
        if (value)
            values[i] = value->data[given == 1 ? 0 : i];
        else
            values[i] = param->type == PARAM_TRANSFORM ? i % 5 == 0 : param->initial[i];
    }
    return given;
}

double object_number(const Object *object, const char *name) {
    return object_vec3(object, name).x;
}

bool object_flag(const Object *object, const char *name) {
    return object_number(object, name) != 0;
}

Vec3 object_vec3(const Object *object, const char *name) {
    Vec3 value = {0};
    object_numbers(object, name, value.axis);
    return value;
}

Transform object_transform(const Object *object, const char *name) {
    const Value *value = find_value(object, name);
    Transform transform = transform_identity();
    if (value)
        memcpy(transform.m, value->data, sizeof transform.m);
    return transform;
}

int object_word(const Object *object, const char *name) {
    const Value *value = find_value(object, name);
    if (value)
        return value->holds == HOLDS_TEXT ? param_find_word(value->param, (const char *)value->data)
                                          : -1;
    const Param *param = type_find_param(object->type, name);
    return param->type == PARAM_WORD || param->word_by_default ? 0 : -1;
}

const char *object_text(const Object *object, const char *name) {
    const Value *value = find_holding(object, name, HOLDS_TEXT);
    return value ? (const char *)value->data : NULL;
}

Object *const *object_links(const Object *object, const char *name, size_t *count) {
    const Value *value = find_holding(object, name, HOLDS_OBJECTS);
    Object *const *links = NULL;
    *count = value ? value_links(value, &links) : 0;
    return links;
}

Object *object_link(const Object *object, const char *name) {
    size_t count;
    Object *const *links = object_links(object, name, &count);
    return count > 0 ? links[0] : NULL;
}

Array object_array(const Object *object, const char *name) {
    const Value *value = find_holding(object, name, HOLDS_ARRAY);
    if (!value)
        return (Array){0};
    StoredArray stored = {0};
    memcpy(&stored, value->data, value->size);
    const ArrayData *block = value_array_data(value);
    return (Array){block->data, block->count, stored.offset, block->revision};
}

// A sum, since the values are in the order in which they were set.
Digest object_digest_own(const Object *object) {
    Params own = object->type->own;
    Digest sum = digest_text(0, object->type->name);
    for (const Value *value = object->values; value; value = value->next) {
        size_t position = ((uintptr_t)value->param - (uintptr_t)own.items) / sizeof(Param);
        if (position < own.count && value->holds == HOLDS_NUMBERS)
            sum += digest_bytes(position, value->data, value->size);
        else if (position < own.count && value->param->type == PARAM_WORD)
            sum += digest_number(position, (uint64_t)object_word(object, value->param->name));
        else if (position < own.count && value->holds == HOLDS_ARRAY)
            sum += digest_number(position, value_array_data(value)->revision);
    }
    return sum;
}
