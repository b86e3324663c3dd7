#include "compile/spectrum/curves.h"

#include "base/limits.h"

static int32_t find_or_add(Curves *curves, const CurveSource *source, Report *report) {
    if (curves->sources.count == MOST_CURVES && !map_find(&curves->known, source, sizeof *source)) {
        report_warning(report, NOWHERE,
                       "there are more than %d different spectra; the rest count as their colours",
                       MOST_CURVES);
        return NO_CURVE;
    }
    MapValue *known = map_insert(&curves->known, source, sizeof *source);
    if (known && known->number == NO_CURVE && list_push(&curves->sources, *source))
        known->number = curves->sources.count;
    if (known && known->number != NO_CURVE)
        return (int32_t)known->number;
    report_set_no_memory(report);
    return NO_CURVE;
}

static float narrow(double x) {
    return (float)clamp(x, -FLT_MAX, FLT_MAX);
}

// The kernel divides by the colour, so no channel may be 0.
Tint curves_add(Curves *curves, const Spd *spd, Vec3 color, bool is_light, Report *report) {
    const double least_share = 1e-4, least = 1e-12;
    if (!curves->is_spectral)
        return (Tint){color, NO_CURVE};
    CurveSource source = {.is_light = is_light};
    FOR_SPD (i)
        source.at[i] = narrow(spd->at[i]);
    double lowest = fmax(least_share * vec3_largest(color), least);
    for (int c = 0; c < 3; c++)
        source.color[c] = narrow(fmax(color.axis[c], lowest));
    return (Tint){vec3_load(source.color), find_or_add(curves, &source, report)};
}

Tint curves_blackbody(Curves *curves, double kelvin, Report *report) {
    if (!curves->is_spectral)
        return (Tint){color_blackbody(kelvin), NO_CURVE};
    Spd spd = spd_blackbody(kelvin);
    spd_scale(&spd, 1 / spd_luminance(&spd));
    spd_relative_to_white(&spd);
    return curves_add(curves, &spd, color_blackbody(kelvin), true, report);
}

int32_t curves_multiply(Curves *curves, int32_t a, int32_t b, Report *report) {
    if (a == NO_CURVE || b == NO_CURVE)
        return a == NO_CURVE ? b : a;
    CurveSource product = curves->sources.items[a - 1];
    const CurveSource *other = &curves->sources.items[b - 1];
    FOR_SPD (i)
        product.at[i] = narrow((double)product.at[i] * other->at[i]);
    for (int c = 0; c < 3; c++)
        product.color[c] = narrow(fmax((double)product.color[c] * other->color[c], FLT_MIN));
    product.is_light |= other->is_light;
    return find_or_add(curves, &product, report);
}

void curves_free(Curves *curves) {
    list_free(&curves->sources);
    map_free(&curves->known);
    list_free(&curves->measured);
    map_free(&curves->known_measured);
}
