#include "job/job.h"

#include <stdlib.h>
#include <unistd.h>

#include "job/interrupt.h"
#include "output/clashes.h"
#include "output/finished.h"
#include "output/inputs.h"
#include "output/json_file.h"
#include "output/metadata.h"
#include "output/save_cameras.h"
#include "series/neighbors.h"

Outcome jobs_check(const Arguments *arguments, const Series *series, ir_context *context) {
    if (arguments->file_count == 0)
        return stop(WRONG_USAGE, "name a scene or model to render; see irradia --help");
    if (clashes_check(arguments, series, context) != DONE ||
        checkpoint_check_options(arguments) != DONE ||
        (!arguments_have(arguments, "--part") && outputs_check_passes(arguments) != DONE))
        return WRONG_USAGE;
    return inputs_check_none_replaced(arguments, series, context);
}

Outcome jobs_outcome(const Arguments *arguments, size_t failures, Outcome last) {
    if (interrupt_came())
        return last == DONE ? INTERRUPTED : last;
    if (arguments->file_count > 1 && failures > 0)
        return stop(FAILED, "%zu of %zu scenes failed", failures, arguments->file_count);
    return last;
}

Job job_open(const Arguments *arguments, const Series *series, ir_context *context,
             const char *path) {
    bool is_quiet = arguments_have(arguments, "--quiet");
    SceneVariants variants = variants_to_render(arguments, context, path);
    Job job = {arguments,
               context,
               path,
               variants,
               {arguments, series, context, path},
               .warnings = series_is_numbered(series) ? json_object() : NULL,
               .part = checkpoint_part(arguments),
               .skips_existing = arguments_have(arguments, "--skip-existing"),
               .shows_progress = isatty(STDERR_FILENO) && !is_quiet};
    show_warnings(context, is_quiet, job.warnings);
    return job;
}

void job_close(Job *job) {
    show_warnings(job->context, arguments_have(job->arguments, "--quiet"), NULL);
    json_decref(job->warnings);
    rig_free(&job->rig);
    outputs_free(&job->outputs);
    scene_variants_free(&job->variants);
}

void job_begin_variant(Job *job, size_t position) {
    const SceneVariant *variant = job->rig.variant = &job->variants.items[position];
    job->rig.keeps_scene = position + 1 < job->variants.count;
    job->journal = journal_open(job->arguments, job->rig.series, variant);
    job->totals = (Totals){0};
    job->has_started = false;
}

Outcome job_end_variant(Job *job, Outcome so_far) {
    if (job->totals.sums && json_file_write(job->outputs.stats, job->totals.sums) != DONE)
        so_far = FAILED;
    totals_free(&job->totals);
    journal_free(&job->journal);
    return so_far;
}

bool job_choose(Job *job, long position) {
    job->shot = series_shot(job->rig.series, position);
    outputs_free(&job->outputs);
    job->outputs = outputs_of(job->arguments, job->rig.series, job->rig.variant, job->shot.number);
    while (job->part.count > 0 && job->outputs.picture_count > 0) // A part makes none.
        free(job->outputs.pictures[--job->outputs.picture_count]);
    const char *checkpoint = job->outputs.checkpoint;
    job->choice_outcome = DONE;
    if (journal_has(&job->journal, job->shot, checkpoint))
        job->choice_outcome = finished_drop_listed(job->arguments, &job->outputs);
    else if (job->skips_existing)
        job->choice_outcome = finished_drop(
            &job->rig, job->shot, checkpoint && access(checkpoint, F_OK) == 0, &job->outputs);
    return job->choice_outcome == DONE && job->outputs.picture_count > 0;
}

static Outcome prepare(Job *job) {
    Outcome outcome = rig_aim(&job->rig, job->shot);
    if (outcome == DONE && outputs_get_folders(job->arguments, job->rig.series))
        outputs_make_folders(&job->outputs, job->rig.passes);
    for (size_t i = 0; outcome == DONE && i < job->outputs.picture_count; i++)
        outcome = outcome_of(job->context,
                             ir_render_check_path(job->rig.render, job->outputs.pictures[i]));
    return outcome;
}

static Outcome trace(const Job *job, Checkpointer *checkpointer) {
    if (job->tracer)
        return job->tracer(job->user, checkpointer);
    if (!job->shows_progress)
        return checkpoint_run(checkpointer);
    Progress progress = progress_start();
    checkpointer->progress = &progress;
    Outcome outcome = checkpoint_run(checkpointer);
    checkpointer->progress = NULL;
    double seconds = progress_finish(&progress);
    const Series *series = job->rig.series;
    if (outcome == DONE && series_length(series) > 1)
        say("rendered %ld of %ld from %s in %.1f s",
            job->shot.number - series_shot(series, 0).number + 1, series_length(series), job->path,
            seconds);
    else if (outcome == DONE)
        say("rendered %s in %.1f s", job->path, seconds);
    return outcome;
}

// What an interrupted run left in place of this picture, unless the scene reads it.
static void remove_partial(const Job *job, const char *path) {
    char *partial = partial_path(path);
    if (picture_was_interrupted(partial) && ir_render_check_path(job->rig.render, partial) == IR_OK)
        picture_remove(job->rig.render, partial, job->rig.passes);
    free(partial);
}

