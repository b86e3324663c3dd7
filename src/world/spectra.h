// The tables of a spectral render, as the kernel reads them.
//
// The visible range is cut into bands of equal importance, and a path carries a set of four that
// lie a quarter of the way apart. So any function of wavelength is one 16-byte row for each set.
#pragma once

#include "base/buffer.h"

enum { SET_SIZE = 4, SET_COUNT = 128, BAND_COUNT = SET_SIZE * SET_COUNT };

// Light is carried relative to D65, so white is 1 at every wavelength, as it is in RGB.
typedef struct {
    float nanometres[SET_SIZE];
    float red[SET_SIZE], green[SET_SIZE], blue[SET_SIZE]; // What a light of 1 in each adds.
} WavelengthSet;

// A spectrum that the scene gives outright. Wherever it is used, its colour is among the factors of
// an RGB value, and a spectral render trades that factor for the curve.
typedef struct {
    float color[3], unused; // No channel is 0.
    float at[SET_COUNT][SET_SIZE];
} Curve;

enum { NO_CURVE = 0 }; // Curve 0 is flat and white.

// The grid of colours that have fitted spectra. Along each channel, knot i is at (i / KNOT_GAPS)^2.
enum { KNOT_GAPS = 8, KNOTS = KNOT_GAPS + 1 };

#define QUADRATIC_VARIABLE(nanometres) (((nanometres)-560) * (1.f / 170))

// The spectrum is (1 + x / sqrt(1 + x^2)) / 2, where x is this.
typedef struct {
    float terms[3], unused; // From the constant up.
} Quadratic;

// Empty in an RGB render.
typedef struct {
    BUFFER(WavelengthSet) sets;
    BUFFER(Curve) curves;
    BUFFER(Quadratic) quadratics; // [red][green][blue]
} Spectra;
