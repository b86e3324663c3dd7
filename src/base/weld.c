#include "base/weld.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/system.h"

static uint64_t hash_words(const char *key, size_t words) {
    uint64_t hash = 0;
    for (size_t i = 0; i < words; i++) {
        uint32_t word;
        memcpy(&word, key + i * sizeof word, sizeof word);
        hash = hash64(hash ^ word);
    }
    return hash;
}

uint32_t *weld_keys(const void *keys, size_t words, size_t count) {
    enum { LOOKAHEAD = 16 }; // Far enough to hide a cache miss in the table.
    size_t key_size = words * sizeof(uint32_t), capacity = count + count / 2 + 1;
    uint32_t *slots = calloc(capacity, sizeof *slots); // A key's position plus 1.
    uint32_t *firsts = slots ? malloc((count + 1) * sizeof *firsts) : NULL;
    if (firsts) {
        system_prefer_huge_pages(slots, capacity * sizeof *slots);
        system_prefer_huge_pages(firsts, count * sizeof *firsts);
    }
    const char *bytes = keys;
    for (size_t i = 0; firsts && i < count; i++) // For now, where each search starts.
        firsts[i] = (uint32_t)((hash_words(bytes + i * key_size, words) >> 33) * capacity >> 31);
    for (size_t i = 0; firsts && i < count; i++) {
        if (i + LOOKAHEAD < count)
            __builtin_prefetch(&slots[firsts[i + LOOKAHEAD]]);
        size_t at = firsts[i];
        while (slots[at] &&
               memcmp(bytes + (slots[at] - 1) * key_size, bytes + i * key_size, key_size) != 0)
            at = at + 1 < capacity ? at + 1 : 0;
        if (!slots[at])
            slots[at] = (uint32_t)i + 1;
        firsts[i] = slots[at] - 1;
    }
    free(slots);
    return firsts;
}

uint32_t *weld_points(const float *points, size_t count) {
    float *keys = calloc(count + 1, 3 * sizeof *keys);
    for (size_t i = 0; keys && i < 3 * count; i++)
        keys[i] = points[i] + 0;
    uint32_t *firsts = keys ? weld_keys(keys, 3, count) : NULL;
    free(keys);
    return firsts;
}
