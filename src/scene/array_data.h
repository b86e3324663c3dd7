// The memory of an array parameter.
//
// Most blocks belong to one value, and are freed with it. A reader may also make a shared one,
// which any number of values can refer to. That lasts until a collection finds none (see heap.h).
#pragma once

#include "base/digest.h"
#include "scene/object.h"

typedef struct {
    void *data;        // Just after this header, unless it was adopted.
    size_t count;      // Of elements.
    uint64_t revision; // As in Array.
    Digest digest;     // 0 until edits.c has needed it.
    size_t size : 62;  // Of the block that starts with this header.
    bool is_shared : 1, is_marked : 1;
} ArrayData;

typedef LIST(ArrayData *) ArrayDataList;

// These give NULL after a report.

// A block for one value, with zeroed room for the elements.
ArrayData *array_data_create(Scene *scene, size_t count, size_t element_size);

// The same around memory from malloc, which it takes over even if it fails.
ArrayData *array_data_adopt(Scene *scene, void *data);

// The zeroed data of a new shared block, to fill and give to object_share_array.
void *array_alloc_shared(Scene *scene, size_t count, size_t element_size);

// The block whose data array_alloc_shared gave.
static inline ArrayData *array_data_of_shared(const void *data) {
    return (ArrayData *)data - 1;
}

// Due whenever a reader writes over a shared block that shapes may have.
void array_note_rewrite(Scene *scene, const void *data);

void array_data_free(Scene *scene, ArrayData *block);