// In a batch or a series, a file under its own name is expected to be finished.
static bool needs_partial_name(const Job *job, const char *path) {
    return job->skips_existing || series_length(job->rig.series) > 1 ||
           job->arguments->file_count > 1 || job->variants.count > 1 ||
           (picture_exists(path) && !picture_was_interrupted(path));
}

// INTERRUPTED, with nothing written, if that comes while a finished picture is being denoised.
static Outcome save_picture(const Job *job, const char *path, bool is_finished) {
    if (!is_finished && is_flow_file(path))
        return DONE;
    char *other_path = !is_finished && needs_partial_name(job, path) ? partial_path(path) : NULL;
    path = other_path ? other_path : path;
    ir_status status = (is_finished ? ir_render_save : ir_render_save_draft)(job->rig.render, path);
    Outcome outcome = status == IR_CANCELLED ? INTERRUPTED : outcome_of(job->context, status);
    if (outcome == DONE)
        metadata_attach(job->rig.render, path, !is_finished, job->skips_existing);
    if (outcome == DONE && !is_finished)
        say("interrupted; saved the picture so far as %s", path);
    else if (outcome == DONE && job->shows_progress)
        say("saved %s", path);
    if (outcome == DONE && is_finished)
        remove_partial(job, path);
    free(other_path);
    return outcome;
}

// One file that cannot be written does not cost the user the others.
static Outcome trace_and_save(Job *job, Checkpointer *checkpointer) {
    journal_remove_finished_checkpoint(&job->journal);
    Outcome tracing = trace(job, checkpointer);
    if (tracing != DONE && tracing != INTERRUPTED)
        return tracing;
    Outcome outcome = checkpointer->has_failed ? FAILED : DONE;
    double start = clock_seconds();
    for (size_t i = 0; i < job->outputs.picture_count; i++) {
        const char *path = job->outputs.pictures[i];
        Outcome saving =
            tracing == DONE && !interrupt_came() ? save_picture(job, path, true) : INTERRUPTED;
        if (saving == INTERRUPTED) {
            tracing = INTERRUPTED;
            saving = save_picture(job, path, false);
        }
        if (saving != DONE)
            outcome = FAILED;
    }
    if (outcome == DONE && tracing == DONE)
        outcome = journal_add(&job->journal, job->shot, job->outputs.checkpoint);
    if (job->outputs.stats && totals_add(&job->totals, job->context, job->rig.render,
                                         job->rig.builds, clock_seconds() - start) != DONE)
        outcome = FAILED;
    return outcome;
}

// The cameras are saved first, so that a series that is cut short has them.
Outcome job_start(Job *job) {
    const Outputs *outputs = &job->outputs;
    job->has_started = true;
    Outcome outcome = prepare(job);
    if (outcome != DONE)
        return outcome;
    if (job->rig.variant->is_one_of_all && !job->rig.variant->choice &&
        !arguments_have(job->arguments, "--quiet"))
        say("%s has no variants, so it is rendered once, as it is", job->path);
    if (json_file_check(&job->rig, "--stats", outputs->stats) != DONE ||
        json_file_check(&job->rig, "--save-cameras", outputs->cameras) != DONE ||
        (job->journal.path &&
         outcome_of(job->context, ir_render_check_output(job->rig.render, job->journal.path)) !=
             DONE) ||
        journal_begin(&job->journal, job->context) != DONE)
        return FAILED;
    bool keeps_pictures = job->journal.saved; // Those that --skip-existing keeps have been checked.
    return outputs->cameras ? save_cameras(&job->rig, outputs->cameras, keeps_pictures) : DONE;
}

Outcome job_take(Job *job) {
    bool has_work = job->outputs.picture_count > 0 || job->part.count > 0;
    if (job->choice_outcome != DONE)
        return job->choice_outcome;
    bool lacks_cameras = job->outputs.cameras && access(job->outputs.cameras, F_OK) != 0;
    Outcome outcome = !job->has_started && (has_work || lacks_cameras) ? job_start(job) : DONE;
    if (outcome != DONE || !has_work || (outcome = prepare(job)) != DONE ||
        (outcome = neighbors_attach(&job->rig, job->shot, &job->outputs)) != DONE)
        return outcome;
    interrupt_watch(job->rig.render);
    Checkpointer checkpointer = {job->context, job->rig.render, job->outputs.checkpoint,
                                 checkpoint_interval(job->arguments), job->part};
    if ((outcome = checkpoint_open(&checkpointer)) == DONE)
        outcome = trace_and_save(job, &checkpointer);
    checkpoint_close(&checkpointer);
    interrupt_watch(NULL);
    return outcome;
}

Outcome job_render(const Arguments *arguments, const Series *series, ir_context *context,
                   const char *path) {
    Job job = job_open(arguments, series, context, path);
    Outcome outcome = DONE;
    for (size_t v = 0; v < job.variants.count && outcome == DONE && !interrupt_came(); v++) {
        job_begin_variant(&job, v);
        for (long i = 0; i < series_length(series) && outcome == DONE && !interrupt_came(); i++) {
            job_choose(&job, i);
            outcome = job_take(&job);
        }
        outcome = job_end_variant(&job, outcome);
    }
    job_close(&job);
    return outcome;
}
