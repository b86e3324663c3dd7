#include "scene/value.h"

#include <string.h>

#include "scene/scene.h"
#include "scene/shape_types.h"

Value *value_find(const Object *object, const char *name) {
    Value *value = object->values;
    while (value && (value->param->name[0] != name[0] || strcmp(value->param->name, name) != 0))
        value = value->next;
    return value;
}

size_t value_links(const Value *value, Object *const **links) {
    *links = (Object *const *)value->data;
    return value->holds == HOLDS_OBJECTS ? value->size / sizeof(Object *) : 0;
}

ArrayData *value_array_data(const Value *value) {
    ArrayData *block = NULL;
    if (value->holds == HOLDS_ARRAY)
        memcpy(&block, value->data, sizeof(ArrayData *));
    return block;
}

void value_free(Scene *scene, Value *value) {
    ArrayData *block = value_array_data(value);
    if (block && !block->is_shared)
        array_data_free(scene, block);
    heap_release(scene, value, sizeof *value + value->size);
}

// Whether the change that is being made is the user's.
static bool note_author(const Object *object, bool is_link) {
    Provenance *provenance = &object->scene->provenance;
    bool fits_a_slot = object->kind == KIND_CAMERA || object->kind == KIND_ENVIRONMENT ||
                       object->kind == KIND_SETTINGS;
    provenance->has_edits |= !provenance->is_reading && (is_link || !fits_a_slot);
    return !provenance->is_reading;
}

// Settings choose poses and variants, and a link may bring a `file` shape back into the scene.
static bool concerns_files(const Object *object, const Param *param) {
    if (object->kind == KIND_SETTINGS || (param && param->kind == KIND_SHAPE))
        return true;
    return object->type == &shape_table.types[SHAPE_FILE] &&
           !(param && param->type == PARAM_TRANSFORM);
}

bool value_note_change(const Object *object, const Param *param) {
    Scene *scene = object->scene;
    scene->revisions[object->kind] = ++scene->revision;
    if (concerns_files(object, param))
        scene->file_revision = scene->revision;
    return note_author(object, false);
}

// A `file` shape is read again after a change, but not for being moved, painted over, posed or
// given another variant.
static bool forget_contents(Object *object, const Param *changed) {
    if (!object->contents || changed->type == PARAM_TRANSFORM ||
        strcmp(changed->name, "material") == 0 || strcmp(changed->name, "time") == 0 ||
        strcmp(changed->name, "variant") == 0)
        return true;
    if (!undo_record(object->scene, object->contents))
        return false;
    heap_note_dropped(object->contents);
    object->contents = NULL;
    return true;
}

// For a value that has just left its object's list.
static void retire(Scene *scene, Value *value) {
    Object *const *links;
    for (size_t i = value_links(value, &links); i-- > 0;)
        heap_note_dropped(links[i]);
    if (value_array_data(value) && value_array_data(value)->is_shared)
        heap_note_large_drop(scene);
    undo_free_if_kept(scene, value);
}

bool value_remove(Object *object, Value **link) {
    Scene *scene = object->scene;
    Value *value = *link;
    if (!undo_reserve(scene) || !forget_contents(object, value->param) ||
        !undo_record(scene, *link))
        return false;
    if (value->holds != HOLDS_NOTHING)
        value_note_change(object, value->param);
    *link = value->next;
    retire(scene, value);
    return true;
}

// An animation sets all its numbers for each frame, so only those that differ count as changes.
static Value *overwrite_numbers(Object *object, Value *value, const void *numbers) {
    if (!undo_record_bytes(object->scene, value, sizeof *value + value->size))
        return NULL;
    if (memcmp(value->data, numbers, value->size) != 0)
        value_note_change(object, value->param);
    memmove(value->data, numbers, value->size);
    value->is_driven = false;
    value->is_set_by_user = note_author(object, false);
    return value;
}

Value *value_store(Object *object, const Param *param, Holds holds, const void *data, size_t size) {
    Scene *scene = object->scene;
    if (size > UINT32_MAX) {
        report_set_error(scene->report, scene->at, "'%s' is too long", param->name);
        return NULL;
    }
    Value **link = &object->values;
    while (*link && (*link)->param != param)
        link = &(*link)->next;
    Value *old = *link;
    if (old && holds == HOLDS_NUMBERS && old->holds == holds && old->size == size)
        return overwrite_numbers(object, old, data);

    Value *value = undo_reserve(scene) ? heap_alloc(scene, sizeof *value + size) : NULL;
    if (!value)
        return NULL;
    *value = (Value){old ? old->next : NULL, param, (uint8_t)holds, .size = (uint32_t)size};
    if (size > 0)
        memcpy(value->data, data, size);
    if (!forget_contents(object, param) || !undo_record(scene, *link)) {
        heap_release(scene, value, sizeof *value + size);
        return NULL;
    }
    value_note_change(object, param);
    value->is_set_by_user = note_author(object, holds == HOLDS_OBJECTS);
    *link = value;
    undo_free_if_undone(scene, value);
    if (old)
        retire(scene, old);
    return value;
}
