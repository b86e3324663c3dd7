// Little-endian numbers, from data that may end too soon.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Span;

// False where the part does not lie inside the whole.
static inline bool span_part(Span whole, uint64_t offset, uint64_t size, Span *part) {
    bool is_inside = offset <= whole.size && size <= whole.size - offset;
    *part = is_inside ? (Span){whole.data + offset, size} : (Span){whole.data, 0};
    return is_inside;
}

// A number of up to 8 bytes. Those past the end count as 0.
static inline uint64_t span_number(Span span, size_t offset, int bytes) {
    uint64_t number = 0;
    for (int i = 0; i < bytes && offset + i < span.size; i++)
        number |= (uint64_t)span.data[offset + i] << 8 * i;
    return number;
}

static inline float span_float(Span span, size_t offset) {
    uint32_t bits = (uint32_t)span_number(span, offset, sizeof bits);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}
