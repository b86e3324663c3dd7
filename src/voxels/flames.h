// What the values of a grid of heat mean, since files do not give their units.
#pragma once

#include <stdbool.h>

// Draper's point, in kelvin. A grid that is cooler all through is smoke, and not a fire.
#define COOLEST_FLAME 798

// For sparse_trim_strays. It is low, since light rises steeply with heat.
#define STRAY_HEAT 1.5

// Simulations often count heat from 0 to 1, or to 255. Flames are never as cool as smoke may be.
static inline bool heat_is_in_kelvin(double peak, bool is_of_flames) {
    return is_of_flames ? peak >= COOLEST_FLAME : peak > 255;
}
