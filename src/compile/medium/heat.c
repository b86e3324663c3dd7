#include "compile/medium/heat.h"

#include "voxels/flames.h"

// Where each law has a luminance of 1, in kelvin.
#define PLANCK_UNIT 1500
#define POWER_UNIT 1000

// A grid that is not in kelvin is given the range of a wood fire.
#define FLAME_EDGE 1100
#define FLAME_CORE 2000

static double planck_luminance(double kelvin) {
    double sum = 0, even = 0;
    for (int nanometres = SHORTEST_WAVELENGTH; nanometres <= LONGEST_WAVELENGTH; nanometres += 5) {
        double seen = color_matching(nanometres).y;
        sum += seen * color_planck(nanometres, kelvin);
        even += seen;
    }
    return sum / even;
}

// What the law multiplies color_planck by.
static double law_factor(BlackbodyLaw law, double kelvin) {
    const double wien = 2.897772e6; // In nanometre kelvins.
    return law == BLACKBODY_PLANCK  ? 1 / planck_luminance(PLANCK_UNIT)
           : law == BLACKBODY_POWER ? pow(kelvin / POWER_UNIT, 4) / planck_luminance(kelvin)
                                    : 1 / color_planck(wien / kelvin, kelvin);
}

double heat_luminance(BlackbodyLaw law, double kelvin) {
    kelvin = fmin(kelvin, HOTTEST_GLOW);
    return kelvin > COOLEST_GLOW ? law_factor(law, kelvin) * planck_luminance(kelvin) : 0;
}

KelvinScale heat_scale(const Object *medium, double peak, bool is_of_flames) {
    double offset = object_number(medium, "temperature_offset");
    if (object_word(medium, "temperature_scale") < 0)
        return (KelvinScale){offset, object_number(medium, "temperature_scale")};
    if (heat_is_in_kelvin(peak, is_of_flames) || peak == 0)
        return (KelvinScale){offset, 1};
    offset = object_has(medium, "temperature_offset") ? offset : FLAME_EDGE;
    return (KelvinScale){offset, fmin(fmax(FLAME_CORE - offset, 0) / peak, FLT_MAX)};
}

// An empty voxel is cold, whatever the offset.
double heat_tabulate(const Object *medium, KelvinScale kelvins, double peak,
                     HeatRow rows[HEAT_STEPS + 1]) {
    BlackbodyLaw law = (BlackbodyLaw)object_word(medium, "blackbody");
    double hottest = peak > 0 ? heat_luminance(law, kelvins.offset + kelvins.scale * peak) : 0;
    for (int i = 0; i <= HEAT_STEPS; i++) {
        double kelvin = fmin(kelvins.offset + kelvins.scale * peak * i / HEAT_STEPS, HOTTEST_GLOW);
        rows[i] = (HeatRow){0};
        if (i == 0 || hottest == 0 || kelvin <= COOLEST_GLOW)
            continue;
        double factor = law_factor(law, kelvin) / hottest;
        vec3_store(rows[i].color,
                   vec3_scale(color_blackbody(kelvin), factor * planck_luminance(kelvin)));
        rows[i].at_wavelength = (float)(factor * color_planck(HEAT_WAVELENGTH, kelvin));
    }
    return hottest;
}

Tint heat_tint(Curves *curves, Report *report) {
    Spd even;
    FOR_SPD (i)
        even.at[i] = 1;
    spd_relative_to_white(&even);
    return curves_add(curves, &even, vec3(1, 1, 1), true, report);
}
