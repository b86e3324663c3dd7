#include "job/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "messages.h"

static _Atomic(ir_render *) watched;
static atomic_bool came, exits_when_idle;
static atomic_int handlers_running; // A signal may land on any of the library's threads.

// A second signal does no more than the first, because `timeout` and some shells send two.
static void on_signal(__attribute__((unused)) int number) {
    handlers_running++;
    ir_render *render = watched;
    if (!render && exits_when_idle)
        _exit(INTERRUPTED);
    came = true;
    if (render)
        ir_render_cancel(render);
    handlers_running--;
}

void interrupt_install(bool may_exit) {
    exits_when_idle = may_exit;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // As under nohup.
        sigaction(SIGHUP, &action, NULL);
}

void interrupt_watch(ir_render *render) {
    watched = render;
    if (render && came)
        ir_render_cancel(render);
    while (handlers_running > 0)
        continue;
}

bool interrupt_came(void) {
    return came;
}

void interrupt_note(void) {
    came = true;
}
