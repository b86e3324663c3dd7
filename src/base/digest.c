#include "base/digest.h"

static const uint64_t prime1 = 0x9e3779b185ebca87u, prime2 = 0xc2b2ae3d27d4eb4fu,
                      prime3 = 0x165667b19e3779f9u, prime4 = 0x85ebca77c2b2ae63u,
                      prime5 = 0x27d4eb2f165667c5u;

static uint64_t rotate(uint64_t x, int bits) {
    return x << bits | x >> (64 - bits);
}

static uint64_t load(const unsigned char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

static uint64_t absorb(uint64_t lane, uint64_t word) {
    return rotate(lane + word * prime2, 31) * prime1;
}

static uint64_t digest_stripes(Digest seed, const unsigned char *bytes, size_t count) {
    uint64_t a = seed + prime1 + prime2, b = seed + prime2, c = seed, d = seed - prime1;
    for (; count > 0; count--, bytes += 32) {
        a = absorb(a, load(bytes, 8));
        b = absorb(b, load(bytes + 8, 8));
        c = absorb(c, load(bytes + 16, 8));
        d = absorb(d, load(bytes + 24, 8));
    }
    uint64_t sum = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    sum = (sum ^ absorb(0, a)) * prime1 + prime4;
    sum = (sum ^ absorb(0, b)) * prime1 + prime4;
    sum = (sum ^ absorb(0, c)) * prime1 + prime4;
    return (sum ^ absorb(0, d)) * prime1 + prime4;
}

Digest digest_bytes(Digest seed, const void *bytes, size_t size) {
    const unsigned char *all = bytes;
    uint64_t sum = (size >= 32 ? digest_stripes(seed, all, size / 32) : seed + prime5) + size;
    size_t at = size - size % 32;
    for (; size - at >= 8; at += 8)
        sum = rotate(sum ^ absorb(0, load(all + at, 8)), 27) * prime1 + prime4;
    for (; size - at >= 4; at += 4)
        sum = rotate(sum ^ load(all + at, 4) * prime1, 23) * prime2 + prime3;
    for (; at < size; at++)
        sum = rotate(sum ^ all[at] * prime5, 11) * prime1;
    sum = (sum ^ sum >> 33) * prime2;
    sum = (sum ^ sum >> 29) * prime3;
    return sum ^ sum >> 32;
}
