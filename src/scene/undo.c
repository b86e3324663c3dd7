#include "scene/undo.h"

#include <string.h>

#include "scene/scene.h"
#include "scene/value.h"

typedef enum {
    UNDO_NOTHING,
    UNDO_BEGINNING,
    UNDO_BYTES,
    UNDO_REMOVAL,
    UNDO_NEW_VALUE,
    UNDO_OLD_VALUE
} UndoKind;

struct UndoRecord {
    UndoKind kind;
    void *place;     // The bytes' address, the list, or the value.
    size_t number;   // How many bytes, the position in the list, or how many objects there were.
    Object *removed; // From the list.
};

static bool push(Scene *scene, UndoRecord record) {
    return list_push(&scene->undo.records, record) || report_no_memory(scene->report);
}

bool undo_begin(Scene *scene) {
    if (!push(scene, (UndoRecord){UNDO_BEGINNING, .number = scene->heap.objects.count}))
        return false;
    scene->undo.depth++;
    return undo_record(scene, scene->slots) || undo_end(scene, false);
}

bool undo_check_closed(Scene *scene) {
    return scene->undo.depth == 0 ||
           report_error(scene->report, NOWHERE,
                        "the scene is being changed; call ir_scene_end_change first");
}

bool undo_record_bytes(Scene *scene, void *address, size_t size) {
    Undo *undo = &scene->undo;
    if (undo->depth == 0)
        return true;
    if (!list_reserve(&undo->bytes, size) || !push(scene, (UndoRecord){UNDO_BYTES, address, size}))
        return report_no_memory(scene->report);
    memcpy(undo->bytes.items + undo->bytes.count, address, size);
    undo->bytes.count += size;
    return true;
}

bool undo_remove(Scene *scene, ObjectList *list, size_t position) {
    Object **item = &list->items[position];
    if (scene->undo.depth > 0 && !push(scene, (UndoRecord){UNDO_REMOVAL, list, position, *item}))
        return false;
    memmove(item, item + 1, (--list->count - position) * sizeof(Object *));
    return true;
}

bool undo_reserve(Scene *scene) {
    enum { MOST_RECORDS = 4 }; // The object's contents, the link to the value, and both values.
    Undo *undo = &scene->undo;
    return undo->depth == 0 ||
           (list_reserve(&undo->records, MOST_RECORDS) &&
            list_reserve(&undo->bytes, MOST_RECORDS * sizeof(void *))) ||
           report_no_memory(scene->report);
}

void undo_free_if_undone(Scene *scene, Value *value) {
    if (scene->undo.depth > 0)
        push(scene, (UndoRecord){UNDO_NEW_VALUE, value});
}

void undo_free_if_kept(Scene *scene, Value *value) {
    if (scene->undo.depth > 0)
        push(scene, (UndoRecord){UNDO_OLD_VALUE, value});
    else
        value_free(scene, value);
}

static void take_back(Scene *scene, UndoRecord record) {
    if (record.kind == UNDO_BYTES) {
        scene->undo.bytes.count -= record.number;
        memcpy(record.place, scene->undo.bytes.items + scene->undo.bytes.count, record.number);
    } else if (record.kind == UNDO_REMOVAL) { // Lists never shrink, so there is room.
        ObjectList *list = record.place;
        Object **item = &list->items[record.number];
        memmove(item + 1, item, (list->count++ - record.number) * sizeof(Object *));
        *item = record.removed;
    } else if (record.kind == UNDO_NEW_VALUE) {
        value_free(scene, record.place);
    }
}

bool undo_end(Scene *scene, bool keeps) {
    Undo *undo = &scene->undo;
    size_t first = undo->records.count - 1;
    for (; undo->records.items[first].kind != UNDO_BEGINNING; first--)
        if (!keeps)
            take_back(scene, undo->records.items[first]);
    undo->records.items[first].kind = UNDO_NOTHING; // The rest now belong to the outer change.
    if (!keeps) {
        size_t objects_made = scene->heap.objects.count - undo->records.items[first].number;
        scene->heap.pressure += objects_made * HEAP_SMALL_DROP;
        undo->records.count = first;
    }
    if (--undo->depth == 0)
        undo_free(scene);
    return keeps;
}

void undo_free(Scene *scene) {
    Undo *undo = &scene->undo;
    for (size_t i = 0; i < undo->records.count; i++)
        if (undo->records.items[i].kind == UNDO_OLD_VALUE)
            value_free(scene, undo->records.items[i].place);
    list_free(&undo->records);
    list_free(&undo->bytes);
    undo->depth = 0;
}
