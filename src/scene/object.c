#include "scene/object.h"

#include <stdio.h>
#include <string.h>

#include "base/spelling.h"
#include "image/color.h"
#include "scene/array.h"
#include "scene/scene.h"
#include "scene/shape_types.h"
#include "world/texture_types.h"

// HOLDS_NOTHING stands where the user unset a value.
typedef enum { HOLDS_NUMBERS, HOLDS_TEXT, HOLDS_OBJECTS, HOLDS_ARRAY, HOLDS_NOTHING } Holds;

// Only what was set is stored, so a million small objects stay small.
struct Value {
    Value *next;
    const Param *param;
    uint8_t holds;
    bool is_driven, is_users;
    uint32_t count;
    double data[]; // Or characters, pointers or an Array.
};

#define fail(object, ...) report_error((object)->scene->report, (object)->scene->at, __VA_ARGS__)

static const ObjectType *find_type(Scene *scene, Kind kind, const char *name) {
    const KindTable *table = kind_table(kind);
    for (size_t i = 0; i < table->type_count; i++)
        if (!name || strcmp(table->types[i].name, name) == 0)
            return &table->types[i];
    Spelling spelling = {name};
    for (size_t i = 0; i < table->type_count; i++)
        spelling_offer(&spelling, table->types[i].name);
    report_set_error(scene->report, scene->at, "there is no %s type '%s'; %s", table->name, name,
                     spelling_advice(&spelling));
    return NULL;
}

// Whether the change to the object that is being made is the user's, and not a reader's.
static bool note_change(const Object *object, bool is_link) {
    Provenance *provenance = &object->scene->provenance;
    bool fits_a_slot = object->kind == KIND_CAMERA || object->kind == KIND_ENVIRONMENT ||
                       object->kind == KIND_SETTINGS;
    provenance->has_edits |= !provenance->is_reading && (is_link || !fits_a_slot);
    return !provenance->is_reading;
}

static void count_change(const Object *object) {
    object->scene->revisions[object->kind] = ++object->scene->revision;
}

static bool take_type(Object *object, const ObjectType *type) {
    Scene *scene = object->scene;
    count_change(object);
    if (type == &shape_table.types[SHAPE_FILE] &&
        !(undo_record(scene, scene->file_shapes.count) && list_push(&scene->file_shapes, object)))
        return report_no_memory(scene->report);
    object->type = type;
    return true;
}

Object *object_create(Scene *scene, Kind kind, const char *type_name) {
    const ObjectType *type = find_type(scene, kind, type_name);
    Object *object = type ? scene_alloc(scene, 1, sizeof *object) : NULL;
    if (!object)
        return NULL;
    *object = (Object){.scene = scene, .kind = kind, .location = scene->at};
    object->authorship = note_change(object, false) ? MADE_BY_USER : MADE_BY_READER;
    return take_type(object, type) ? object : NULL;
}

int object_type_number(const Object *object) {
    return (int)(object->type - kind_table(object->kind)->types);
}

bool object_set_type(Object *object, const char *type_name) {
    const ObjectType *type = object ? find_type(object->scene, object->kind, type_name) : NULL;
    if (!type || !undo_record(object->scene, *object))
        return false;
    for (Value *value = object->values; value; value = value->next)
        if (!undo_record(object->scene, *value))
            return false;
    if (!take_type(object, type))
        return false;
    if (note_change(object, false) && object->authorship == MADE_BY_READER)
        object->authorship = RETYPED_BY_USER;
    for (Value **link = &object->values; *link;) {
        const Param *old = (*link)->param, *kept = type_find_param(type, old->name);
        if (kept && kept->type == old->type && kept->kind == old->kind &&
            kept->words == old->words && kept->low <= old->low && kept->high >= old->high) {
            (*link)->param = kept;
            link = &(*link)->next;
        } else {
            *link = (*link)->next;
        }
    }
    return true;
}

