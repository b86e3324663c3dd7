#include "compile/light/atmosphere.h"

#include <string.h>

#include "image/color.h"

#define EARTH_RADIUS 6371.0
#define AIR_DEPTH 80.0
#define MOLECULE_SCALE_HEIGHT 8.43
#define AEROSOL_SCALE_HEIGHT 1.2
#define CLEAR_AEROSOL_DEPTH 0.05 // Straight up, at 550 nm.
#define ANGSTROM_EXPONENT 1.1
#define AEROSOL_ALBEDO 0.95f
#define OZONE_ALTITUDE 25.0 // The layer is a tent of this middle and half width.
#define OZONE_HALF_WIDTH 15.0

#define FIRST_BAND 425.0 // Nanometres
#define BAND_WIDTH 33.0

// Along a line of sight, the sun's elevation differs from the observer's by at most about this many
// degrees, because the Earth curves.
#define ELEVATION_REACH 9.0

enum { GLOW_DIRECTIONS = 16 };

double band_nanometres(int band) {
    return FIRST_BAND + BAND_WIDTH * band;
}

// Rayleigh's formula for standard air, with Cauchy's law for its index and King's factor for
// molecules that are not round.
static double molecule_extinction(double nanometres) {
    const double molecules_in_cubic_metre = 2.547e25, king_factor = 1.05;
    double index = 1 + 2.724e-4 + 1.653 / (nanometres * nanometres);
    return 1000 * king_factor * 8 * pow(M_PI, 3) * pow(index * index - 1, 2) /
           (3 * molecules_in_cubic_metre * pow(nanometres * 1e-9, 4));
}

// The Chappuis band as a Gaussian, for a column of 300 Dobson units.
static double ozone_extinction(double nanometres) {
    const double peak_cross_section = 4.9e-25, molecules_over_square_metre = 300 * 2.687e20;
    return peak_cross_section * exp(-0.5 * pow((nanometres - 588) / 54, 2)) *
           molecules_over_square_metre / OZONE_HALF_WIDTH;
}

// The outer bands stand for the ends of the spectrum too.
static void find_band_colors(Vec3 colors[SKY_BANDS]) {
    Vec3 white = vec3(0, 0, 0);
    FOR_BANDS (i)
        colors[i] = white;
    for (int nanometres = 380; nanometres <= 780; nanometres += 2) {
        Vec3 color = color_from_xyz(color_matching(nanometres));
        int band = (int)clamp(round((nanometres - FIRST_BAND) / BAND_WIDTH), 0, SKY_BANDS - 1);
        colors[band] = vec3_add(colors[band], color);
        white = vec3_add(white, color);
    }
    FOR_BANDS (i)
        colors[i] = vec3_mul(colors[i], vec3(1 / white.x, 1 / white.y, 1 / white.z));
}

Vec3 atmosphere_color(const Atmosphere *air, const Bands *light) {
    Vec3 color = vec3(0, 0, 0);
    FOR_BANDS (i)
        color = vec3_add(color, vec3_scale(air->colors[i], light->band[i]));
    return color;
}

// Geometry.

static double radius_along(double radius, double cosine, double distance) {
    return sqrt(radius * radius + distance * (2 * radius * cosine + distance));
}

static double horizon_cosine(double radius) {
    return -sqrt(fmax(1 - EARTH_RADIUS * EARTH_RADIUS / (radius * radius), 0));
}

// To the ground or, if it misses that, to space.
static double distance_out(double radius, double cosine, bool meets_ground) {
    double sphere = meets_ground ? EARTH_RADIUS : EARTH_RADIUS + AIR_DEPTH;
    double half_chord = sqrt(fmax(sphere * sphere - radius * radius * (1 - cosine * cosine), 0));
    return fmax(-radius * cosine + (meets_ground ? -half_chord : half_chord), 0);
}

typedef struct {
    double distance, radius;
    float molecules, aerosol, ozone; // Relative density times the step's length.
} Slab;

// Steps are shortest at the end where the air is densest.
static Slab slab_at(const Sightline *line, int step) {
    double middle = (step + 0.5) / SIGHT_STEPS, t = line->meets_ground ? 1 - middle : middle;
    double length = line->length * 2 * t / SIGHT_STEPS;
    double distance = line->length * (line->meets_ground ? 1 - t * t : t * t);
    double radius = radius_along(line->radius, line->cosine, distance);
    float altitude = (float)(radius - EARTH_RADIUS);
    double ozone = clamp(1 - fabs(altitude - OZONE_ALTITUDE) / OZONE_HALF_WIDTH, 0, 1);
    return (Slab){distance, radius, (float)length * expf(-altitude / (float)MOLECULE_SCALE_HEIGHT),
                  (float)length * expf(-altitude / (float)AEROSOL_SCALE_HEIGHT),
                  (float)(length * ozone)};
}

static float optical_depth(const Atmosphere *air, const Slab *slab, int band) {
    return air->molecules.band[band] * slab->molecules + air->aerosol.band[band] * slab->aerosol +
           air->ozone.band[band] * slab->ozone;
}

