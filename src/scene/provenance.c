#include "scene/provenance.h"

#include "scene/scene.h"

_Static_assert(sizeof(size_t) == sizeof(Digest), "A Map's numbers hold digests.");

bool provenance_note_file(Scene *scene, const char *path, Digest contents) {
    MapValue *entry = map_insert(&scene->provenance.digests, path, strlen(path));
    if (entry)
        entry->number = contents;
    return entry || report_no_memory(scene->report);
}

bool provenance_note_named(Scene *scene, const char *path) {
    return map_insert(&scene->provenance.named, path, strlen(path)) ||
           report_no_memory(scene->report);
}

Digest provenance_of_file(const Scene *scene, const char *path) {
    const MapValue *entry = map_find(&scene->provenance.digests, path, strlen(path));
    return entry ? entry->number : 0;
}

static Digest digest_choice(const Scene *scene, const char *name) {
    const Object *import = scene->slots[SLOT_IMPORT];
    return object_origin(import, name) == ORIGIN_USER
               ? digest_text(digest_text(0, name), object_text(import, name))
               : 0;
}

void provenance_note_variant(Scene *scene) {
    Provenance *provenance = &scene->provenance;
    if (provenance->first_file)
        provenance->choices =
            digest_number(provenance->earlier_choices,
                          provenance->fixed_choices + digest_choice(scene, "variant"));
}

bool provenance_note_load(Scene *scene, const char *path) {
    Provenance *provenance = &scene->provenance;
    provenance->loaded = digest_number(provenance->loaded, provenance_of_file(scene, path));
    provenance->earlier_choices = provenance->choices;
    provenance->fixed_choices = digest_choice(scene, "animation") + digest_choice(scene, "scene");
    if (!provenance->first_file)
        provenance->first_file = scene_intern(scene, path, strlen(path));
    provenance_note_variant(scene);
    return provenance->first_file && provenance_note_named(scene, path);
}

bool provenance_note_removal(Scene *scene, int section, const Object *member) {
    Provenance *provenance = &scene->provenance;
    if (member->authorship == MADE_BY_USER || provenance->is_reading)
        return true;
    const ObjectList *members = &scene->sections[section];
    size_t position = 0;
    while (position < members->count && members->items[position] != member)
        position++;
    if (!undo_record(scene, provenance->removed))
        return false;
    // A position depends on what was taken out before.
    Digest heading = digest_text(0, section_headings[section].name);
    provenance->removed += member->name && scene_named(scene, section, member->name) == member
                               ? digest_text(heading, member->name)
                               : digest_number(heading + provenance->removed, position);
    return true;
}

bool provenance_note_unlinking(Scene *scene, const Object *object) {
    if (object->authorship == MADE_BY_USER || object->kind == KIND_SHAPE)
        return true;
    if (!undo_record(scene, scene->provenance.removed))
        return false;
    scene->provenance.removed += digest_text(object->kind, object->name ? object->name : "");
    return true;
}

void provenance_free(Provenance *provenance) {
    map_free(&provenance->digests);
    map_free(&provenance->named);
}
