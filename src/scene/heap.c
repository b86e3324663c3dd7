#include "scene/heap.h"

#include <string.h>

#include "scene/scene.h"
#include "scene/shape_types.h"
#include "scene/value.h"

void *heap_alloc(Scene *scene, size_t size) {
    void *block = slab_alloc(&scene->heap.slab, size);
    if (!block)
        report_set_no_memory(scene->report);
    return block;
}

void heap_release(Scene *scene, void *block, size_t size) {
    slab_release(&scene->heap.slab, block, size);
}

static void free_object(Object *object) {
    Scene *scene = object->scene;
    for (Value *value = object->values, *next; value; value = next) {
        next = value->next;
        value_free(scene, value);
    }
    object_set_name(object, NULL);
    heap_release(scene, object, sizeof *object);
}

void heap_free(Scene *scene) {
    Heap *heap = &scene->heap;
    for (size_t i = 0; i < heap->objects.count; i++)
        free_object(heap->objects.items[i]);
    for (size_t i = 0; i < heap->shared_arrays.count; i++)
        array_data_free(scene, heap->shared_arrays.items[i]);
    list_free(&heap->objects);
    list_free(&heap->shared_arrays);
    slab_free(&heap->slab);
}

// Handles. A count that reaches its limit stays there, so the object is never freed early.

void heap_hold(Object *object) {
    object->handles += object->handles < UINT32_MAX;
}

void heap_let_go(Object *object) {
    object->handles -= object->handles > 0 && object->handles < UINT32_MAX;
    if (object->handles == 0 && object->reach == REACHED_BY_HOLDER)
        heap_note_dropped(object);
}

// When to collect.

// One that a reader made may be the last of its file, which keeps much more.
static bool is_small(const Object *object) {
    for (const Value *value = object->values; value; value = value->next)
        if (value->holds == HOLDS_OBJECTS || value->holds == HOLDS_ARRAY)
            return false;
    return object->authorship == MADE_BY_USER && object->type != &shape_table.types[SHAPE_FILE];
}

void heap_note_dropped(const Object *object) {
    if (!object || object->section != NO_SECTION || object->scene->provenance.is_reading)
        return;
    if (is_small(object))
        object->scene->heap.pressure += HEAP_SMALL_DROP;
    else
        heap_note_large_drop(object->scene);
}

void heap_note_large_drop(Scene *scene) {
    if (scene->provenance.is_reading)
        return;
    scene->heap.pressure += HEAP_LARGE_DROP;
    scene->heap.has_large_drop = true;
}

bool heap_is_due(const Scene *scene) {
    return scene->undo.depth == 0 && scene->heap.pressure >= scene->heap.objects.count;
}

// Marking.

// The stack has room for every object, and none is pushed twice.
static void push_unmarked(Collection *collection, Object *object, Reach reach) {
    if (!object || object->reach != UNREACHED)
        return;
    object->reach = reach;
    collection->stack.items[collection->stack.count++] = object;
}

static void mark(Collection *collection, Object *root, Reach reach) {
    push_unmarked(collection, root, reach);
    while (collection->stack.count > 0) {
        const Object *object = collection->stack.items[--collection->stack.count];
        push_unmarked(collection, object->contents, reach);
        for (const Value *value = object->values; value; value = value->next) {
            Object *const *links;
            for (size_t i = value_links(value, &links); i-- > 0;)
                push_unmarked(collection, links[i], reach);
            if (value_array_data(value))
                value_array_data(value)->is_marked = true;
        }
    }
}

// No call can put an environment back once it has been replaced, so a handle to one need not keep
// its pixels.
static void free_arrays(Object *environment) {
    for (Value **link = &environment->values, *value; (value = *link);) {
        if (value->holds == HOLDS_ARRAY) {
            *link = value->next;
            value_free(environment->scene, value);
        } else {
            link = &value->next;
        }
    }
}

bool collection_begin(Collection *collection, Scene *scene) {
    const Heap *heap = &scene->heap;
    *collection = (Collection){scene};
    if (!list_reserve(&collection->stack, heap->objects.count))
        return false;
    for (size_t i = 0; i < heap->objects.count; i++)
        heap->objects.items[i]->reach = UNREACHED;
    for (size_t i = 0; i < heap->shared_arrays.count; i++)
        heap->shared_arrays.items[i]->is_marked = false;

    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        mark(collection, scene->slots[slot], REACHED_BY_SCENE);
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; i < scene->sections[section].count; i++)
            mark(collection, scene->sections[section].items[i], REACHED_BY_SCENE);
    for (size_t i = 0; i < heap->objects.count; i++) {
        Object *object = heap->objects.items[i];
        if (object->handles == 0 || object->reach != UNREACHED)
            continue;
        if (object->kind == KIND_ENVIRONMENT)
            free_arrays(object);
        mark(collection, object, REACHED_BY_HOLDER);
    }
    return true;
}

void collection_keep_object(Collection *collection, Object *object) {
    mark(collection, object, REACHED_BY_HOLDER);
}

void collection_keep_arrays(const ArrayDataList *arrays) {
    for (size_t i = 0; i < arrays->count; i++)
        arrays->items[i]->is_marked = true;
}

// Sweeping.

void collection_prune(ObjectList *objects) {
    size_t kept = 0;
    for (size_t i = 0; i < objects->count; i++)
        if (objects->items[i]->reach != UNREACHED)
            objects->items[kept++] = objects->items[i];
    objects->count = kept;
}

static void sweep_objects(ObjectList *objects) {
    size_t kept = 0;
    for (size_t i = 0; i < objects->count; i++) {
        if (objects->items[i]->reach == UNREACHED)
            free_object(objects->items[i]);
        else
            objects->items[kept++] = objects->items[i];
    }
    objects->count = kept;
}

static void sweep_arrays(Scene *scene, ArrayDataList *arrays) {
    size_t kept = 0;
    for (size_t i = 0; i < arrays->count; i++) {
        if (arrays->items[i]->is_marked)
            arrays->items[kept++] = arrays->items[i];
        else
            array_data_free(scene, arrays->items[i]);
    }
    arrays->count = kept;
}

void collection_end(Collection *collection) {
    Scene *scene = collection->scene;
    list_free(&collection->stack);
    collection_prune(&scene->file_shapes);
    sweep_objects(&scene->heap.objects); // First, since their values point to the arrays.
    sweep_arrays(scene, &scene->heap.shared_arrays);
    scene_forget_old_names(scene);
    scene->heap.pressure = 0;
    scene->heap.has_large_drop = false;
}
