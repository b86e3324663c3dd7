// Runs a render, and keeps its state in a file on the way.
#pragma once

#include "job/progress.h"
#include "options/arguments.h"

// What --part says. `count` is 0 where it is not given, or is not understood.
typedef struct {
    uint32_t number, count; // The number is from 0.
} Part;

typedef struct {
    ir_context *context;
    ir_render *render;
    const char *path; // NULL where no state is kept.
    double interval;  // In seconds.
    Part part;
    Progress *progress; // May be NULL.

    double due;
    uint64_t earlier_samples; // A resumed render's, which are no part of its rate.
    bool has_started;
    bool has_failed; // The last save failed. The user has been told, and the render went on.
} Checkpointer;

Outcome checkpoint_check_options(const Arguments *arguments);

Part checkpoint_part(const Arguments *arguments);

// In seconds. NaN where the option is not a number.
double checkpoint_interval(const Arguments *arguments);

// Locks the file, and resumes from it if there is one. Then saves, to find out now whether that
// will work. checkpoint_close is due whatever the outcome.
Outcome checkpoint_open(const Checkpointer *checkpointer);
void checkpoint_close(const Checkpointer *checkpointer);

// Saves the state, where one is kept. A failure is said, and noted in `has_failed`.
void checkpoint_keep(Checkpointer *checkpointer);

// Runs the render: DONE, INTERRUPTED or FAILED. After the first two the state has been saved, and
// a part that is DONE is ready to be merged.
Outcome checkpoint_run(Checkpointer *checkpointer);
