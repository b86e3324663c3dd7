// A distant disk of even radiance, or parallel light.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/sampling/warp.h"

// The sun's weight among the distant lights: 0 where it is below the receiver's horizon.
INLINE vfloat sun_weight(const Sun *sun, const Receiver *receiver) {
    return only_where(dot(receiver->normal, v3_splat(sun->direction)) >= -sun->sine,
                      splat(sun->weight));
}

// By the chord, since a small disk's cosine rounds to 1.
INLINE vmask sun_covers(const Sun *sun, V3 direction) {
    V3 chord = sub(direction, v3_splat(sun->direction));
    return dot(chord, chord) <= 2 * sun->depth;
}

INLINE Color sun_radiance(const Sun *sun) {
    return (Color){v3_splat(sun->radiance), splat_int(sun->curve)};
}

INLINE float sun_pdf(const Sun *sun) {
    return sun->depth > 0 ? 0.5f * INV_PI / sun->depth : 1;
}

INLINE V3 sun_sample(const Sun *sun, V2 u) {
    Frame frame = frame_around(v3_splat(sun->direction));
    return to_world(&frame, warp_to_cap(u, splat(sun->depth)));
}
