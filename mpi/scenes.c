#include "scenes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "consistency.h"
#include "job/interrupt.h"
#include "job/job.h"
#include "picture.h"

// Whole pictures need no traffic, and each rank denoises its own. But with few of them, ranks would
// stand idle at the end.
static bool is_enough_to_distribute(size_t pictures) {
    return pictures >= 2 * (size_t)rank_count();
}

static void set_stat(const Job *job, const char *key, json_t *value) {
    json_object_set_new(job->totals.sums, key, value);
}

// The tiles of each shot.

typedef struct {
    Cost cost;
    bool was_called;
} RootTracer;

static Outcome trace_as_root(void *user, Checkpointer *checkpointer) {
    RootTracer *tracer = user;
    tracer->was_called = true;
    Outcome outcome = ranks_agree(DONE);
    return outcome == DONE ? picture_share(checkpointer, &tracer->cost) : outcome;
}

static Outcome take_shot_as_root(Job *job, RootTracer *tracer, bool has_pictures) {
    tracer->was_called = !has_pictures;
    Outcome outcome = job_take(job);
    return tracer->was_called ? outcome : ranks_agree(outcome);
}

static Outcome take_shot_as_worker(Job *job, long position) {
    Outcome outcome = ranks_agree(rig_aim(&job->rig, series_shot(job->rig.series, position)));
    if (outcome != DONE)
        return outcome;
    Checkpointer checkpointer = {job->context, job->rig.render, NULL,
                                 checkpoint_interval(job->arguments)};
    interrupt_watch(checkpointer.render);
    outcome = picture_share(&checkpointer, &(Cost){0});
    interrupt_watch(NULL);
    return outcome;
}

// Only rank 0 looks at the files that are written.
static Outcome share_tiles(Job *job) {
    RootTracer tracer = {0};
    job->tracer = trace_as_root;
    job->user = &tracer;
    Outcome outcome = DONE;
    for (long i = 0;
         i < series_length(job->rig.series) && outcome == DONE && !ranks_are_interrupted(); i++) {
        bool has_pictures = ranks_largest(rank_is_root() && job_choose(job, i));
        if (rank_is_root())
            outcome = take_shot_as_root(job, &tracer, has_pictures);
        else if (has_pictures)
            outcome = take_shot_as_worker(job, i);
        outcome = ranks_agree(outcome);
    }
    job->user = NULL;
    set_stat(job, "render_seconds", json_real(tracer.cost.seconds));
    set_stat(job, "messages", json_integer(tracer.cost.traffic.messages));
    set_stat(job, "message_bytes", json_integer(tracer.cost.traffic.bytes));
    set_stat(job, "message_seconds", json_real(tracer.cost.traffic.seconds));
    return outcome;
}

// The shots of a series.

// Times and counts add up. The rest is as on one of the ranks. Releases `theirs`.
static void add_totals(Job *job, json_t *theirs) {
    const char *key;
    json_t *value;
    json_object_foreach (job->totals.sums, key, value) {
        json_t *other = json_object_get(theirs, key);
        if (strstr(key, "_seconds"))
            json_real_set(other, json_real_value(other) + json_real_value(value));
        else if (strcmp(key, "threads") != 0 && strcmp(key, "peak_bytes") != 0)
            json_integer_set(other, json_integer_value(other) + json_integer_value(value));
    }
    json_decref(job->totals.sums);
    job->totals.sums = theirs;
}

static void gather_totals(Job *job) {
    char *text = job->totals.sums ? required(json_dumps(job->totals.sums, 0)) : NULL;
    for (int rank = 1; rank < rank_count(); rank++) {
        Blob theirs = ranks_broadcast(rank, text, text ? strlen(text) : 0);
        if (rank_is_root() && theirs.size > 0)
            add_totals(job, required(json_loads(theirs.bytes, 0, NULL)));
        free(theirs.bytes);
    }
    free(text);
    if (!rank_is_root()) { // So that only rank 0 writes them.
        json_decref(job->totals.sums);
        job->totals.sums = NULL;
    }
}

