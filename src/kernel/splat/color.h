// A splat's colour from a direction, and how a Hit carries that of a ray's blend.
#pragma once

#include "kernel/lanes/lane_math.h"
#include "kernel/lanes/vector.h"
#include "world/splats.h"

typedef float Rgb __attribute__((vector_size(16)));

// The real spherical harmonics up to degree 3, in the order and with the signs that captures use.
// The constant term is the colour itself. They are scaled for a Harmonic's steps.
INLINE void harmonics_toward(const float direction[3], float basis[MOST_HARMONICS]) {
    float x = direction[0], y = direction[1], z = direction[2], xx = x * x, yy = y * y, zz = z * z;
    const float values[MOST_HARMONICS] = {1,
                                          -0.48860251f * y,
                                          0.48860251f * z,
                                          -0.48860251f * x,
                                          1.09254843f * x * y,
                                          -1.09254843f * y * z,
                                          0.31539157f * (2 * zz - xx - yy),
                                          -1.09254843f * x * z,
                                          0.54627422f * (xx - yy),
                                          -0.59004359f * y * (3 * xx - yy),
                                          2.89061144f * x * y * z,
                                          -0.45704580f * y * (4 * zz - xx - yy),
                                          0.37317633f * z * (2 * zz - 3 * xx - 3 * yy),
                                          -0.45704580f * x * (4 * zz - xx - yy),
                                          1.44530572f * z * (xx - yy),
                                          -0.59004359f * x * (xx - 3 * yy)};
    for (int i = 0; i < MOST_HARMONICS; i++)
        basis[i] = values[i] / HARMONIC_STEPS;
}

INLINE const Harmonic *harmonics_of(const Splats *splats, const Capture *capture, uint32_t number) {
    return &splats->harmonics
                .items[capture->first_harmonic + (size_t)number * capture->harmonic_count];
}

// It is sRGB-encoded.
INLINE Rgb splat_color(const Harmonic *terms, uint32_t count, const float basis[MOST_HARMONICS]) {
    typedef int16_t Narrow __attribute__((vector_size(8), may_alias));
    typedef int32_t Wide __attribute__((vector_size(16)));
    Rgb sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        Narrow term = *(const Narrow *)&terms[i];
        sum += basis[i] * __builtin_convertvector((Wide){term[0], term[1], term[2], term[3]}, Rgb);
    }
    return (Rgb)((Wide)sum & (sum > 0));
}

INLINE vfloat decode_srgb(vfloat x) {
    return vselect(x <= 0.04045f, x * (1 / 12.92f), vpow((x + 0.055f) * (1 / 1.055f), splat(2.4f)));
}

// Red and blue are a Hit's u and v, but for their last bits, which hold green's first.
enum { LENT_BITS = 10, LENT_MASK = (1 << LENT_BITS) - 1, GREEN_SHIFT = 31 - 2 * LENT_BITS };

INLINE V2 pack_radiance(V3 rgb) {
    vint green = ((vint)rgb.y + (1 << (GREEN_SHIFT - 1))) >> GREEN_SHIFT;
    return (V2){(vfloat)((((vint)rgb.x + LENT_MASK / 2) & ~LENT_MASK) | green >> LENT_BITS),
                (vfloat)((((vint)rgb.z + LENT_MASK / 2) & ~LENT_MASK) | (green & LENT_MASK))};
}

INLINE V3 unpack_radiance(V2 packed) {
    vint u = (vint)packed.x, v = (vint)packed.y;
    vint green = ((u & LENT_MASK) << LENT_BITS | (v & LENT_MASK)) << GREEN_SHIFT;
    return (V3){(vfloat)(u & ~LENT_MASK), (vfloat)green, (vfloat)(v & ~LENT_MASK)};
}
