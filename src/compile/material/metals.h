// Measured metals.
#pragma once

#include "base/vec.h"

enum { METAL_SAMPLES = 41 };

// The complex index eta + ik: for red, green and blue, and from 380 to 780 nm in steps of 10.
typedef struct {
    Vec3 eta, k;
    float eta_samples[METAL_SAMPLES], k_samples[METAL_SAMPLES];
} MeasuredMetal;

// By its position, from 1, among the `preset` words.
const MeasuredMetal *metal_preset(int preset);
