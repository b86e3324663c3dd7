// How much a found light counts.
//
// Light can be found two ways: by aiming at it, or by following the BSDF into it. The weights of
// the two add to 1 for each direction, so nothing is counted twice. MIS shares by the power
// heuristic (Veach 1997); the other estimators give all to one way, wherever that way can succeed.
#pragma once

#include "kernel/integrator/gains.h"

// Written with a ratio, since the squares of densities can overflow.
INLINE vfloat power_heuristic(vfloat pdf, vfloat other_pdf) {
    return 1 / (1 + square(other_pdf / pdf));
}

INLINE vfloat weight_of_aiming(Estimator estimator, const LightSample *light, vfloat bsdf_pdf) {
    vfloat weight = estimator == ESTIMATOR_MIS ? power_heuristic(light->pdf, bsdf_pdf)
                                               : splat(estimator == ESTIMATOR_LIGHT ? 1.f : 0.f);
    return vselect(light->is_delta, 1, weight);
}

INLINE vfloat weight_of_following(Estimator estimator, vfloat bsdf_pdf, vfloat light_pdf) {
    vfloat weight = estimator == ESTIMATOR_MIS ? power_heuristic(bsdf_pdf, light_pdf)
                                               : splat(estimator == ESTIMATOR_BSDF ? 1.f : 0.f);
    return vselect((bsdf_pdf > 0) & (light_pdf > 0), weight, 1);
}
