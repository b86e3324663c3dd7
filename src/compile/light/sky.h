// The sky and the land under it, as a panorama with the sun toward +z. The sun's disk is left out.
#pragma once

#include "compile/light/panorama.h"

enum { SKY_WIDTH = 512, SKY_HEIGHT = 256 };

typedef struct {
    double sun_elevation; // In degrees.
    double haze;
    Vec3 ground_albedo;
} Weather;

// Fills an equirectangular panorama of that size, and gives the irradiance of the sun's disk.
// False when memory is out.
bool sky_paint(const Panorama *map, const Weather *weather, Pool *pool, Vec3 *sunlight);
