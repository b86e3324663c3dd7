// Which way a medium scatters light: Henyey and Greenstein's (1941) phase function, whose mean
// cosine is g. Both directions run the way that the path goes, so a positive g keeps it on course.
#pragma once

#include "kernel/lanes/vector.h"

// The share of scattered light in each steradian, and the density of phase_sample.
INLINE vfloat phase_value(vfloat g, V3 before, V3 after) {
    // This is 1 + g^2 - 2 g cos, without its cancellation at the peak.
    V3 gap = add_scaled(after, before, -g);
    vfloat gap_squared = dot(gap, gap);
    return (1 - g) * (1 + g) * (0.25f * INV_PI) / (gap_squared * vsqrt(gap_squared));
}

// Inverts the distribution of 1 - cos, in a form that needs no special case for g = 0.
INLINE V3 phase_sample(vfloat g, V3 before, V2 u) {
    vfloat ratio = (1 - g) / (1 + g - 2 * g * u.x);
    vfloat depth = 2 * u.x * square(ratio) * (1 + g - g * u.x);
    vfloat radius = safe_sqrt(depth * (2 - depth));
    SinCos angle = sincos_turns(u.y);
    Frame frame = frame_around(before);
    return normalize(to_world(&frame, (V3){radius * angle.cos, radius * angle.sin, 1 - depth}));
}
