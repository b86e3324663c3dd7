// Firefly control that loses no light, for pictures that are not denoised.
//
// The film notes what indirect samples have above the clamp, as its excess. Here that is spread
// over pixels of like colour, in proportion to their light, as far as it takes for its noise not to
// show. Pixels only exchange light, so the picture's mean is the film's. With more samples it
// spreads less far, and the picture converges to the truth.
#pragma once

#include "render/render.h"

// `picture` holds the film's means. False after a report, which may be of a cancellation.
bool spread_excess(const Render *render, Image *picture);
