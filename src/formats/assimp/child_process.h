// Finds out whether code that may crash, hang or eat all memory does, by running it in a child
// process.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CHILD_RETURNED,
    CHILD_DIED,          // It crashed, or used up its time.
    CHILD_OUT_OF_MEMORY, // It failed, after an allocation had.
    CHILD_NOT_STARTED    // errno says why.
} ChildOutcome;

// The task returns whether it succeeded, and may use `bytes` beyond what the process has already.
// Nothing that it does to memory is seen by the caller.
ChildOutcome run_in_child(bool (*task)(void *context), void *context, unsigned cpu_seconds,
                          size_t bytes);
