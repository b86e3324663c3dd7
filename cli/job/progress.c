#include "job/progress.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BETWEEN_DRAWS 0.1
#define CLEAR_TO_END "\033[K"

double clock_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Short of the last column: a line that wraps cannot be drawn over.
static int usable_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

Progress progress_start(void) {
    return (Progress){.started = clock_seconds()};
}

void progress_draw(void *user, double fraction, uint64_t samples) {
    static const char full[] = "##############################";
    Progress *progress = user;
    double time = clock_seconds(), elapsed = time - progress->started;
    if (time - progress->drawn < SECONDS_BETWEEN_DRAWS || fraction <= 0)
        return;
    progress->drawn = time;

    int width = (int)strlen(full);
    long left = lround(ceil(elapsed * (1 - fraction) / fraction));
    char line[128];
    snprintf(line, sizeof line, "[%-*.*s] %3d%%  %.2f Msamples/s  %ld:%02ld left", width,
             (int)(fraction * width), full, (int)(100 * fraction), 1e-6 * (double)samples / elapsed,
             left / 60, left % 60);
    fprintf(stderr, "\r%.*s" CLEAR_TO_END, usable_columns(), line);
    fflush(stderr);
}

double progress_finish(const Progress *progress) {
    fputs("\r" CLEAR_TO_END, stderr);
    fflush(stderr);
    return clock_seconds() - progress->started;
}
