// Starts paths along a caller's own rays, in place of the camera's.
#pragma once

#include "kernel/integrator/wave.h"

// The path keeps the time that it drew.
INLINE Rays given_rays(const Wave *wave, vint slot, vfloat time) {
    Rays rays = load_rays(wave->job->given_rays, slot);
    rays.time = time;
    return rays;
}

INLINE void take_given_rays(Wave *wave, Lanes lanes) {
    vfloat time = load_rays(wave->rays, lanes.slot).time;
    store_rays(wave->rays, lanes.slot, given_rays(wave, lanes.slot, time));
}

// They may go anywhere, so they are not traced in packets.
static void trace_given_rays(Wave *wave) {
    RUN_STAGE(take_given_rays, wave, &wave->alive);
    TRACE_QUEUE(closest, wave, wave->rays, &wave->alive);
}
