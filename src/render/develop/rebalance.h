// Gives a denoised picture back the light that the denoiser took.
//
// A network takes rare, bright samples for outliers, and so darkens a room that only they light.
// The noisy picture is right on average. From the whole picture down to an eighth of its side, the
// denoised one is scaled toward it, wherever they differ by more than the noise can explain.
#pragma once

#include <stdint.h>

#include "render/develop/denoiser.h"

// `result` is that of `work`. Only pixels whose mark has the bit `counts` take part. False when
// memory is out.
bool rebalance(const Denoising *work, float *result, const uint8_t *marks, uint8_t counts);