const Param *object_param(const Object *object, const char *name) {
    if (!object)
        return NULL;
    const Param *param = type_find_param(object->type, name);
    if (param)
        return param;
    Spelling spelling = {name};
    for (size_t i = 0; (param = type_param(object->type, i)); i++)
        spelling_offer(&spelling, param->name);
    if (object->kind != KIND_SETTINGS)
        spelling_offer(&spelling, "type");
    report_set_error(object->scene->report, object->scene->at, "%s has no parameter '%s'; %s",
                     object->type->name, name, spelling_advice(&spelling));
    return NULL;
}

// Setting.

static bool refuse(const Object *object, const Param *param) {
    char wanted[256];
    param_describe(param, wanted, sizeof wanted);
    return fail(object, "'%s' must be %s", param->name, wanted);
}

static bool forget(Object *object, const Param *param) {
    Value **link = &object->values;
    while (*link && (*link)->param != param)
        link = &(*link)->next;
    if (!undo_record(object->scene, *object) || !undo_record(object->scene, *link))
        return false;
    // A file is read again after a change, but not for being moved, painted over, posed or given
    // another variant.
    if (param->type != PARAM_TRANSFORM && strcmp(param->name, "material") != 0 &&
        strcmp(param->name, "time") != 0 && strcmp(param->name, "variant") != 0)
        object->contents = NULL;
    if (*link)
        *link = (*link)->next;
    return true;
}

static bool store(Object *object, const Param *param, Holds holds, const void *data, size_t count,
                  size_t item_size) {
    if (count > INT32_MAX)
        return fail(object, "'%s' is too long", param->name);
    // Numbers take their old place, so that a camera can move for ever without using memory up.
    Value *value = holds == HOLDS_NUMBERS ? object->values : NULL;
    while (value && !(value->param == param && value->holds == holds && value->count == count))
        value = value->next;
    size_t size = sizeof *value + count * item_size;
    bool is_users = note_change(object, holds == HOLDS_OBJECTS);
    if (is_users && param->type == PARAM_PATH && !provenance_note_named(object->scene, data))
        return false;
    if (!value || memcmp(value->data, data, count * item_size) != 0)
        count_change(object);
    if (value && !undo_record_bytes(object->scene, value, size))
        return false;
    if (!value)
        value = scene_alloc(object->scene, 1, size);
    if (!value || !forget(object, param))
        return false;
    *value = (Value){object->values, param, (uint8_t)holds, .is_users = is_users,
                     .count = (uint32_t)count};
    if (count > 0)
        memcpy(value->data, data, count * item_size);
    object->values = value;
    return true;
}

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
    return fits ? store(object, param, HOLDS_NUMBERS, values, count, sizeof *values)
                : refuse(object, param);
}

bool object_drive(Object *object, const char *name, const double *values, size_t count) {
    if (!object_set_numbers(object, name, values, count))
        return false;
    object->values->is_driven = true; // The newest comes first.
    return true;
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

bool object_set_text(Object *object, const char *name, const char *text) {
    const Param *param = object_param(object, name);
    if (!param || !text)
        return false;
    bool is_text = param->type == PARAM_TEXT && (!param->words || is_list_of_words(param, text));
    if (param->type == PARAM_PATH && !scene_note_input(object->scene, text))
        return false;
    if (is_text || param->type == PARAM_PATH || param_find_word(param, text) >= 0)
        return store(object, param, HOLDS_TEXT, text, strlen(text) + 1, 1);
    Vec3 color;
    if (param->type == PARAM_COLOR && parse_hex_color(text, &color))
        return object_set_vec3(object, name, color);
    char wanted[256];
    param_describe(param, wanted, sizeof wanted);
    return fail(object, "'%s' must be %s, not '%.100s'", name, wanted, text);
}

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
    }
    return store(object, param, HOLDS_OBJECTS, values, count, sizeof(Object *));
}

bool object_set_object(Object *object, const char *name, Object *value) {
    return object_set_objects(object, name, &value, 1);
}

static const Param *array_param(const Object *object, const char *name) {
    const Param *param = object_param(object, name);
    return !param || param->type >= PARAM_POINTS || refuse(object, param) ? param : NULL;
}

bool object_share_array(Object *object, const char *name, Array array) {
    const Param *param = array_param(object, name);
    if (!param)
        return false;
    array.revision = ++object->scene->revision;
    return store(object, param, HOLDS_ARRAY, &array, 1, sizeof array);
}

