#include "base/spelling.h"

#include <stdio.h>
#include <string.h>

#include "base/list.h"

enum {
    LONGEST = 64,        // Letters past this many are not compared.
    FARTHEST_SLIP = 400, // A name at a greater distance is another word, not a mistyped one.
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Levenshtein's distance, in which a change counts as a removal and an insertion. A name that
// contains the other, as "base_color" does "color", then beats one that is merely as short.
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST), row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t kept = lower_case(a[i]) == lower_case(b[j]) ? diagonal : diagonal + 2;
            diagonal = row[j + 1];
            row[j + 1] = smaller(kept, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return 1000 * row[b_length] / (a_length + b_length + 1); // For each thousand letters.
}

// What other renderers call things.
static bool is_synonym(const char *typed, const char *known) {
    static const char *const pairs[][2] = {
        {"position", "center"},    {"position", "from"},     {"position", "translate"},
        {"location", "center"},    {"location", "from"},     {"location", "translate"},
        {"eye", "from"},           {"target", "at"},         {"look_at", "at"},
        {"samples", "spp"},        {"max_depth", "bounces"}, {"width", "size"},
        {"height", "size"},        {"resolution", "size"},   {"intensity", "irradiance"},
        {"intensity", "strength"}, {"albedo", "color"},      {"file", "path"},
        {"rotate", "transform"},   {"scale", "transform"},   {"dielectric", "glass"},
        {"conductor", "metal"},    {"mirror", "metal"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(typed, pairs[i][0]) == 0 && strcmp(known, pairs[i][1]) == 0)
            return true;
    return false;
}

void spelling_offer(Spelling *spelling, const char *known) {
    size_t distance =
        is_synonym(spelling->typed, known) ? 0 : edit_distance(spelling->typed, known);
    if (spelling->length < sizeof spelling->advice)
        spelling->length += (size_t)snprintf(spelling->advice + spelling->length,
                                             sizeof spelling->advice - spelling->length, "%s%s",
                                             spelling->nearest ? ", " : "choose from ", known);
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = known;
        spelling->distance = distance;
    }
}

bool spelling_is_near(const Spelling *spelling) {
    return spelling->nearest && spelling->distance <= FARTHEST_SLIP;
}

const char *spelling_advice(Spelling *spelling) {
    static const char more[] = ", ...";
    char *advice = spelling->advice, *last = NULL;
    if (spelling->length >= sizeof spelling->advice)
        last = memrchr(advice, ',', sizeof spelling->advice - sizeof more);
    if (last)
        memcpy(last, more, sizeof more);
    if (spelling_is_near(spelling))
        snprintf(advice, sizeof spelling->advice, "did you mean '%.100s'?", spelling->nearest);
    return advice;
}
