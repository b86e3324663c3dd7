// A glowing sphere, sampled evenly over the cone that it fills (Shirley, Wang and Zimmerman 1996).
// From on or inside it, it fills the sky, and is left to the rays that the surface scatters.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/sampling/warp.h"
#include "kernel/surface/clearance.h"

typedef struct {
    V3 center, axis;
    vfloat radius, distance, clearance;
    vfloat sine, depth; // Of the cone's half angle; depth is 1 - cosine.
    vfloat pdf;
} SphereView;

INLINE SphereView sphere_lamp_view(const ChosenLamps *lamps, V3 center, V3 from) {
    vfloat radius = lamps->is_alone ? splat(lamps->records->sphere.radius)
                                    : load_field(lamps->records, lamps->index, sphere.radius);
    vfloat clearance = sphere_clearance(center, radius);
    V3 offset = sub(center, from);
    vfloat distance = length(offset), inverse = 1 / distance, sine = radius * inverse;
    vfloat depth = square(sine) / (1 + safe_sqrt(1 - square(sine)));
    vmask is_outside = distance > vfma(clearance, 2, radius);
    vfloat pdf = only_where(is_outside, (0.5f * INV_PI) / depth);
    return (SphereView){center, scale(offset, inverse), radius, distance, clearance, sine, depth,
                        pdf};
}

INLINE void sphere_lamp_sample(const SphereView *view, V2 u, vmask mask, LightSample *sample) {
    V3 local = warp_to_cap(u, view->depth);

    // The normal where that ray lands, by the law of sines: intersecting the ray with the sphere
    // would cancel to nothing for a small one far away.
    vfloat inverse_sine = 1 / view->sine;
    vfloat sine_squared = square(local.x) + square(local.y);
    vfloat cos_landing = safe_sqrt(1 - sine_squared * square(inverse_sine));
    vfloat spread = local.z * inverse_sine - cos_landing;
    V3 local_normal = {local.x * spread, local.y * spread,
                       -vfma(sine_squared, inverse_sine, local.z * cos_landing)};

    Frame frame = frame_around(view->axis);
    V3 normal = to_world(&frame, local_normal);
    vfloat lifted = view->radius + vfma(view->distance, ROUNDING_BOUND, view->clearance);
    set_incoming(sample, mask, to_world(&frame, local), view->pdf);
    set_lamp_point(sample, mask, add_scaled(view->center, normal, view->radius),
                   add_scaled(view->center, normal, lifted));
}
