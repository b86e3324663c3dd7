// The memory of a scene's objects, and the collector that frees those that nothing leads to.
//
// An object owns its name and values, and a value that is replaced is freed at once. Objects link
// to each other freely, even in cycles, so they are collected by mark and sweep. The roots are the
// scene's slots and sections, and the objects to which the user holds handles.
//
// A collection runs only as a call of the public API ends, or as it starts by updating files, and
// never while a change is open. So a reader or a compiler may point to objects that nothing links
// to.
#pragma once

#include "base/slab.h"
#include "scene/array_data.h"

// A zeroed Heap is an empty one.
typedef struct {
    Slab slab;
    ObjectList objects;          // All of them, oldest first.
    ArrayDataList shared_arrays; // The same.

    // What has been dropped since the last collection.
    size_t pressure;     // In how many objects it is worth visiting to find it.
    bool has_large_drop; // It may hold arrays or files.
} Heap;

// Zeroed memory for an object or a part of one. NULL after a report.
void *heap_alloc(Scene *scene, size_t size);
void heap_release(Scene *scene, void *block, size_t size);

void heap_free(Scene *scene);

// ---- Handles ----

// The object stays until it has been let go of as many times as it was held.
void heap_hold(Object *object);
void heap_let_go(Object *object);

// ---- When to collect ----

// Says that a link, slot or section no longer has the object, which may be NULL. What a reader
// drops as it works is not worth a collection, and is not counted.
void heap_note_dropped(const Object *object);
// The same for anything that may hold arrays or files.
void heap_note_large_drop(Scene *scene);

enum { HEAP_SMALL_DROP = 32, HEAP_LARGE_DROP = 1024 }; // What each adds to the pressure.

// A collection visits every object, so the larger the scene, the more drops it waits for. That
// bounds the time for each edit.
bool heap_is_due(const Scene *scene);

// ---- A collection ----

typedef struct {
    Scene *scene;
    ObjectList stack; // Marked, and not yet searched for links.
} Collection;

// Sets each object's `reach`, from the roots. False, with no report, when memory is out.
bool collection_begin(Collection *collection, Scene *scene);

// Keeps what else the caller refers to, which may be NULL, and all that it links to.
void collection_keep_object(Collection *collection, Object *object);
void collection_keep_arrays(const ArrayDataList *arrays);

// Takes the objects that are about to be freed out of a list.
void collection_prune(ObjectList *objects);

// Frees all that is unmarked.
void collection_end(Collection *collection);
