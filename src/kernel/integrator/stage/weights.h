// How much a found light counts.
//
// Light can be found two ways: by light sampling, or by sampling the BSDF and hitting the light.
// The weights of the two add to 1 for each direction, so nothing is counted twice. MIS shares by
// Veach's (1997) heuristics; the other estimators give all to one way, wherever that way can
// succeed.
#pragma once

#include "kernel/light/sample.h"
#include "world/settings.h"

// The power heuristic, but the balance heuristic for the environment: its table leaves the even
// part of it to bounces, on the assumption of that heuristic (see compile/light/panorama.c).
//
// Written with a ratio, since the squares of densities can overflow.
INLINE vfloat mis_weight(vfloat pdf, vfloat other_pdf, vmask is_environment) {
    vfloat ratio = other_pdf / pdf;
    return 1 / (1 + vselect(is_environment, ratio, square(ratio)));
}

INLINE vfloat light_sample_weight(Estimator estimator, const LightSample *light, vfloat bsdf_pdf) {
    vfloat weight = estimator == ESTIMATOR_MIS
                        ? mis_weight(light->pdf, bsdf_pdf, light->source == SOURCE_ENVIRONMENT)
                        : splat(estimator == ESTIMATOR_LIGHT ? 1.f : 0.f);
    return vselect(light->is_delta, 1, weight);
}

// A bounce that claims this density leaves all that it can to light sampling, under any estimator.
#define VANISHING_PDF 1e-20f

INLINE vfloat bsdf_sample_weight(Estimator estimator, vfloat bsdf_pdf, vfloat light_pdf,
                                 bool is_environment) {
    vfloat weight =
        estimator == ESTIMATOR_MIS
            ? mis_weight(bsdf_pdf, light_pdf, mask_if(is_environment))
            : only_where(bsdf_pdf != VANISHING_PDF, splat(estimator == ESTIMATOR_BSDF ? 1.f : 0.f));
    return vselect((bsdf_pdf > 0) & (light_pdf > 0), weight, 1);
}
