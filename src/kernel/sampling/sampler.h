// Random numbers as a function of pixel, sample, dimension and seed.
//
// A dimension here is one decision of a path, and gives a point of up to three coordinates. Each is
// its own Sobol sequence, Owen-scrambled, and shuffled so that dimensions do not correlate (Burley
// 2020, "Practical hash-based Owen scrambling"). The first 2^k samples of a pixel are therefore
// stratified in every dimension, whatever k is.
#pragma once

#include "kernel/lanes/vector.h"

// A path's dimensions: the camera's, and then DIMENSIONS_PER_VERTEX for each of its vertices.
enum { DIMENSION_PIXEL, DIMENSION_LENS, DIMENSION_TIME, CAMERA_DIMENSIONS };
#define DIMENSION_WAVELENGTHS UINT32_MAX // Apart, so that the others are the same as in RGB.
enum {
    DIMENSION_LIGHT,
    DIMENSION_DIRECTION,
    DIMENSION_ROULETTE,
    DIMENSION_MIX,
    DIMENSIONS_PER_VERTEX
};

typedef struct {
    vuint reversed_number; // The sample's, with its bits in reverse order.
    vuint pixel_seed;
} Sampler;

// Wellons's "lowbias32": a bijection in which each input bit stirs every output bit.
INLINE vuint hash32(vuint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// From the high bits, in [0, 1).
INLINE vfloat unit_float(vuint bits) {
    return to_float((vint)(bits >> 8)) * 0x1p-24f;
}

INLINE Sampler sampler_for(vuint pixel, vuint number, uint32_t seed) {
    return (Sampler){reverse_bits(number), hash32(hash32(pixel) + seed * 0x9e3779b9u)};
}

// Flips each bit by a hash of those below it: Owen's scramble, on a number whose bits are reversed
// (Laine and Karras 2011, with the constants of Vegdahl 2021).
INLINE vuint scramble_reversed(vuint x, vuint seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

// Sobol's second dimension, reversed. Its matrix is Pascal's triangle modulo 2, which factors into
// five shifts (Ahmed 2024). The first dimension, reversed, is the index itself.
INLINE vuint sobol_second_reversed(vuint index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0f0f0f0fu;
    index ^= index >> 8 & 0x00ff00ffu;
    return index ^ index >> 16;
}

// The third, whose polynomial is x^2 + x + 1. It takes a step for each bit of the index.
INLINE vuint sobol_third_reversed(vuint index) {
    vuint sum = {0};
    for (uint32_t column = 1, next = 3; any(index != 0); index >>= 1) {
        sum ^= -(index & 1) & column;
        uint32_t after = next ^ column ^ column << 2;
        column = next;
        next = after;
    }
    return sum;
}

#define SEED_STEP 0x9e3779b9u // Adding this to a sampler's seed moves it on by one dimension.

INLINE vuint dimension_seed(Sampler sampler, uint32_t dimension) {
    return hash32(sampler.pixel_seed + dimension * SEED_STEP);
}

INLINE vuint shuffled_index(vuint reversed_number, vuint seed) {
    return reverse_bits(scramble_reversed(reversed_number, seed));
}

INLINE vfloat scrambled_coordinate(vuint reversed, vuint seed) {
    return unit_float(reverse_bits(scramble_reversed(reversed, hash32(seed))));
}

INLINE V2 sample_2d(Sampler sampler, uint32_t dimension) {
    vuint seed = dimension_seed(sampler, dimension),
          index = shuffled_index(sampler.reversed_number, seed);
    return (V2){scrambled_coordinate(index, seed),
                scrambled_coordinate(sobol_second_reversed(index), ~seed)};
}

// The third coordinate of sample_2d's point. It is stratified together with the other two, so if it
// chooses among lamps or lobes, each of those still gets well-spread points.
INLINE vfloat sample_choice(Sampler sampler, uint32_t dimension) {
    vuint seed = dimension_seed(sampler, dimension);
    // Taking out the first sample's index leaves few bits, and only shifts the points' digits.
    vuint index =
        shuffled_index(sampler.reversed_number, seed) ^ shuffled_index(splat_uint(0u), seed);
    return scrambled_coordinate(sobol_third_reversed(index), seed + 1);
}

INLINE vfloat sample_1d(Sampler sampler, uint32_t dimension) {
    return sample_2d(sampler, dimension).x;
}

// For what happens any number of times at one vertex. Each time has a dimension of its own.
INLINE uint32_t repeated_dimension(uint32_t dimension, int time) {
    return dimension + ((uint32_t)(time + 1) << 16);
}

// Plain random numbers, for long loops in which strata would not repay their cost.
typedef struct {
    vuint state;
} Stream;

INLINE Stream stream_for(Sampler sampler, uint32_t dimension) {
    return (Stream){hash32(dimension_seed(sampler, dimension) ^ hash32(sampler.reversed_number))};
}

// Only the active lanes move on.
INLINE V2 stream_next(Stream *stream, vmask active) {
    stream->state += 0x9e3779b9u & (vuint)active;
    vuint bits = hash32(stream->state);
    return (V2){unit_float(bits), unit_float(hash32(bits))};
}
