// Takes back a change to a scene that is refused part of the way through.
//
// While a change is open, whatever alters the scene first records what was there. Changes nest, and
// only the outermost one's end forgets the records. With no change open, nothing is recorded and
// nothing here fails.
#pragma once

#include "scene/object.h"

typedef struct UndoRecord UndoRecord;

// A zeroed one has no change open.
typedef struct {
    LIST(UndoRecord) records;
    LIST(char) bytes;
    size_t depth;
} Undo;

// The functions that return false have reported that memory is out, and have recorded nothing.

bool undo_begin(Scene *scene);
// Ends the latest change that is open, and takes it back unless `keeps`. Returns `keeps`.
bool undo_end(Scene *scene, bool keeps);

// Reports a change that is open, for work that could not be taken back, such as reading a file.
bool undo_check_closed(Scene *scene);

// Before a write to memory that never moves.
bool undo_record_bytes(Scene *scene, void *address, size_t size);
#define undo_record(scene, variable)                                                               \
    undo_record_bytes(scene, (void *)&(variable), sizeof(__typeof__(variable)))

// Takes an item out of one of the scene's lists.
bool undo_remove(Scene *scene, ObjectList *list, size_t position);

// Makes room for the records of storing one value, so that none of them can fail.
bool undo_reserve(Scene *scene);
// After undo_reserve, these free a value once it can no longer be an object's: a new one if the
// change is taken back, and an old one when the change is final, which with none open is now.
void undo_free_if_undone(Scene *scene, Value *value);
void undo_free_if_kept(Scene *scene, Value *value);

// Ends every change that is open, and keeps it.
void undo_free(Scene *scene);
