#include "checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interrupt.h"

#define USUAL_INTERVAL 60

double checkpoint_interval(const Arguments *arguments) {
    const char *text = arguments_value(arguments, "--checkpoint-every");
    if (!text)
        return USUAL_INTERVAL;
    char *end;
    double seconds = strtod(text, &end);
    return *end ? NAN : seconds;
}

Part checkpoint_part(const Arguments *arguments) {
    const char *text = arguments_value(arguments, "--part");
    if (!text || text[strspn(text, "0123456789/")])
        return (Part){0};
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    unsigned long long count = *end == '/' ? strtoull(end + 1, &end, 10) : 0;
    bool is_sound = !*end && number >= 1 && number <= count && count <= UINT32_MAX;
    return is_sound ? (Part){(uint32_t)number - 1, (uint32_t)count} : (Part){0};
}

static Outcome check_part(const Arguments *arguments) {
    if (checkpoint_part(arguments).count == 0)
        return stop(WRONG_USAGE, "--part must be K/N with K from 1 to N, such as 2/8");
    if (!arguments_have(arguments, "--checkpoint"))
        return stop(WRONG_USAGE, "--part needs --checkpoint FILE, to keep the part in");
    if (arguments_have(arguments, "-o") && !arguments_have(arguments, "--quiet"))
        say("warning: a part makes no picture, so -o is ignored; give it to irradia merge");
    return DONE;
}

Outcome checkpoint_check_options(const Arguments *arguments) {
    if (arguments_have(arguments, "--part") && check_part(arguments) != DONE)
        return WRONG_USAGE;
    if (arguments_have(arguments, "--checkpoint-every") &&
        !arguments_have(arguments, "--checkpoint"))
        return stop(WRONG_USAGE, "--checkpoint-every needs --checkpoint FILE");
    return checkpoint_interval(arguments) > 0
               ? DONE
               : stop(WRONG_USAGE, "--checkpoint-every must be a number of seconds above 0");
}

Outcome checkpoint_open(const Keeper *keeper) {
    if (!keeper->path)
        return DONE;
    ir_status status = ir_checkpoint_lock(keeper->context, keeper->path);
    if (status == IR_OK && keeper->part.count > 0)
        status = ir_render_set_part(keeper->render, keeper->part.number, keeper->part.count);
    if (status == IR_OK && access(keeper->path, F_OK) == 0)
        status = ir_render_load_state(keeper->render, keeper->path);
    if (status == IR_OK)
        status = ir_render_save_state(keeper->render, keeper->path);
    return outcome_of(keeper->context, status);
}

void checkpoint_close(const Keeper *keeper) {
    if (keeper->path)
        ir_checkpoint_unlock(keeper->context, keeper->path);
}

// State can only be saved between runs, so the run is cancelled when a save is due.
static void watch(void *user, double fraction, uint64_t samples) {
    Keeper *keeper = user;
    if (!keeper->has_started && keeper->path)
        keeper->earlier_samples = samples;
    keeper->has_started = true;
    if (keeper->progress)
        progress_draw(keeper->progress, fraction, samples - keeper->earlier_samples);
    if (keeper->path && clock_seconds() >= keeper->due)
        ir_render_cancel(keeper->render);
}

// A disk that fills during the night costs the checkpoints, but not the picture.
void checkpoint_keep(Keeper *keeper) {
    bool has_failed = keeper->path && ir_render_save_state(keeper->render, keeper->path) != IR_OK;
    if (has_failed && !keeper->has_failed)
        say("%s", ir_error(keeper->context));
    keeper->has_failed = has_failed;
}

Outcome checkpoint_run(Keeper *keeper) {
    ir_render_on_progress(keeper->render, watch, keeper);
    ir_status status;
    do {
        keeper->due = clock_seconds() + keeper->interval;
        status = ir_render_run(keeper->render);
        if (status == IR_OK || status == IR_CANCELLED)
            checkpoint_keep(keeper);
    } while (status == IR_CANCELLED && !interrupt_came());
    ir_render_on_progress(keeper->render, NULL, NULL);
    if (status == IR_OK && keeper->part.count > 0)
        status =
            interrupt_came() ? IR_CANCELLED : ir_render_save_part(keeper->render, keeper->path);
    return status == IR_CANCELLED ? INTERRUPTED : outcome_of(keeper->context, status);
}
