// A sky that blends from one colour straight down to another straight up, or is all one colour.
// It varies too little to be worth following, so it is sampled by the receiver's cosine. A fibre
// leaves it to its own bounces, which follow its lobes exactly and cost no shadow ray.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/sampling/warp.h"

INLINE Color gradient_radiance(const Environment *sky, V3 direction) {
    vfloat t = vclamp(0.5f * (dot(direction, v3_splat(sky->axes[1])) + 1), 0, 1);
    V3 bottom = v3_splat(sky->bottom);
    return (Color){add_scaled(bottom, sub(v3_splat(sky->top), bottom), t), splat_int(sky->curve)};
}

INLINE vfloat gradient_pdf(const Receiver *receiver, V3 direction) {
    return INV_PI * vselect(is_two_sided(receiver),
                            vselect(has_sign_bit(receiver->normal.x), 0, 0.25f),
                            vmax(dot(direction, receiver->normal), 0));
}

INLINE V3 gradient_sample(const Receiver *receiver, V2 u) {
    Frame frame = frame_around(receiver->normal);
    V3 direction = to_world(&frame, warp_to_cosine_hemisphere(u));
    if (any(is_two_sided(receiver)))
        direction = v3_select(is_two_sided(receiver), warp_to_cap(u, splat(2)), direction);
    return direction;
}
