// The Earth's air, and how sunlight passes through it and scatters in it, after Hillaire, "A
// Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020). It is computed in
// eight bands of the spectrum rather than in RGB, which gets the hues of twilight right.
//
// Lengths are in kilometres, and light is relative to the sun's irradiance above the air.
#pragma once

#include "base/pool.h"
#include "base/vec.h"

enum {
    SKY_BANDS = 8,
    SIGHT_STEPS = 40,
    ALTITUDE_COUNT = 24,
    SLANT_COUNT = 48,
    GLOW_ALTITUDE_COUNT = 10,
    GLOW_ELEVATION_COUNT = 13,
};

// Unrolled, so that sums stay in registers.
#define FOR_BANDS(i) _Pragma("GCC unroll 8") for (int i = 0; (i) < SKY_BANDS; (i)++)

typedef struct {
    float band[SKY_BANDS];
} Bands;

typedef struct {
    Bands molecules, aerosol, ozone; // Extinction where each is densest.
    Bands ground_albedo;
    Vec3 colors[SKY_BANDS]; // What each band adds to RGB. Together they are white.
    double least_sun_cosine, sun_cosine_step;              // Of the columns of `glow`.
    Bands sunlight[ALTITUDE_COUNT][SLANT_COUNT];           // Transmittance to space.
    Bands glow[GLOW_ALTITUDE_COUNT][GLOW_ELEVATION_COUNT]; // Mean radiance of scattered light.
} Atmosphere;

// What the tables need to know of a distance from the Earth's centre.
typedef struct {
    float row;              // From 0 to just under 1.
    float horizon, per_sky; // The horizon's cosine, and 1 / (1 - that).
} Altitude;

typedef struct {
    Altitude altitude;
    float up_along_start, up_along_line; // Its zenith, as a blend of the start's and the direction.
    Bands by_molecules, by_aerosol;      // What scatters here, times the transmittance to here.
} SightStep;

// A straight line through the air, to space or to the ground.
typedef struct {
    double radius, cosine; // Its start, from the Earth's centre, and its angle from the zenith.
    double length;
    bool meets_ground;
    Bands transmittance;
    SightStep steps[SIGHT_STEPS];
} Sightline;

// Radiance along a line. The first two are still to be multiplied by their phase functions.
typedef struct {
    Bands by_molecules, by_aerosol, many_times;
} Scattered;

double band_nanometres(int band);

// `haze` scales the aerosol, and `sun_elevation` is in degrees.
void atmosphere_init(Atmosphere *air, double haze, Vec3 ground_albedo, double sun_elevation,
                     Pool *pool);

Vec3 atmosphere_color(const Atmosphere *air, const Bands *light);

void atmosphere_look(const Atmosphere *air, double altitude, double cosine, Sightline *line);

// `sun_cosine` is of the sun's angle from the zenith, and `toward_sun` of its angle from the line.
Scattered atmosphere_scatter(const Atmosphere *air, const Sightline *line, double sun_cosine,
                             double toward_sun);
