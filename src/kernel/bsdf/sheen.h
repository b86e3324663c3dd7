// Fibres that stand up from a surface: the "Charlie" distribution and fitted masking of Conty
// Estevez and Kulla 2017, as in glTF's KHR_materials_sheen. That fit reflects more light than
// arrives at grazing views; here it is scaled back to 1 there.
#pragma once

#include "kernel/bsdf/tables.h"

// Below this the sheen is a line on the silhouette, too thin to sample or tabulate.
#define LEAST_SHEEN_ROUGHNESS 0.07f

typedef struct {
    V3 wo;
    vfloat sharpness; // 1 / alpha.
    vfloat fit[5];    // Of the logarithm of Smith's Lambda.
    vfloat midpoint;  // That logarithm at a cosine of 1/2, about which it is mirrored.
    vfloat masking;   // 1 + Lambda(wo).
} Fibres;

INLINE vfloat fibres_fit(const Fibres *fibres, vfloat x) {
    const vfloat *c = fibres->fit;
    return c[0] / (1 + c[1] * vpow(x, c[2])) + c[3] * x + c[4];
}

INLINE vfloat fibres_lambda(const Fibres *fibres, vfloat cosine) {
    vfloat fit = fibres_fit(fibres, vmax(vmin(cosine, 1 - cosine), 0));
    return vexp(vselect(cosine < 0.5f, fit, 2 * fibres->midpoint - fit));
}

static Fibres fibres_prepare(V3 wo, vfloat roughness) {
    static const float rough[] = {21.5473f, 3.82987f, 0.19823f, -1.97760f, -4.32054f};
    static const float smooth[] = {25.3245f, 3.32435f, 0.16801f, -1.27393f, -4.85967f};
    vfloat alpha = square(vmax(roughness, LEAST_SHEEN_ROUGHNESS));
    Fibres fibres = {.wo = {wo.x, wo.y, vmax(wo.z, GRAZING_COSINE)}, .sharpness = 1 / alpha};
    for (int i = 0; i < 5; i++)
        fibres.fit[i] = vlerp(rough[i], smooth[i], square(1 - alpha));
    fibres.midpoint = fibres_fit(&fibres, splat(0.5f));
    fibres.masking = 1 + fibres_lambda(&fibres, fibres.wo.z);
    return fibres;
}

// The BRDF times both cosines, for a wi above the surface.
static vfloat fibres_scatter(const Fibres *fibres, V3 wi) {
    V3 half = add(fibres->wo, wi);
    vfloat sin2 = 1 - square(half.z) / dot(half, half);
    vfloat density = (2 + fibres->sharpness) * vpow(sin2, 0.5f * fibres->sharpness);
    return density * (INV_PI / 8) / (fibres->masking + fibres_lambda(fibres, wi.z));
}

// The integral of fibres_scatter over wi. The table has the logarithm of that times `masking`.
INLINE vfloat fibres_total(const AlbedoTables *tables, const Fibres *fibres) {
    vfloat sharpest = splat(1 / (LEAST_SHEEN_ROUGHNESS * LEAST_SHEEN_ROUGHNESS));
    V2 place = {vsqrt(fibres->wo.z), 1 - vlog(fibres->sharpness) / vlog(sharpest)};
    return vexp(sheet_lookup(tables->sheen, NO_LANES, FINE_KNOTS, place).total) / fibres->masking;
}
