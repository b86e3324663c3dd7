// Optical flow: how far what each pixel sees has moved across the picture in another state of the
// scene. Only the render's own state is traced, so a point has a flow even where it becomes hidden.
#pragma once

#include "render/render.h"

// Fills the two channels of PASS_FLOW or PASS_BACKWARD_FLOW, from a survey of each pixel. They are
// NaN where the point is gone, or the other camera has no place for it. False after a report.
bool flow_develop(const Render *render, Pass pass, const Survey *surveys, Image *flow);
