// A photographer's studio, as a panorama for a camera that stands toward +z.
#pragma once

#include "compile/light/panorama.h"

enum { STUDIO_WIDTH = 256, STUDIO_HEIGHT = 128 };

// The radiance of a white matte surface that faces the key light.
#define STUDIO_LEVEL 1.125

// Fills an equirectangular panorama.
void studio_paint(const Panorama *map);
