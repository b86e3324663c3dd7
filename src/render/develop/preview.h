// An 8-bit RGB picture of a pass that is not colour, for the eye.
#pragma once

#include "image/image.h"
#include "scene/setting_types.h"

bool pass_preview(Pass pass, const Image *image, Image *picture, Report *report);
