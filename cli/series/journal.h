// Resuming a series. Each picture has a checkpoint of its own, which goes once the picture is saved
// and the next has one. The file that --checkpoint names lists the numbers of those that are saved,
// a line each, under a heading and the options that they were shown with. The ranks of one
// job share it, under the lock of the one that began it.
#pragma once

#include "output/outputs.h"

// A zeroed Journal is that of a series that keeps none.
typedef struct {
    char *path;
    ir_context *holder;              // Of its lock, or NULL.
    char *options, *earlier_options; // The lines of options.
    json_t *saved;                   // A set, as the keys of an object: what earlier runs listed.
    char *finished_checkpoint;       // The checkpoint of the last picture that this run saved.
} Journal;

// Only reads. With no checkpoint left to tell which scene the list is of, it counts for nothing.
Journal journal_open(const Arguments *arguments, const Series *series, const SceneVariant *scene);
void journal_free(Journal *journal);

// A shot that still has its checkpoint is taken again, which checks that the scene is the same.
bool journal_has(const Journal *journal, Shot shot, const char *checkpoint);

// Once for the series, by one process: locks it, and starts an empty list, unless there is one to
// resume. Refuses that one if the pictures to come would look different.
Outcome journal_begin(Journal *journal, ir_context *context);

// For each shot: after its checkpoint is opened, and once its pictures are saved.
void journal_remove_finished_checkpoint(Journal *journal);
Outcome journal_add(Journal *journal, Shot shot, const char *checkpoint);
