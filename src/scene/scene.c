#include "scene/scene.h"

#include <errno.h>
#include <string.h>

#include "base/number.h"
#include "base/spelling.h"

const Heading section_headings[SECTION_COUNT] = {
    {"objects", KIND_SHAPE},    {"shapes", KIND_SHAPE}, {"materials", KIND_MATERIAL},
    {"textures", KIND_TEXTURE}, {"lights", KIND_LIGHT}, {"cameras", KIND_CAMERA},
    {"media", KIND_MEDIUM},
};

const Heading slot_headings[SLOT_COUNT] = {
    {"camera", KIND_CAMERA},   {"environment", KIND_ENVIRONMENT}, {"image", KIND_SETTINGS},
    {"render", KIND_SETTINGS}, {"stage", KIND_SETTINGS},          {"import", KIND_SETTINGS},
};

Scene *scene_create(Report *report) {
    Scene *scene = calloc(1, sizeof *scene);
    if (!scene) {
        report_set_no_memory(report);
        return NULL;
    }
    scene->report = report;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        Heading heading = slot_headings[slot];
        if (slot == SLOT_ENVIRONMENT)
            continue;
        scene->slots[slot] =
            object_create(scene, heading.kind, heading.kind == KIND_SETTINGS ? heading.name : NULL);
        if (!scene->slots[slot]) {
            scene_destroy(scene);
            return NULL;
        }
        scene->slots[slot]->authorship = MADE_BY_READER; // A file may fill it in.
    }
    return scene;
}

void scene_destroy(Scene *scene) {
    if (!scene)
        return;
    for (int section = 0; section < SECTION_COUNT; section++) {
        list_free(&scene->sections[section]);
        map_free(&scene->names[section]);
    }
    if (scene->free_readings)
        scene->free_readings(scene);
    undo_free(scene);
    image_cache_free(&scene->image_cache);
    provenance_free(&scene->provenance);
    for (size_t i = 0; i < scene->own_arrays.count; i++)
        free(scene->own_arrays.items[i]);
    list_free(&scene->own_arrays);
    map_free(&scene->own_array_places);
    map_free(&scene->known_files);
    map_free(&scene->known_inputs);
    list_free(&scene->inputs);
    map_free(&scene->spellings);
    list_free(&scene->file_shapes);
    list_free(&scene->files);
    list_free(&scene->animations);
    list_free(&scene->variants);
    arena_free(&scene->arena);
    free(scene);
}

void *scene_alloc(Scene *scene, size_t count, size_t item_size) {
    void *memory = arena_alloc(&scene->arena, count, item_size);
    if (!memory)
        report_set_no_memory(scene->report);
    return memory;
}

char *scene_text(Scene *scene, const char *text, size_t length) {
    char *copy = arena_text(&scene->arena, text, length);
    if (!copy)
        report_set_no_memory(scene->report);
    return copy;
}

bool scene_list(Scene *scene, Section section, Object *object, const char *name) {
    if (!object)
        return false;
    if (name) {
        object->name = scene_text(scene, name, strlen(name));
        MapValue *named = map_insert(&scene->names[section], name, strlen(name));
        if (!object->name || !named)
            return report_no_memory(scene->report);
        Object *first = named->pointer;
        if (first)
            first->may_share_name = object->may_share_name = true;
        else if (undo_record(scene, *named))
            named->pointer = object;
        else
            return false;
    }
    ObjectList *members = &scene->sections[section];
    return (undo_record(scene, members->count) && list_push(members, object)) ||
           report_no_memory(scene->report);
}

static Object *find_by_name(Object *const *objects, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (objects[i]->name && strcmp(objects[i]->name, name) == 0)
            return objects[i];
    return NULL;
}

Object *objects_at(Object *const *objects, size_t count, const char *text) {
    int64_t position;
    const char *end = parse_integer(text, &position);
    if (!end || *end || position < -(int64_t)count || position >= (int64_t)count)
        return NULL;
    return objects[position < 0 ? position + (int64_t)count : position];
}

static bool take_out(Scene *scene, ObjectList *objects, const Object *object) {
    for (size_t i = objects->count; i-- > 0;)
        if (objects->items[i] == object && !undo_remove(scene, objects, i))
            return false;
    return true;
}

bool scene_unlist(Scene *scene, Section section, const Object *object) {
    ObjectList *members = &scene->sections[section];
    if (!provenance_note_removal(scene, section, object))
        return false;
    MapValue *named =
        object->name ? map_find(&scene->names[section], object->name, strlen(object->name)) : NULL;
    // A file that cannot be read must not be tried again.
    if (!take_out(scene, members, object) ||
        (!object->contents && !take_out(scene, &scene->file_shapes, object)) ||
        (named && !undo_record(scene, *named)))
        return false;
    if (named)
        named->pointer = find_by_name(members->items, members->count, object->name);
    return true;
}

Object *scene_named(const Scene *scene, Section section, const char *name) {
    const MapValue *named = map_find(&scene->names[section], name, strlen(name));
    return named ? named->pointer : NULL;
}

Object *scene_member(Scene *scene, Section section, const char *name) {
    Object *named = scene_named(scene, section, name);
    if (named)
        return named;
    const ObjectList *members = &scene->sections[section];
    Object *member = objects_at(members->items, members->count, name);
    if (member)
        return member;

    Spelling spelling = {name};
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i]->name)
            spelling_offer(&spelling, members->items[i]->name);
    const char *heading = section_headings[section].name;
    if (spelling.nearest && name[strspn(name, "-0123456789")])
        report_set_error(scene->report, scene->at, "there is no '%s' in %s; %s", name, heading,
                         spelling_advice(&spelling));
    else if (members->count == 0)
        report_set_error(scene->report, scene->at, "there is no '%s' in %s; the scene has none",
                         name, heading);
    else
        report_set_error(scene->report, scene->at, "there is no '%s' in %s, which has %zu", name,
                         heading, members->count);
    return NULL;
}

int heading_find(const Heading *headings, int count, const char *name) {
    while (--count >= 0 && strcmp(headings[count].name, name) != 0)
        continue;
    return count;
}

bool scene_note_input(Scene *scene, const char *path) {
    // Or else a refusal to write there would tell of a file outside the confinement.
    if (confinement_is_set(scene->confinement) &&
        confined_stat(scene->confinement, path, &(struct stat){0}) != 0 && errno == EXDEV)
        return true;
    char absolute[PATH_MAX];
    path = path_make_absolute(path, absolute) ? absolute : path;
    MapValue *is_known = map_insert(&scene->known_inputs, path, strlen(path));
    if (is_known && is_known->number)
        return true;
    if (!is_known || !undo_record(scene, *is_known) || !undo_record(scene, scene->inputs.count) ||
        !path_list_add(&scene->inputs, path))
        return report_no_memory(scene->report);
    is_known->number = true;
    return true;
}

bool scene_read_file(Scene *scene, const char *path, Bytes *bytes) {
    MapValue *known = map_insert(&scene->known_files, path, strlen(path));
    if (known && !known->pointer && list_reserve(&scene->files, 1) &&
        (known->pointer = scene_text(scene, path, strlen(path))))
        scene->files.items[scene->files.count++] = known->pointer;
    if (!known || !known->pointer)
        return report_no_memory(scene->report);
    if (!scene_note_input(scene, path) ||
        !file_read_confined(scene->confinement, path, scene->at, bytes, scene->report))
        return false;
    if (provenance_note_file(scene, path, digest_bytes(0, bytes->data, bytes->size)))
        return true;
    free(bytes->data);
    *bytes = (Bytes){0};
    return false;
}
