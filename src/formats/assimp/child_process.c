#include "formats/assimp/child_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/list.h"
#include "base/system.h"

// A crash must not reach the host's handlers, its terminal or its disk. Where the host has lower
// limits already, they stay.
static void isolate(unsigned cpu_seconds, size_t address_space) {
    static const int faults[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        signal(faults[i], SIG_DFL);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){cpu_seconds, cpu_seconds});
    struct rlimit before;
    if (getrlimit(RLIMIT_AS, &before) == 0 && address_space < before.rlim_cur)
        setrlimit(RLIMIT_AS, &(struct rlimit){address_space, address_space});
}

// The answer comes through a pipe, as a host that reaps children itself would take the status.
ChildOutcome run_in_child(bool (*task)(void *context), void *context, unsigned cpu_seconds,
                          size_t bytes) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return CHILD_NOT_STARTED;
    char outcome;
    size_t address_space = system_mapped_bytes() + bytes;
    pid_t child = fork();
    if (child == 0) {
        int answer = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1);
        isolate(cpu_seconds, address_space);
        errno = 0;
        outcome = !task(context) && errno == ENOMEM ? CHILD_OUT_OF_MEMORY : CHILD_RETURNED;
        _exit(write(answer, &outcome, 1) != 1);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (child < 0)
        outcome = CHILD_NOT_STARTED;
    else if (read(ends[0], &outcome, 1) != 1)
        outcome = CHILD_DIED;
    close(ends[0]);
    close(ends[1]);
    return (ChildOutcome)outcome;
}
