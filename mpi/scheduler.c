#include "scheduler.h"

#include <math.h>
#include <stdlib.h>

#include "job/progress.h"

struct Slot {
    Blob state; // Kept while the task is out, for checkpoints.
    double progress;
    bool is_out, is_finished, has_changed;
};

// A task as it travels. Its state, if it has one, follows in a message of its own.
typedef struct {
    int64_t number, status, size;
    double progress;
} TaskHeader;

// Between ranks.

static void send_task(int to, const Task *task) {
    TaskHeader header = {task->number, task->status, (int64_t)task->state.size, task->progress};
    rank_send(to, &header, sizeof header);
    if (header.size > 0)
        rank_send(to, task->state.bytes, task->state.size);
}

static Task receive_rest(int from, TaskHeader header) {
    Task task = {header.number, header.progress, (TaskStatus)header.status};
    if (header.size > 0) {
        task.state = blob_of(NULL, (size_t)header.size);
        rank_receive(from, task.state.bytes, task.state.size);
    }
    return task;
}

// On rank 0.

static void take_back(Scheduler *scheduler, const Task *task) {
    Slot *slot = &scheduler->slots[task->number];
    slot->is_out = false;
    slot->is_finished = task->status == TASK_FINISHED;
    slot->progress = task->progress;
    if (task->state.bytes) {
        free(slot->state.bytes);
        slot->state = task->state;
        slot->has_changed = true;
    }
    if (task->status == TASK_STOPS_ALL)
        scheduler->is_stopped = true;
}

static long choose_task(Scheduler *scheduler) {
    while (scheduler->first_unfinished < scheduler->count &&
           scheduler->slots[scheduler->first_unfinished].is_finished)
        scheduler->first_unfinished++;
    long chosen = NO_TASK;
    double least = clock_seconds() < scheduler->deadline ? INFINITY : 1;
    for (long i = scheduler->first_unfinished; i < scheduler->count && least > 0; i++) {
        const Slot *slot = &scheduler->slots[i];
        if (!slot->is_out && !slot->is_finished && slot->progress < least) {
            chosen = i;
            least = slot->progress;
        }
    }
    return scheduler->is_stopped ? NO_TASK : chosen;
}

// The next task's state is only lent, and stays as it is until that task comes back. A rank that
// finds no task is never needed again, since each that is out has a rank to go on with it.
static void exchange(Scheduler *scheduler, Task *task) {
    pthread_mutex_lock(&scheduler->lock);
    if (task->number != NO_TASK)
        take_back(scheduler, task);
    *task = (Task){choose_task(scheduler)};
    if (task->number != NO_TASK) {
        Slot *slot = &scheduler->slots[task->number];
        slot->is_out = true;
        task->state = slot->state;
        task->progress = slot->progress;
    }
    pthread_mutex_unlock(&scheduler->lock);
}

static void count_traffic(Scheduler *scheduler, const Task *task) {
    scheduler->traffic.messages += 1 + (task->state.size > 0);
    scheduler->traffic.bytes += (long)(sizeof(TaskHeader) + task->state.size);
}

static void *serve(void *argument) {
    Scheduler *scheduler = argument;
    while (scheduler->others_at_work > 0) {
        TaskHeader header;
        int rank = rank_receive(ANY_RANK, &header, sizeof header);
        double began = clock_seconds();
        Task task = receive_rest(rank, header);
        count_traffic(scheduler, &task);
        exchange(scheduler, &task);
        send_task(rank, &task);
        count_traffic(scheduler, &task);
        scheduler->traffic.seconds += clock_seconds() - began;
        scheduler->others_at_work -= task.number == NO_TASK;
    }
    return NULL;
}

Blob scheduler_collect(Scheduler *scheduler, long number) {
    Slot *slot = &scheduler->slots[number];
    pthread_mutex_lock(&scheduler->lock);
    Blob copy = slot->has_changed ? blob_of(slot->state.bytes, slot->state.size) : (Blob){0};
    slot->has_changed = false;
    pthread_mutex_unlock(&scheduler->lock);
    return copy;
}

// On every rank.

void scheduler_start(Scheduler *scheduler, long count, Blob *states, double deadline) {
    *scheduler = (Scheduler){.count = count, .deadline = deadline};
    if (!rank_is_root())
        return;
    scheduler->others_at_work = rank_count() - 1;
    scheduler->slots = required(calloc((size_t)count, sizeof *scheduler->slots));
    for (long i = 0; states && i < count; i++) {
        scheduler->slots[i].state = states[i];
        states[i] = (Blob){0};
    }
    pthread_mutex_init(&scheduler->lock, NULL);
    if (pthread_create(&scheduler->thread, NULL, serve, scheduler) != 0)
        exit(stop(
            FAILED,
            "cannot start the thread that hands out tasks; raise the limit on threads or memory"));
}

bool scheduler_exchange(Scheduler *scheduler, Task *task) {
    if (rank_is_root()) {
        exchange(scheduler, task);
        if (task->state.bytes)
            task->state = blob_of(task->state.bytes, task->state.size);
    } else {
        send_task(0, task);
        free(task->state.bytes);
        TaskHeader header;
        rank_receive(0, &header, sizeof header);
        *task = receive_rest(0, header);
    }
    return task->number != NO_TASK;
}

void scheduler_finish(Scheduler *scheduler) {
    if (!rank_is_root())
        return;
    pthread_join(scheduler->thread, NULL);
    pthread_mutex_destroy(&scheduler->lock);
    for (long i = 0; i < scheduler->count; i++)
        free(scheduler->slots[i].state.bytes);
    free(scheduler->slots);
}
