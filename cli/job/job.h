// The work on one scene: each shot of each of its variants, from naming the files to saving them.
#pragma once

#include "job/checkpoint.h"
#include "output/stats.h"
#include "series/journal.h"
#include "series/rig.h"

// Takes a picture's samples in place of checkpoint_run, and with the same outcomes.
typedef Outcome Tracer(void *user, Checkpointer *checkpointer);

typedef struct {
    const Arguments *arguments;
    ir_context *context;
    const char *path;
    SceneVariants variants;
    Rig rig; // It has the current variant.
    Totals totals;
    Journal journal;
    json_t *warnings; // Those already printed, so that a series prints each once.
    Part part;
    bool skips_existing, shows_progress;
    bool has_started; // What is done once for the variant's whole series has been.

    Shot shot;              // The current one.
    Outputs outputs;        // Its files, without the pictures that are left alone.
    Outcome choice_outcome; // Of job_choose. job_take returns a failure.

    Tracer *tracer; // May be NULL.
    void *user;
} Job;

// The checks of a whole command that come before any render.
Outcome jobs_check(const Arguments *arguments, const Series *series, ir_context *context);

// Says how many scenes of a batch failed, and gives the command's outcome.
Outcome jobs_outcome(const Arguments *arguments, size_t failures, Outcome last);

// Nothing is read until a shot needs it.
Job job_open(const Arguments *arguments, const Series *series, ir_context *context,
             const char *path);

void job_close(Job *job);

// These go around the shots of each variant. The second writes the stats, and gives `so_far` unless
// that fails.
void job_begin_variant(Job *job, size_t position);
Outcome job_end_variant(Job *job, Outcome so_far);

// Makes the shot at that position the current one. Returns whether it has pictures to make.
bool job_choose(Job *job, long position);

// Checks and saves what the whole series shares. Otherwise job_take does so when it first has to.
Outcome job_start(Job *job);

// Renders and saves the current shot. An interruption that was handled well is DONE.
Outcome job_take(Job *job);

// Opens a job, takes each shot of each variant until one fails, and closes it.
Outcome job_render(const Arguments *arguments, const Series *series, ir_context *context,
                   const char *path);
