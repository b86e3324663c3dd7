// How an object stores its parameters: as a list of only those that were set, so that a million
// small objects stay small. Private to src/scene; other code uses object.h.
//
// Every change to a value goes through here, where it is recorded for undo, counted in the scene's
// revisions, and credited to the user or to a reader.
#pragma once

#include "scene/array_data.h"

// HOLDS_NOTHING stands where the user unset a value that may have been a file's.
typedef enum { HOLDS_NUMBERS, HOLDS_TEXT, HOLDS_OBJECTS, HOLDS_ARRAY, HOLDS_NOTHING } Holds;

struct Value {
    Value *next;
    const Param *param;
    uint8_t holds;
    bool is_driven, is_set_by_user;
    uint32_t size; // Of `data`, in bytes.
    double data[]; // Or characters, pointers to objects, or a StoredArray.
};

typedef struct {
    ArrayData *block;
    Vec3 offset; // Stored only where it is not zero.
} StoredArray;

// NULL where the parameter has no value.
Value *value_find(const Object *object, const char *name);

// How many links the value holds, which may be none.
size_t value_links(const Value *value, Object *const **links);

// NULL for a value that holds no array.
ArrayData *value_array_data(const Value *value);

// The functions that follow give false or NULL after a report, and have then changed nothing.

// Gives the parameter a copy of `data`, in place of any value that it had.
Value *value_store(Object *object, const Param *param, Holds holds, const void *data, size_t size);

// Takes away the value that `*link` points to in the object's list.
bool value_remove(Object *object, Value **link);

// Counts a change to the parameter or, for NULL, to the object's type. Returns whether the change
// is the user's and not a reader's.
bool value_note_change(const Object *object, const Param *param);

// For a value that is in no object's list.
void value_free(Scene *scene, Value *value);
