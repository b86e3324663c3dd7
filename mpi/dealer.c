#include "dealer.h"

#include <math.h>
#include <stdlib.h>

#include "job/progress.h"

struct Slot {
    Parcel state; // Kept while the task is out, for checkpoints.
    double progress;
    bool is_out, is_finished, has_changed;
};

// A task as it travels. Its state, if it has one, follows in a message of its own.
typedef struct {
    int64_t number, verdict, size;
    double progress;
} Slip;

// Between ranks.

static void send_task(int to, const Task *task) {
    Slip slip = {task->number, task->verdict, (int64_t)task->state.size, task->progress};
    rank_send(to, &slip, sizeof slip);
    if (slip.size > 0)
        rank_send(to, task->state.bytes, task->state.size);
}

static Task receive_rest(int from, Slip slip) {
    Task task = {slip.number, slip.progress, (Verdict)slip.verdict};
    if (slip.size > 0) {
        task.state = parcel_of(NULL, (size_t)slip.size);
        rank_receive(from, task.state.bytes, task.state.size);
    }
    return task;
}

// On rank 0.

static void take_back(Dealer *dealer, const Task *task) {
    Slot *slot = &dealer->slots[task->number];
    slot->is_out = false;
    slot->is_finished = task->verdict == TASK_FINISHED;
    slot->progress = task->progress;
    if (task->state.bytes) {
        free(slot->state.bytes);
        slot->state = task->state;
        slot->has_changed = true;
    }
    if (task->verdict == TASK_STOPS_ALL)
        dealer->is_stopped = true;
}

static long choose_task(Dealer *dealer) {
    while (dealer->first_unfinished < dealer->count &&
           dealer->slots[dealer->first_unfinished].is_finished)
        dealer->first_unfinished++;
    long chosen = NO_TASK;
    double least = clock_seconds() < dealer->deadline ? INFINITY : 1;
    for (long i = dealer->first_unfinished; i < dealer->count && least > 0; i++) {
        const Slot *slot = &dealer->slots[i];
        if (!slot->is_out && !slot->is_finished && slot->progress < least) {
            chosen = i;
            least = slot->progress;
        }
    }
    return dealer->is_stopped ? NO_TASK : chosen;
}

// The next task's state is only lent, and stays as it is until that task comes back. A rank that
// finds no task is never needed again, since each that is out has a rank to go on with it.
static void swap(Dealer *dealer, Task *task) {
    pthread_mutex_lock(&dealer->lock);
    if (task->number != NO_TASK)
        take_back(dealer, task);
    *task = (Task){choose_task(dealer)};
    if (task->number != NO_TASK) {
        Slot *slot = &dealer->slots[task->number];
        slot->is_out = true;
        task->state = slot->state;
        task->progress = slot->progress;
    }
    pthread_mutex_unlock(&dealer->lock);
}

static void count_traffic(Dealer *dealer, const Task *task) {
    dealer->traffic.messages += 1 + (task->state.size > 0);
    dealer->traffic.bytes += (long)(sizeof(Slip) + task->state.size);
}

static void *serve(void *argument) {
    Dealer *dealer = argument;
    while (dealer->others_at_work > 0) {
        Slip slip;
        int rank = rank_receive(ANY_RANK, &slip, sizeof slip);
        double began = clock_seconds();
        Task task = receive_rest(rank, slip);
        count_traffic(dealer, &task);
        swap(dealer, &task);
        send_task(rank, &task);
        count_traffic(dealer, &task);
        dealer->traffic.seconds += clock_seconds() - began;
        dealer->others_at_work -= task.number == NO_TASK;
    }
    return NULL;
}

Parcel dealer_collect(Dealer *dealer, long number) {
    Slot *slot = &dealer->slots[number];
    pthread_mutex_lock(&dealer->lock);
    Parcel copy = slot->has_changed ? parcel_of(slot->state.bytes, slot->state.size) : (Parcel){0};
    slot->has_changed = false;
    pthread_mutex_unlock(&dealer->lock);
    return copy;
}

// On every rank.

void dealer_start(Dealer *dealer, long count, Parcel *states, double deadline) {
    *dealer = (Dealer){.count = count, .deadline = deadline};
    if (!rank_leads())
        return;
    dealer->others_at_work = rank_count() - 1;
    dealer->slots = required(calloc((size_t)count, sizeof *dealer->slots));
    for (long i = 0; states && i < count; i++) {
        dealer->slots[i].state = states[i];
        states[i] = (Parcel){0};
    }
    pthread_mutex_init(&dealer->lock, NULL);
    if (pthread_create(&dealer->thread, NULL, serve, dealer) != 0)
        exit(stop(FAILED, "cannot start a thread"));
}

bool dealer_swap(Dealer *dealer, Task *task) {
    if (rank_leads()) {
        swap(dealer, task);
        if (task->state.bytes)
            task->state = parcel_of(task->state.bytes, task->state.size);
    } else {
        send_task(0, task);
        free(task->state.bytes);
        Slip slip;
        rank_receive(0, &slip, sizeof slip);
        *task = receive_rest(0, slip);
    }
    return task->number != NO_TASK;
}

void dealer_finish(Dealer *dealer) {
    if (!rank_leads())
        return;
    pthread_join(dealer->thread, NULL);
    pthread_mutex_destroy(&dealer->lock);
    for (long i = 0; i < dealer->count; i++)
        free(dealer->slots[i].state.bytes);
    free(dealer->slots);
}
