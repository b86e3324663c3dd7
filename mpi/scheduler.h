// Hands out tasks as ranks become free: parts of a picture, shots of a series, or scenes of a
// batch.
//
// A rank holds one task at a time, and may give it back unfinished, with its state. It then gets
// the one that is furthest behind. The scheduler lives on rank 0, where a thread that mostly sleeps
// answers the others. It only keeps states and passes them on, so it never waits for a render.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "ranks.h"

typedef enum { TASK_UNFINISHED, TASK_FINISHED, TASK_STOPS_ALL } TaskStatus;

enum { NO_TASK = -1 };

typedef struct {
    long number;
    double progress; // From 0. At 1 or more, a task may be left as it is when time runs out.
    TaskStatus status;
    Blob state;
} Task;

// The scheduler's exchanges with other ranks.
typedef struct {
    long messages, bytes;
    double seconds; // From the arrival of a task's header until the next task has been sent.
} Traffic;

typedef struct Slot Slot;

// It matters only on rank 0.
typedef struct {
    pthread_mutex_t lock;
    pthread_t thread;
    Slot *slots;
    long count, first_unfinished;
    double deadline;
    atomic_bool is_stopped;
    atomic_int others_at_work;
    Traffic traffic; // Read it after scheduler_finish.
} Scheduler;

// Every rank calls these three. Rank 0 gives the tasks' first states, which the scheduler takes
// away, or NULL. `deadline` is by clock_seconds, and may be infinite.
void scheduler_start(Scheduler *scheduler, long count, Blob *states, double deadline);

// Exchanges the task, which is NO_TASK at first, for the next. False when this rank is to have no
// more. A rank must go on until then. The state goes with the task: whoever holds one owns the
// other.
bool scheduler_exchange(Scheduler *scheduler, Task *task);

// Waits for the other ranks to give back their last tasks, and frees the states.
void scheduler_finish(Scheduler *scheduler);

// For rank 0: a copy of the task's state, if it has changed since the last time. Else it is empty.
Blob scheduler_collect(Scheduler *scheduler, long number);
