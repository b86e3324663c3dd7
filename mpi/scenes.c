#include "scenes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "alike.h"
#include "job/interrupt.h"
#include "job/job.h"
#include "picture.h"

// Whole pictures need no traffic, and each rank denoises its own. But with few of them, ranks would
// stand idle at the end.
static bool is_enough_to_deal(size_t pictures) {
    return pictures >= 2 * (size_t)rank_count();
}

static void set_stat(const Job *job, const char *key, json_t *value) {
    json_object_set_new(job->totals.sums, key, value);
}

// The tiles of each shot.

typedef struct {
    Cost cost;
    bool was_called;
} Lead;

static Outcome lead(void *user, Checkpointer *checkpointer) {
    Lead *leading = user;
    leading->was_called = true;
    Outcome outcome = ranks_agree(DONE);
    return outcome == DONE ? picture_share(checkpointer, &leading->cost) : outcome;
}

static Outcome lead_shot(Job *job, Lead *leading, bool has_pictures) {
    leading->was_called = !has_pictures;
    Outcome outcome = job_take(job);
    return leading->was_called ? outcome : ranks_agree(outcome);
}

static Outcome follow_shot(Job *job, long position) {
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
    Lead leading = {0};
    job->tracer = lead;
    job->user = &leading;
    Outcome outcome = DONE;
    for (long i = 0;
         i < series_length(job->rig.series) && outcome == DONE && !ranks_are_interrupted(); i++) {
        bool has_pictures = ranks_largest(rank_leads() && job_choose(job, i));
        if (rank_leads())
            outcome = lead_shot(job, &leading, has_pictures);
        else if (has_pictures)
            outcome = follow_shot(job, i);
        outcome = ranks_agree(outcome);
    }
    job->user = NULL;
    set_stat(job, "render_seconds", json_real(leading.cost.seconds));
    set_stat(job, "messages", json_integer(leading.cost.traffic.messages));
    set_stat(job, "message_bytes", json_integer(leading.cost.traffic.bytes));
    set_stat(job, "message_seconds", json_real(leading.cost.traffic.seconds));
    return outcome;
}

// The shots of a series.

// Times and counts add up. The rest is as on one of the ranks. Releases `theirs`.
static void add_totals(Job *job, json_t *theirs) {
    const char *key;
    json_t *value;
    json_object_foreach(job->totals.sums, key, value) {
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
        Parcel theirs = ranks_broadcast(rank, text, text ? strlen(text) : 0);
        if (rank_leads() && theirs.size > 0)
            add_totals(job, required(json_loads(theirs.bytes, 0, NULL)));
        free(theirs.bytes);
    }
    free(text);
    if (!rank_leads()) { // So that only rank 0 writes them.
        json_decref(job->totals.sums);
        job->totals.sums = NULL;
    }
}

static Outcome share_shots(Job *job) {
    Outcome outcome = ranks_agree(rig_aim(&job->rig, series_shot(job->rig.series, 0)));
    if (outcome == DONE)
        outcome = check_same_render(job->context, job->rig.render, true);
    if (outcome == DONE && rank_leads())
        job_choose(job, 0);
    if (outcome != DONE || (outcome = ranks_agree(rank_leads() ? job_start(job) : DONE)) != DONE)
        return outcome;
    job->has_started = true;

    Dealer dealer;
    rank_holds_its_tongue(false);
    dealer_start(&dealer, series_length(job->rig.series), NULL, INFINITY);
    for (Task task = {NO_TASK}; dealer_swap(&dealer, &task);) {
        job_choose(job, task.number);
        outcome = job_take(job);
        task.verdict = outcome == DONE && !interrupt_came() ? TASK_FINISHED : TASK_STOPS_ALL;
    }
    dealer_finish(&dealer);
    rank_holds_its_tongue(!rank_leads());
    outcome = ranks_agree(outcome);
    if (arguments_have(job->arguments, "--stats"))
        gather_totals(job);
    return outcome;
}

// The scenes of a batch.

static Outcome share_variants(Job *job) {
    Outcome outcome = check_same_variants(job->path, &job->variants);
    bool deals_shots = is_enough_to_deal((size_t)series_length(job->rig.series));
    for (size_t i = 0; i < job->variants.count && outcome == DONE && !ranks_are_interrupted();
         i++) {
        job_begin_variant(job, i);
        outcome = deals_shots ? share_shots(job) : share_tiles(job);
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

static Outcome deal_scenes(const Arguments *arguments, const Series *series, ir_context *context) {
    Outcome outcome = check_same_batch(arguments, context);
    if (outcome != DONE)
        return outcome;
    Dealer dealer;
    long failures = 0;
    rank_holds_its_tongue(false);
    dealer_start(&dealer, (long)arguments->file_count, NULL, INFINITY);
    for (Task task = {NO_TASK}; dealer_swap(&dealer, &task);) {
        failures += job_render(arguments, series, context, arguments->files[task.number]) != DONE;
        task.verdict = interrupt_came() ? TASK_STOPS_ALL : TASK_FINISHED;
    }
    dealer_finish(&dealer);
    rank_holds_its_tongue(!rank_leads());
    outcome = ranks_agree(failures > 0 ? FAILED : DONE);
    return jobs_outcome(arguments, (size_t)ranks_sum(failures), outcome);
}

Outcome scenes_share(const Arguments *arguments, ir_context *context) {
    Series series;
    Outcome outcome = series_plan(arguments, &series);
    if (outcome == DONE && rank_leads())
        outcome = jobs_check(arguments, &series, context);
    if ((outcome = ranks_agree(outcome)) == DONE)
        outcome = check_same_series(arguments, &series);
    if (outcome == DONE)
        outcome = is_enough_to_deal(arguments->file_count)
                      ? deal_scenes(arguments, &series, context)
                      : share_each_scene(arguments, &series, context);
    series_free(&series);
    return outcome;
}
