#include "compile/light/sky.h"

#include <stdlib.h>

#include "compile/light/atmosphere.h"

// Above the air. It makes white ground under a high sun about 1 in radiance.
#define SUN_IRRADIANCE 3.4
// In kilometres. From a little way up, the land fades into the horizon.
#define OBSERVER_ALTITUDE 0.2
// The g of the aerosol's phase function.
#define AEROSOL_FORWARDNESS 0.72

// Apart from the phase functions, a row of the sky changes so slowly that this many directions,
// from toward the sun to away from it, describe it.
enum { AZIMUTH_COUNT = 9 };

typedef struct {
    const Panorama *map;
    const Weather *weather;
    const Atmosphere *air;
    double sun_sine, sun_cosine; // Of its angle from the zenith.
    Vec3 on_ground;              // Irradiance from the sun and, for the land, from the sky.
    int first_row;               // Of those being painted.
    double azimuth_cosines[SKY_WIDTH / 2];
    Vec3 onto_ground[SKY_HEIGHT]; // What each row gives it.
} Painter;

typedef struct {
    Vec3 by_molecules, by_aerosol, even;
} SkyColors;

static double rayleigh_phase(double cosine) {
    return 3 / (16 * M_PI) * (1 + cosine * cosine);
}

// Cornette and Shanks 1992.
static double aerosol_phase(double cosine) {
    const double g = AEROSOL_FORWARDNESS;
    double spread = 1 + g * g - 2 * g * cosine;
    return rayleigh_phase(cosine) * 2 * (1 - g * g) / ((2 + g * g) * spread * sqrt(spread));
}

// Colours outside the gamut are clipped.
static Vec3 sky_color(const Atmosphere *air, const Bands *light) {
    Vec3 color = vec3_scale(atmosphere_color(air, light), SUN_IRRADIANCE);
    return vec3(fmax(color.x, 0), fmax(color.y, 0), fmax(color.z, 0));
}

// The cosine of the angle between the sun and a direction, given that of the azimuth between them.
static double toward_sun(const Painter *painter, double cosine, double azimuth_cosine) {
    return cosine * painter->sun_cosine +
           sqrt(1 - cosine * cosine) * painter->sun_sine * azimuth_cosine;
}

// The directions are evenly spaced in the cosine of their azimuth.
static void describe_row(const Painter *painter, double cosine, SkyColors colors[AZIMUTH_COUNT]) {
    const Atmosphere *air = painter->air;
    Sightline line;
    atmosphere_look(air, OBSERVER_ALTITUDE, cosine, &line);
    Vec3 land = vec3_mul(vec3_mul(painter->on_ground, painter->weather->ground_albedo),
                         atmosphere_color(air, &line.transmittance));
    land = vec3_scale(land, line.meets_ground ? 1 / M_PI : 0);
    const double short_line = 2; // In kilometres. Along it, the sun's elevation hardly changes.
    bool is_short = line.length < short_line;
    for (int i = 0; i < AZIMUTH_COUNT; i++) {
        if (is_short && i > 0) {
            colors[i] = colors[0];
            continue;
        }
        double toward =
            toward_sun(painter, cosine, is_short ? 0 : 1 - 2.0 * i / (AZIMUTH_COUNT - 1));
        Scattered light = atmosphere_scatter(air, &line, painter->sun_cosine, toward);
        colors[i] =
            (SkyColors){sky_color(air, &light.by_molecules), sky_color(air, &light.by_aerosol),
                        vec3_add(sky_color(air, &light.many_times), land)};
    }
}

static Vec3 mix_colors(const SkyColors *colors, double by_molecules, double by_aerosol) {
    return vec3_add(colors->even, vec3_add(vec3_scale(colors->by_molecules, by_molecules),
                                           vec3_scale(colors->by_aerosol, by_aerosol)));
}

// The sun is at the row's ends, and its halves mirror each other.
static void paint_row(void *context, size_t item, int worker) {
    (void)worker;
    Painter *painter = context;
    const Panorama *map = painter->map;
    int y = painter->first_row + (int)item;
    double cosine = panorama_direction(map, 0, y).y;
    SkyColors colors[AZIMUTH_COUNT];
    describe_row(painter, cosine, colors);
    double onto_ground = 2 * panorama_texel_size(map, y) * fmax(cosine, 0);
    Vec3 sum = vec3(0, 0, 0);
    for (int x = 0; x < SKY_WIDTH / 2; x++) {
        double azimuth_cosine = painter->azimuth_cosines[x];
        double place = (1 - azimuth_cosine) / 2 * (AZIMUTH_COUNT - 1);
        double toward = toward_sun(painter, cosine, azimuth_cosine);
        double rayleigh = rayleigh_phase(toward), mie = aerosol_phase(toward);
        int before = (int)place;
        Vec3 color = vec3_lerp(mix_colors(&colors[before], rayleigh, mie),
                               mix_colors(&colors[before + 1], rayleigh, mie), place - before);
        vec3_store(panorama_row(map, y)[x].radiance, color);
        vec3_store(panorama_row(map, y)[map->width - 1 - x].radiance, color);
        sum = vec3_add(sum, color);
    }
    painter->onto_ground[y] = vec3_scale(sum, onto_ground);
}

bool sky_paint(const Panorama *map, const Weather *weather, Pool *pool, Vec3 *sunlight) {
    Atmosphere *air = malloc(sizeof *air);
    if (!air)
        return false;
    atmosphere_init(air, weather->haze, weather->ground_albedo, weather->sun_elevation, pool);
    double elevation = radians(weather->sun_elevation);
    Painter painter = {map, weather, air, cos(elevation), sin(elevation)};

    Sightline to_sun;
    atmosphere_look(air, OBSERVER_ALTITUDE, painter.sun_cosine, &to_sun);
    *sunlight = to_sun.meets_ground ? vec3(0, 0, 0) : sky_color(air, &to_sun.transmittance);
    painter.on_ground = vec3_scale(*sunlight, fmax(painter.sun_cosine, 0));
    for (int x = 0; x < SKY_WIDTH / 2; x++)
        painter.azimuth_cosines[x] = cos(2 * M_PI * (x + 0.5) / SKY_WIDTH);
    pool_for(pool, SKY_HEIGHT / 2, paint_row, &painter);
    for (; painter.first_row < SKY_HEIGHT / 2; painter.first_row++)
        painter.on_ground = vec3_add(painter.on_ground, painter.onto_ground[painter.first_row]);
    pool_for(pool, SKY_HEIGHT / 2, paint_row, &painter);
    free(air);
    return true;
}
