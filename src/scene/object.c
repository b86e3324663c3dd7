// Makes objects, and gives them their types and names.
#include "scene/object.h"

#include <string.h>

#include "base/spelling.h"
#include "scene/scene.h"
#include "scene/shape_types.h"
#include "scene/value.h"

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

// Keeps the scene's list of `file` shapes up to date.
static bool take_type(Object *object, const ObjectType *type) {
    Scene *scene = object->scene;
    const ObjectType *file = &shape_table.types[SHAPE_FILE];
    ObjectList *files = &scene->file_shapes;
    if (type == file && object->type != file &&
        !(undo_record(scene, files->count) && list_push(files, object)))
        return report_no_memory(scene->report);
    if (type != file && object->type == file && !scene_take_out(scene, files, object))
        return false;
    object->type = type;
    object->serial = ++scene->revision;
    return true;
}

Object *object_create(Scene *scene, Kind kind, const char *type_name) {
    const ObjectType *type = find_type(scene, kind, type_name);
    ObjectList *all = &scene->heap.objects;
    if (!type || !(list_reserve(all, 1) || report_no_memory(scene->report)))
        return NULL;
    Object *object = heap_alloc(scene, sizeof *object);
    if (!object)
        return NULL;
    *object = (Object){.scene = scene, .kind = kind, .section = NO_SECTION, .location = scene->at};
    all->items[all->count++] = object;
    if (!take_type(object, type))
        return NULL;
    object->authorship = value_note_change(object, NULL) ? MADE_BY_USER : MADE_BY_READER;
    return object;
}

int object_type_number(const Object *object) {
    return (int)(object->type - kind_table(object->kind)->types);
}

bool object_set_name(Object *object, const char *name) {
    if (!object || name == object->name)
        return object;
    char *copy = name ? heap_alloc(object->scene, strlen(name) + 1) : NULL;
    if (name && !copy)
        return false;
    if (name)
        memcpy(copy, name, strlen(name) + 1);
    if (object->name)
        heap_release(object->scene, (char *)object->name, strlen(object->name) + 1);
    object->name = copy;
    return true;
}

// Whether every value that suits `old` also suits `param`.
static bool can_take_over(const Param *param, const Param *old) {
    return param && param->type == old->type && param->kind == old->kind &&
           param->words == old->words && param->low <= old->low && param->high >= old->high;
}

static bool change_type(Object *object, const ObjectType *type) {
    Scene *scene = object->scene;
    for (Value **link = &object->values, *value; (value = *link);) {
        const Param *param = type_find_param(type, value->param->name);
        if (!can_take_over(param, value->param)) {
            if (!value_remove(object, link))
                return false;
            continue;
        }
        if (!undo_record(scene, value->param))
            return false;
        value->param = param;
        link = &value->next;
    }
    if (!undo_record(scene, object->authorship) || !undo_record(scene, object->type) ||
        !take_type(object, type))
        return false;
    if (value_note_change(object, NULL) && object->authorship == MADE_BY_READER)
        object->authorship = RETYPED_BY_USER;
    return true;
}

bool object_set_type(Object *object, const char *type_name) {
    const ObjectType *type = object ? find_type(object->scene, object->kind, type_name) : NULL;
    return type && undo_begin(object->scene) && undo_end(object->scene, change_type(object, type));
}

bool object_replace(Object *object, const char *type_name) {
    while (object->values)
        if (!value_remove(object, &object->values))
            return false;
    if (!undo_record(object->scene, object->authorship))
        return false;
    if (object->authorship != MADE_BY_USER)
        object->authorship = REPLACED_BY_USER;
    return object_set_type(object, type_name);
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
