// Takes the noise out of a picture's colour and alpha, and leaves alone what has none.
#pragma once

#include "render/render.h"

// `picture` holds the film's means. The answer is kept until the film changes. The render must be
// prepared. False after a report, which leaves the picture spoilt.
bool denoise(Render *render, Image *picture);
