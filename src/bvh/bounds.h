// Boxes as the builder handles them: four floats to a corner, so that each is one register.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Int4 __attribute__((vector_size(16)));

// C has no operator for these two, and GCC does not find the instruction from a comparison.
static inline Float4 min4(Float4 a, Float4 b) {
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return (Float4)(((a < b) & (Int4)a) | (~(a < b) & (Int4)b));
#endif
}

static inline Float4 max4(Float4 a, Float4 b) {
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return (Float4)(((a > b) & (Int4)a) | (~(a > b) & (Int4)b));
#endif
}

static inline Float4 sqrt4(Float4 x) {
    return (Float4){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

static inline Float4 splat4(float x) {
    return (Float4){x, x, x, x};
}

// A point and the float that follows it in its record.
static inline Float4 load4(const void *from) {
    Float4 x;
    memcpy(&x, from, sizeof x);
    return x;
}

static inline Float4 xyz_only(Float4 x) {
    return (Float4)((Int4)x & (Int4){-1, -1, -1, 0});
}

static inline float largest3(Float4 x) {
    float xy = x[0] > x[1] ? x[0] : x[1];
    return xy > x[2] ? xy : x[2];
}

static inline Float4 abs4(Float4 x) {
    return (Float4)((Int4)x & INT32_MAX);
}

static inline Float4 cross4(Float4 a, Float4 b) {
    Float4 turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) -
                    b * __builtin_shufflevector(a, a, 1, 2, 0, 3);
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

static inline float length4(Float4 x) {
    x *= x;
    return sqrtf(x[0] + x[1] + x[2]);
}

typedef struct {
    Float4 low, high;
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){splat4(INFINITY), splat4(-INFINITY)};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){min4(a.low, b.low), max4(a.high, b.high)};
}

static inline Bounds bounds_grow(Bounds a, Float4 point) {
    return bounds_union(a, (Bounds){point, point});
}

// Grown on every side by a share of its largest coordinate.
static inline Bounds bounds_padded(Bounds a, float share) {
    Float4 low = xyz_only(a.low), high = xyz_only(a.high);
    float padding = share * largest3(max4(-low, high));
    return (Bounds){low - padding, high + padding};
}

static inline float bounds_half_area(Bounds a) {
    Float4 size = xyz_only(a.high) - xyz_only(a.low);
    Float4 faces = size * __builtin_shufflevector(size, size, 1, 2, 0, 3);
    return faces[0] + faces[1] + faces[2];
}

// Its edges need not be at right angles.
typedef struct {
    Float4 center, half_edges[3];
} OrientedBox;

static inline float oriented_half_area(const OrientedBox *box) {
    const Float4 *edges = box->half_edges;
    return 4 * (length4(cross4(edges[0], edges[1])) + length4(cross4(edges[1], edges[2])) +
                length4(cross4(edges[2], edges[0])));
}
