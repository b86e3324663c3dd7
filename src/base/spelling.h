// Says what a name that is not known may have been meant for.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; // NULL until a name has been offered.
    size_t distance;
    char advice[400];
    size_t length; // Of the list of names in `advice`, which may have run past its end.
} Spelling;

void spelling_offer(Spelling *spelling, const char *known);

// Whether what was typed looks like a slip for one of the names offered.
bool spelling_is_near(const Spelling *spelling);

// Asks whether the nearest name was meant or, if none is near, lists them. Call it once, at the
// end.
const char *spelling_advice(Spelling *spelling);
