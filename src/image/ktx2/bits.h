// Bits, from data that may end too soon.
#pragma once

#include "base/span.h"

// Reading goes on past the end, with zeros, so one check can follow many reads.
typedef struct {
    Span span;
    size_t position;
    bool is_damaged; // For a reader to set.
} Bits;

static inline bool bits_ok(const Bits *bits) {
    return !bits->is_damaged && bits->position <= 8 * bits->span.size;
}

// The next 17 bits or more, with the first one lowest.
static inline uint32_t bits_peek(const Bits *bits) {
    return (uint32_t)span_number(bits->span, bits->position / 8, 3) >> bits->position % 8;
}

// Up to 16.
static inline uint32_t bits_read(Bits *bits, int count) {
    uint32_t value = bits_peek(bits) & ((1u << count) - 1);
    bits->position += count;
    return value;
}