static void aim(Sightline *line, double radius, double cosine) {
    line->radius = radius;
    line->cosine = cosine;
    line->meets_ground = cosine < horizon_cosine(radius);
    line->length = distance_out(radius, cosine, line->meets_ground);
}

static Altitude altitude_at(double radius) {
    const double almost_one = 0.99999;
    double horizon = horizon_cosine(radius);
    return (Altitude){(float)sqrt(clamp((radius - EARTH_RADIUS) / AIR_DEPTH, 0, almost_one)),
                      (float)horizon, (float)(1 / (1 - horizon))};
}

void atmosphere_look(const Atmosphere *air, double altitude, double cosine, Sightline *line) {
    aim(line, EARTH_RADIUS + altitude, cosine);
    FOR_BANDS (i)
        line->transmittance.band[i] = 1;
    for (int number = 0; number < SIGHT_STEPS; number++) {
        Slab slab = slab_at(line, number);
        SightStep *step = &line->steps[number];
        step->altitude = altitude_at(slab.radius);
        step->up_along_start = (float)(line->radius / slab.radius);
        step->up_along_line = (float)(slab.distance / slab.radius);
        FOR_BANDS (i) {
            const float thin = 1e-2f; // Below this depth, 1 - exp(-depth) cancels.
            float depth = optical_depth(air, &slab, i), kept = expf(-depth);
            float seen =
                line->transmittance.band[i] * (depth > thin ? (1 - kept) / depth : 1 - depth / 2);
            step->by_molecules.band[i] = seen * air->molecules.band[i] * slab.molecules;
            step->by_aerosol.band[i] = seen * air->aerosol.band[i] * slab.aerosol * AEROSOL_ALBEDO;
            line->transmittance.band[i] *= kept;
        }
    }
}

// Tables. Their rows crowd toward the ground, and sunlight's columns toward the horizon.

static double row_altitude(int row, int count) {
    return AIR_DEPTH * pow((double)row / (count - 1), 2);
}

static inline Bands look_up(const Bands *table, int rows, int columns, Altitude altitude,
                            float column) {
    const float last_column = 0.99999f * (float)(columns - 1);
    float row = altitude.row * (float)(rows - 1);
    column = column < 0 ? 0 : column < last_column ? column : last_column;
    float up = row - (float)(int)row, right = column - (float)(int)column;
    const Bands *low = table + (int)row * columns + (int)column, *high = low + columns;
    Bands blend;
    FOR_BANDS (i)
        blend.band[i] = (1 - up) * ((1 - right) * low[0].band[i] + right * low[1].band[i]) +
                        up * ((1 - right) * high[0].band[i] + right * high[1].band[i]);
    return blend;
}

static inline Bands sunlight_at(const Atmosphere *air, Altitude altitude, float sun_cosine) {
    if (sun_cosine <= altitude.horizon)
        return (Bands){0};
    float column = sqrtf((sun_cosine - altitude.horizon) * altitude.per_sky) * (SLANT_COUNT - 1);
    return look_up(air->sunlight[0], ALTITUDE_COUNT, SLANT_COUNT, altitude, column);
}

// The cosine of the sun's angle from the step's own zenith.
static float sun_cosine_at(const SightStep *step, double sun_cosine, double toward_sun) {
    return step->up_along_start * (float)sun_cosine + step->up_along_line * (float)toward_sun;
}

static void tabulate_sunlight(void *context, size_t row, int worker) {
    (void)worker;
    Atmosphere *air = context;
    double radius = EARTH_RADIUS + row_altitude((int)row, ALTITUDE_COUNT);
    double horizon = horizon_cosine(radius);
    for (int column = 0; column < SLANT_COUNT; column++) {
        Sightline line;
        aim(&line, radius, horizon + (1 - horizon) * pow(column / (SLANT_COUNT - 1.0), 2));
        Slab sum = {0};
        for (int step = 0; step < SIGHT_STEPS; step++) {
            Slab slab = slab_at(&line, step);
            sum.molecules += slab.molecules;
            sum.aerosol += slab.aerosol;
            sum.ozone += slab.ozone;
        }
        FOR_BANDS (i)
            air->sunlight[row][column].band[i] = expf(-optical_depth(air, &sum, i));
    }
}

// Light that has scattered at least once, and is scattered again into the line.
static Bands scatter_glow(const Atmosphere *air, const Sightline *line, double sun_cosine,
                          double toward_sun) {
    float least_cosine = (float)air->least_sun_cosine,
          columns_for_cosine = (float)(1 / air->sun_cosine_step);
    Bands sum = {0};
    for (const SightStep *step = line->steps; step < line->steps + SIGHT_STEPS; step++) {
        float cosine = sun_cosine_at(step, sun_cosine, toward_sun);
        Bands glow = look_up(air->glow[0], GLOW_ALTITUDE_COUNT, GLOW_ELEVATION_COUNT,
                             step->altitude, (cosine - least_cosine) * columns_for_cosine);
        FOR_BANDS (i)
            sum.band[i] += (step->by_molecules.band[i] + step->by_aerosol.band[i]) * glow.band[i];
    }
    return sum;
}

