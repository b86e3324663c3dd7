// A 64-bit hash that tells whether content has changed. It is XXH64, whose values are fixed by its
// specification, so they may be stored. It is no defence against forgery.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t Digest;

// Each continues from `seed`, which may be 0 or another digest.
Digest digest_bytes(Digest seed, const void *bytes, size_t size);

static inline Digest digest_text(Digest seed, const char *text) {
    return digest_bytes(seed, text, strlen(text));
}

static inline Digest digest_number(Digest seed, uint64_t number) {
    return digest_bytes(seed, &number, sizeof number);
}
