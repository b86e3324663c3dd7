// A one-line progress bar on stderr, with the rate and the time left.
#pragma once

#include "irradia.h"

typedef struct {
    double started, drawn; // Seconds.
} Progress;

// On a clock that never goes back.
double clock_seconds(void);

Progress progress_start(void);

// Takes a Progress as its `user`.
ir_progress_function progress_draw;

// Clears the line, and gives the seconds since the start.
double progress_finish(const Progress *progress);