static Outcome share_shots(Job *job) {
    Outcome outcome = ranks_agree(rig_aim(&job->rig, series_shot(job->rig.series, 0)));
    if (outcome == DONE)
        outcome = check_same_render(job->context, job->rig.render, true);
    if (outcome == DONE && rank_is_root())
        job_choose(job, 0);
    if (outcome != DONE || (outcome = ranks_agree(rank_is_root() ? job_start(job) : DONE)) != DONE)
        return outcome;
    job->has_started = true;

    Scheduler scheduler;
    rank_mute(false);
    scheduler_start(&scheduler, series_length(job->rig.series), NULL, INFINITY);
    for (Task task = {NO_TASK}; scheduler_exchange(&scheduler, &task);) {
        job_choose(job, task.number);
        outcome = job_take(job);
        task.status = outcome == DONE && !interrupt_came() ? TASK_FINISHED : TASK_STOPS_ALL;
    }
    scheduler_finish(&scheduler);
    rank_mute(!rank_is_root());
    outcome = ranks_agree(outcome);
    if (arguments_have(job->arguments, "--stats"))
        gather_totals(job);
    return outcome;
}

// The scenes of a batch.

static Outcome share_variants(Job *job) {
    Outcome outcome = check_same_variants(job->path, &job->variants);
    bool distributes_shots = is_enough_to_distribute((size_t)series_length(job->rig.series));
    for (size_t i = 0; i < job->variants.count && outcome == DONE && !ranks_are_interrupted();
         i++) {
        job_begin_variant(job, i);
        outcome = distributes_shots ? share_shots(job) : share_tiles(job);
        set_stat(job, "ranks", json_integer(rank_count()));
        outcome = ranks_agree(job_end_variant(job, outcome));
    }
    return outcome;
}

static Outcome share_each_scene(const Arguments *arguments, const Series *series,
                                ir_context *context) {
    Outcome outcome = DONE;
    size_t failures = 0;
    for (size_t i = 0; i < arguments->file_count && !ranks_are_interrupted(); i++) {
        Job job = job_open(arguments, series, context, arguments->files[i]);
        outcome = share_variants(&job);
        job_close(&job);
        failures += outcome != DONE;
    }
    return jobs_outcome(arguments, failures, outcome);
}

static Outcome distribute_scenes(const Arguments *arguments, const Series *series,
                                 ir_context *context) {
    Outcome outcome = check_same_batch(arguments, context);
    if (outcome != DONE)
        return outcome;
    Scheduler scheduler;
    long failures = 0;
    rank_mute(false);
    scheduler_start(&scheduler, (long)arguments->file_count, NULL, INFINITY);
    for (Task task = {NO_TASK}; scheduler_exchange(&scheduler, &task);) {
        failures += job_render(arguments, series, context, arguments->files[task.number]) != DONE;
        task.status = interrupt_came() ? TASK_STOPS_ALL : TASK_FINISHED;
    }
    scheduler_finish(&scheduler);
    rank_mute(!rank_is_root());
    outcome = ranks_agree(failures > 0 ? FAILED : DONE);
    return jobs_outcome(arguments, (size_t)ranks_sum(failures), outcome);
}

Outcome scenes_share(const Arguments *arguments, ir_context *context) {
    Series series;
    Outcome outcome = series_plan(arguments, &series);
    if (outcome == DONE && rank_is_root())
        outcome = jobs_check(arguments, &series, context);
    if ((outcome = ranks_agree(outcome)) == DONE)
        outcome = check_same_series(arguments, &series);
    if (outcome == DONE)
        outcome = is_enough_to_distribute(arguments->file_count)
                      ? distribute_scenes(arguments, &series, context)
                      : share_each_scene(arguments, &series, context);
    series_free(&series);
    return outcome;
}
