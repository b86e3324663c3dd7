// What a render's `exposure` setting comes to.
#pragma once

#include "render/render.h"

typedef struct {
    bool is_automatic; // Then it follows from the picture and `reflectance`. Else it is `stops`.
    float stops;
    double reflectance;
} Exposure;

// The render must be prepared.
Exposure exposure_of(Render *render);

// What `incident` would give, whatever the setting. It leaves `reflectance` unset. The engine
// must have started.
Exposure exposure_by_light(Render *render);

// The logarithmic mean of the colours of the surfaces and media in view. The render must be
// prepared.
double typical_reflectance(const Render *render);