static Scattered scatter_sunlight(const Atmosphere *air, const Sightline *line, double sun_cosine,
                                  double toward_sun) {
    Scattered sum = {0};
    for (const SightStep *step = line->steps; step < line->steps + SIGHT_STEPS; step++) {
        float cosine = sun_cosine_at(step, sun_cosine, toward_sun);
        Bands sunlight = sunlight_at(air, step->altitude, cosine);
        FOR_BANDS (i) {
            sum.by_molecules.band[i] += step->by_molecules.band[i] * sunlight.band[i];
            sum.by_aerosol.band[i] += step->by_aerosol.band[i] * sunlight.band[i];
        }
    }
    return sum;
}

Scattered atmosphere_scatter(const Atmosphere *air, const Sightline *line, double sun_cosine,
                             double toward_sun) {
    Scattered sum = scatter_sunlight(air, line, sun_cosine, toward_sun);
    sum.many_times = scatter_glow(air, line, sun_cosine, toward_sun);
    return sum;
}

// The radiance along a line of sunlight that has bounced once, off the ground or evenly off the
// air. It is the mean of two opposite azimuths.
static Bands first_bounce(const Atmosphere *air, const Sightline *line, double sun_cosine) {
    double sideways = sqrt((1 - sun_cosine * sun_cosine) * (1 - line->cosine * line->cosine) / 2);
    Bands sum = {0};
    for (int side = -1; side <= 1; side += 2) {
        Scattered once =
            scatter_sunlight(air, line, sun_cosine, sun_cosine * line->cosine + side * sideways);
        FOR_BANDS (i)
            sum.band[i] += (once.by_molecules.band[i] + once.by_aerosol.band[i]) / (8 * M_PI);
    }
    if (line->meets_ground) {
        Bands sunlight = sunlight_at(air, altitude_at(EARTH_RADIUS), (float)sun_cosine);
        FOR_BANDS (i)
            sum.band[i] += line->transmittance.band[i] * air->ground_albedo.band[i] *
                           sunlight.band[i] * sun_cosine / M_PI;
    }
    return sum;
}

// The fraction of an even glow all around that comes back along a line.
static float returned(const Atmosphere *air, const Sightline *line, int band) {
    float sum =
        line->meets_ground ? line->transmittance.band[band] * air->ground_albedo.band[band] : 0;
    for (int step = 0; step < SIGHT_STEPS; step++)
        sum += line->steps[step].by_molecules.band[band] + line->steps[step].by_aerosol.band[band];
    return sum;
}

// Later bounces are taken to be even in all directions and over the neighbourhood, so each is a
// fixed fraction of the one before, and they sum as a geometric series.
static void tabulate_glow(void *context, size_t row, int worker) {
    (void)worker;
    Atmosphere *air = context;
    Bands *glow = air->glow[row], fraction = {0};
    for (int direction = 0; direction < GLOW_DIRECTIONS; direction++) {
        double t = (2 * direction + 1.0) / GLOW_DIRECTIONS - 1; // Crowded toward the horizon.
        float weight = (float)(2 * fabs(t) / GLOW_DIRECTIONS);
        Sightline line;
        atmosphere_look(air, row_altitude((int)row, GLOW_ALTITUDE_COUNT), t * fabs(t), &line);
        FOR_BANDS (i)
            fraction.band[i] += weight * returned(air, &line, i);
        for (int column = 0; column < GLOW_ELEVATION_COUNT; column++) {
            double sun_cosine = fmin(air->least_sun_cosine + column * air->sun_cosine_step, 1);
            Bands bounce = first_bounce(air, &line, sun_cosine);
            FOR_BANDS (i)
                glow[column].band[i] += weight * bounce.band[i];
        }
    }
    for (int column = 0; column < GLOW_ELEVATION_COUNT; column++)
        FOR_BANDS (i)
            glow[column].band[i] /= 1 - fraction.band[i];
}

void atmosphere_init(Atmosphere *air, double haze, Vec3 ground_albedo, double sun_elevation,
                     Pool *pool) {
    memset(air, 0, sizeof *air);
    FOR_BANDS (i) {
        double nanometres = band_nanometres(i);
        air->molecules.band[i] = (float)molecule_extinction(nanometres);
        air->aerosol.band[i] = (float)(haze * CLEAR_AEROSOL_DEPTH / AEROSOL_SCALE_HEIGHT *
                                       pow(550 / nanometres, ANGSTROM_EXPONENT));
        air->ozone.band[i] = (float)ozone_extinction(nanometres);
        int channel = nanometres < 500 ? 2 : nanometres < 580 ? 1 : 0;
        air->ground_albedo.band[i] = (float)ground_albedo.axis[channel];
    }
    find_band_colors(air->colors);
    air->least_sun_cosine = sin(radians(sun_elevation - ELEVATION_REACH));
    air->sun_cosine_step =
        (sin(radians(fmin(sun_elevation + ELEVATION_REACH, 90))) - air->least_sun_cosine) /
        (GLOW_ELEVATION_COUNT - 1);
    pool_for(pool, ALTITUDE_COUNT, tabulate_sunlight, air);
    pool_for(pool, GLOW_ALTITUDE_COUNT, tabulate_glow, air);
}
