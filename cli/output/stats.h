// What --stats reports.
#pragma once

#include "messages.h"

// The stats of a scene's pictures so far. It starts as zeros.
typedef struct {
    json_t *sums, *last;
    long builds; // Of renders, when `last` was taken.
} Totals;

// Adds the picture that the render has just made, and saved in that time.
Outcome totals_add(Totals *totals, ir_context *context, ir_render *render, long builds,
                   double save_seconds);
void totals_free(Totals *totals);
