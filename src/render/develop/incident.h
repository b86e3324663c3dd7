// An incident light meter. It reads the light that falls on a model, so neither the model's colours
// nor the camera have any say.
#pragma once

#include "render/render.h"

// The exposure in stops that shows the model's best lit side as the studio would. The engine must
// have started.
float incident_exposure(const Render *render);

// Whether the camera is inside a model that has lights of its own, and under its roof. The light on
// the model's outside then says nothing of the picture.
bool is_lit_interior(const Render *render);
