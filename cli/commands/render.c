// irradia SCENE...
#include "commands/commands.h"
#include "job/interrupt.h"
#include "job/job.h"

static Outcome render_scenes(const Arguments *arguments, const Series *series,
                             ir_context *context) {
    interrupt_install(true);
    Outcome outcome = DONE;
    size_t failures = 0;
    for (size_t i = 0; i < arguments->file_count && !interrupt_came(); i++) {
        outcome = job_render(arguments, series, context, arguments->files[i]);
        failures += outcome != DONE;
    }
    return jobs_outcome(arguments, failures, outcome);
}

Outcome run_render(const Arguments *arguments, ir_context *context) {
    Series series;
    Outcome outcome = series_plan(arguments, &series);
    if (outcome == DONE)
        outcome = jobs_check(arguments, &series, context);
    if (outcome == DONE)
        outcome = render_scenes(arguments, &series, context);
    series_free(&series);
    return outcome;
}
