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
    undo_free(scene);
    heap_free(scene);
    image_cache_free(&scene->image_cache);
    provenance_free(&scene->provenance);
    list_free(&scene->file_shapes);
    list_free(&scene->files);
    map_free(&scene->known_files);
    list_free(&scene->inputs);
    map_free(&scene->known_inputs);
    map_free(&scene->interned);
    arena_free(&scene->arena);
    free(scene);
}

const char *scene_intern(Scene *scene, const char *text, size_t length) {
    MapValue *copy = map_insert(&scene->interned, text, length);
    if (copy && (copy->pointer || (copy->pointer = arena_text(&scene->arena, text, length))))
        return copy->pointer;
    report_set_no_memory(scene->report);
    return NULL;
}

void scene_set_slot(Scene *scene, Slot slot, Object *object) {
    heap_note_dropped(scene->slots[slot]);
    scene->slots[slot] = object;
}

// Sections.

bool scene_list(Scene *scene, Section section, Object *object, const char *name) {
    if (!object)
        return false;
    if (name) {
        MapValue *named = map_insert(&scene->names[section], name, strlen(name));
        if (!named || !object_set_name(object, name))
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
    if (!undo_record(scene, members->count) || !undo_record(scene, object->section) ||
        !list_push(members, object))
        return report_no_memory(scene->report);
    object->section = (uint8_t)section;
    return true;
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

bool scene_take_out(Scene *scene, ObjectList *objects, const Object *object) {
    for (size_t i = objects->count; i-- > 0;)
        if (objects->items[i] == object && !undo_remove(scene, objects, i))
            return false;
    return true;
}

bool scene_unlist(Scene *scene, Object *object) {
    if (object->section == NO_SECTION)
        return true;
    Section section = object->section;
    ObjectList *members = &scene->sections[section];
    const char *name = object->name;
    MapValue *named = name ? map_find(&scene->names[section], name, strlen(name)) : NULL;
    if (!provenance_note_removal(scene, section, object) ||
        !scene_take_out(scene, members, object) || !undo_record(scene, object->section) ||
        (named && !undo_record(scene, *named)))
        return false;
    if (named)
        named->pointer =
            object->may_share_name ? find_by_name(members->items, members->count, name) : NULL;
    object->section = NO_SECTION;
    heap_note_dropped(object);
    return true;
}

// Passes over members whose `section` has been cleared.
static bool index_names(Scene *scene, Section section) {
    const ObjectList *members = &scene->sections[section];
    Map names = {0};
    for (size_t i = members->count; i-- > 0;) { // Of two with one name, the first keeps it.
        const char *name = members->items[i]->name;
        if (!name || members->items[i]->section != section)
            continue;
        MapValue *named = map_insert(&names, name, strlen(name));
        if (!named) {
            map_free(&names);
            return false;
        }
        named->pointer = members->items[i];
    }
    map_free(&scene->names[section]);
    scene->names[section] = names;
    return true;
}

bool scene_unlist_all(Scene *scene, Section section, const ObjectList *objects) {
    if (objects->count == 0)
        return true;
    for (size_t i = 0; i < objects->count; i++)
        objects->items[i]->section = NO_SECTION;
    ObjectList *members = &scene->sections[section];
    bool ok = index_names(scene, section);
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        Object *member = members->items[i];
        if (!ok) // Then they all stay.
            member->section = (uint8_t)section;
        if (member->section == section)
            members->items[kept++] = member;
    }
    members->count = kept;
    heap_note_large_drop(scene);
    return ok;
}

void scene_forget_old_names(Scene *scene) {
    enum { FEW_NAMES = 64 };
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (scene->names[section].count > 2 * scene->sections[section].count + FEW_NAMES)
            index_names(scene, section);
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

// Files.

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
    MapValue *is_known = map_insert(&scene->known_files, path, strlen(path));
    if (!is_known)
        return report_no_memory(scene->report);
    if (!is_known->number) {
        const char *copy = scene_intern(scene, path, strlen(path));
        if (!copy || !list_push(&scene->files, copy))
            return report_no_memory(scene->report);
        is_known->number = true;
    }
    if (!scene_note_input(scene, path) ||
        !file_read_confined(scene->confinement, path, scene->at, bytes, scene->report))
        return false;
    if (provenance_note_file(scene, path, digest_bytes(0, bytes->data, bytes->size)))
        return true;
    free(bytes->data);
    *bytes = (Bytes){0};
    return false;
}
