#pragma once

#include "api/render.h"

// Its scene-file parameters, then its intrinsics and pose in NeRF's form and in OpenCV's.
json_t *describe_camera(const World *world);

// For a merged render, these two are its parts'.
json_t *camera_of(const ir_render *render);
const char *isa_of(const ir_render *render);