static bool fill_array(Object *object, const Param *param, Source source, void *copy) {
    Array array;
    return array_convert(object->scene, param, source, copy, &array) &&
           object_share_array(object, param->name, array);
}

bool object_set_array(Object *object, const char *name, Format format, const void *data,
                      size_t count, size_t stride) {
    const Param *param = array_param(object, name);
    void *copy = param ? scene_alloc(object->scene, count, array_element_bytes(param)) : NULL;
    return copy && fill_array(object, param, (Source){format, data, count, stride}, copy);
}

// Where among its own arrays, from 1, the scene keeps this parameter's. 0 when memory is out.
static size_t own_array_place(const Object *object, const Param *param) {
    Scene *scene = object->scene;
    const void *const key[] = {object, param};
    MapValue *place = map_insert(&scene->own_array_places, key, sizeof key);
    if (place && place->number == 0 && list_push(&scene->own_arrays, NULL))
        place->number = scene->own_arrays.count;
    return place ? place->number : 0;
}

bool object_replace_array(Object *object, const char *name, Format format, const void *data,
                          size_t count, size_t stride) {
    const Param *param = array_param(object, name);
    if (!param || !undo_begin(object->scene))
        return false;
    Scene *scene = object->scene;
    size_t place = own_array_place(object, param);
    void *copy = place > 0 ? calloc(count > 0 ? count : 1, array_element_bytes(param)) : NULL;
    bool ok = (copy || report_no_memory(scene->report)) &&
              fill_array(object, param, (Source){format, data, count, stride}, copy) &&
              undo_replace_array(scene, place - 1, copy);
    if (!ok)
        free(copy);
    return undo_end(scene, ok);
}

bool object_unset(Object *object, const char *name) {
    const Param *param = object_param(object, name);
    if (!param)
        return false;
    Value *value = object->values;
    while (value && value->param != param)
        value = value->next;
    if ((value && !undo_record(object->scene, *value)) || !forget(object, param))
        return false;
    if (value && value->holds != HOLDS_NOTHING)
        count_change(object);
    if (value && note_change(object, false) && object->authorship < REPLACED_BY_USER) {
        *value = (Value){object->values, param, HOLDS_NOTHING};
        object->values = value;
    }
    return true;
}

// Getting.

static const Value *find_entry(const Object *object, const char *name) {
    const Value *value = object->values;
    while (value && strcmp(value->param->name, name) != 0)
        value = value->next;
    return value;
}

static const Value *find_value(const Object *object, const char *name) {
    const Value *value = find_entry(object, name);
    return value && value->holds != HOLDS_NOTHING ? value : NULL;
}

Origin object_origin(const Object *object, const char *name) {
    const Value *value = find_entry(object, name);
    return !value                          ? ORIGIN_DEFAULT
           : value->holds == HOLDS_NOTHING ? ORIGIN_UNSET
           : value->is_users               ? ORIGIN_USER
                                           : ORIGIN_FILE;
}

size_t object_params(const Object *object, const Param *params[MOST_PARAMS]) {
    size_t count = 0;
    for (const Value *value = object->values; value && count < MOST_PARAMS; value = value->next)
        params[count++] = value->param;
    return count;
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
    for (int i = 0; i < param_number_count(param); i++) {
        if (value)
            values[i] = value->data[value->count == 1 ? 0 : i];
        else
            values[i] = param->type == PARAM_TRANSFORM ? i % 5 == 0 : param->initial[i];
    }
    return value ? (int)value->count : 0;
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
    *count = value ? value->count : 0;
    return value ? (Object *const *)value->data : NULL;
}

Object *object_link(const Object *object, const char *name) {
    size_t count;
    Object *const *links = object_links(object, name, &count);
    return count > 0 ? links[0] : NULL;
}

Array object_array(const Object *object, const char *name) {
    const Value *value = find_holding(object, name, HOLDS_ARRAY);
    Array array = {0};
    if (value)
        memcpy(&array, value->data, sizeof array);
    return array;
}
