// Takes an object out of everything in its scene that has it.
#include "scene/scene.h"
#include "scene/value.h"

typedef struct {
    Scene *scene;
    ObjectList objects; // The object, and then the instances that go with it.
    Map is_removed;     // The same, as a set.
    bool has_cut_links;
} Removal;

static bool is_removed(const Removal *removal, const Object *object) {
    return map_find(&removal->is_removed, &object, sizeof(Object *));
}

static bool add(Removal *removal, Object *object) {
    return (map_insert(&removal->is_removed, &object, sizeof(Object *)) &&
            list_push(&removal->objects, object)) ||
           report_no_memory(removal->scene->report);
}

// An instance may be of another instance, so this goes on until a pass finds no more.
static bool add_instances(Removal *removal) {
    const ObjectList *all = &removal->scene->heap.objects;
    for (size_t before = 0; before < removal->objects.count;) {
        before = removal->objects.count;
        for (size_t i = 0; i < all->count; i++) {
            const Object *target = object_link(all->items[i], "of");
            if (target && is_removed(removal, target) && !is_removed(removal, all->items[i]) &&
                !add(removal, all->items[i]))
                return false;
        }
    }
    return true;
}

// A list keeps its other members, and a single link returns to its default.
static bool cut_links(Removal *removal, Object *owner, const Value *value) {
    Object *const *links;
    size_t count = value_links(value, &links), first = 0;
    while (first < count && !is_removed(removal, links[first]))
        first++;
    if (first == count)
        return true;
    removal->has_cut_links = true;
    if (value->param->type != PARAM_OBJECTS)
        return object_unset(owner, value->param->name);
    ObjectList kept = {0};
    if (!list_reserve(&kept, count))
        return report_no_memory(owner->scene->report);
    for (size_t i = 0; i < count; i++)
        if (!is_removed(removal, links[i]))
            kept.items[kept.count++] = links[i];
    bool ok = object_set_objects(owner, value->param->name, kept.items, kept.count);
    list_free(&kept);
    return ok;
}

static bool cut_all_links(Removal *removal) {
    const ObjectList *all = &removal->scene->heap.objects;
    for (size_t i = 0; i < all->count; i++) {
        Object *owner = all->items[i];
        if (is_removed(removal, owner))
            continue;
        for (const Value *value = owner->values, *next; value; value = next) {
            next = value->next;
            if (!cut_links(removal, owner, value))
                return false;
        }
    }
    return true;
}

static bool leave_slots(Scene *scene, const Object *object) {
    if (scene->slots[SLOT_ENVIRONMENT] == object)
        scene_set_slot(scene, SLOT_ENVIRONMENT, NULL);
    if (scene->slots[SLOT_CAMERA] != object)
        return true;
    Object *framing = object_create(scene, KIND_CAMERA, NULL);
    if (framing)
        scene_set_slot(scene, SLOT_CAMERA, framing);
    return framing;
}

static bool remove_all(Removal *removal, Object *object) {
    Scene *scene = removal->scene;
    if (!add(removal, object) || !leave_slots(scene, object))
        return false;
    if (object->was_linked && !(add_instances(removal) && cut_all_links(removal)))
        return false;
    for (size_t i = 0; i < removal->objects.count; i++)
        if (!scene_unlist(scene, removal->objects.items[i]))
            return false;
    return !removal->has_cut_links || provenance_note_unlinking(scene, object);
}

bool scene_remove(Scene *scene, Object *object) {
    if (object->kind == KIND_SETTINGS)
        return report_error(scene->report, scene->at,
                            "the '%s' settings cannot be removed; unset their parameters",
                            object->type->name);
    Removal removal = {scene};
    bool ok = undo_begin(scene) && undo_end(scene, remove_all(&removal, object));
    list_free(&removal.objects);
    map_free(&removal.is_removed);
    return ok;
}
