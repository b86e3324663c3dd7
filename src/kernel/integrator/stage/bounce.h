// The steps of a bounce that are the same at a surface and in a medium.
#pragma once

#include "kernel/integrator/stage/weights.h"

// These two gave the least time to equal error over the scenes of bench/equal_error.py.
enum { BOUNCES_BEFORE_ROULETTE = 3 };
#define SURVIVOR_THROUGHPUT 0.5f

// In segments. Light in milk or cloud often scatters hundreds of times before it comes out.
enum { LONG_PATH_AT_SURFACE = 64, LONG_PATH_IN_MEDIUM = 1024 };

#define WIDE_LOBE_PDF 1.f // A lobe that covers about a steradian, or more.

INLINE LightSample choose_light(const Wave *wave, const Paths *path, const Receiver *receiver,
                                vmask active) {
    V2 u = sample_2d(path->sampler, wave->first_slot + SLOT_LIGHT);
    vfloat u_lamp = sample_choice(path->sampler, wave->first_slot + SLOT_LIGHT);
    return sample_light(wave->world, &wave->world->lights, receiver, u_lamp, u, active);
}

// Leaves a shadow ray, and the light that it will add if nothing is in its way.
INLINE void send_shadow_ray(Wave *wave, Lanes lanes, const Paths *path, const LightSample *light,
                            BsdfValue scattered, Rays rays, vmask active) {
    vfloat weight =
        weight_of_aiming(wave->world->settings.estimator, light, scattered.pdf) / light->pdf;
    Spectrum radiance = unbounded_spectrum(&path->wavelengths, light->radiance);
    Spectrum gain = spectrum_mul(spectrum_mul(path->throughput, scattered.value),
                                 spectrum_scale(radiance, weight));
    active &= (light->pdf > 0) & (spectrum_max(gain) > 0);
    store_rays(wave->shadow_rays, lanes.slot, rays);
    store_gains(wave->pending, lanes.slot, gain);
    queue_add(&wave->shadowed, lanes.slot, active & lanes.is_real);
}

// Ends dim paths by chance, and brightens the survivors to make up for them. Returns those.
//
// Where nothing absorbs, a path never dims. So after `long_path` segments, the chance of reaching
// the nth falls as 1 / n^2. That bounds the mean length, and unlike a fixed chance for each
// segment, it lets the survivors' weight grow only slowly.
INLINE vmask play_roulette(const Wave *wave, Paths *path, uint32_t long_path) {
    uint32_t segment = wave_segment(wave);
    bool is_long = segment >= long_path;
    vfloat chance = vmin(spectrum_max(path->throughput) * path->eta_squared / SURVIVOR_THROUGHPUT,
                         is_long ? 1 - 2.f / (float)segment : 1);
    vmask plays = mask_if(is_long) | ((path->history & BOUNCE_COUNT) >= BOUNCES_BEFORE_ROULETTE);
    if (!any(plays))
        return chance > 0;
    vfloat u = only_where(plays, sample_1d(path->sampler, wave->first_slot + SLOT_ROULETTE));
    path->throughput = spectrum_scale(path->throughput, vselect(plays, 1 / chance, 1));
    return u < chance;
}

// Updates the path's memory of how it came, which decides the weight of the next light it meets.
INLINE void remember_bounce(const Wave *wave, Paths *path, const Receiver *receiver,
                            const BsdfSample *sample, vmask counts) {
    // Where shadow rays pass through clear glass, they compete with this path beyond it too.
    vmask is_seen_through = mask_if(wave->world->settings.light_through_glass) & (sample->wi.z < 0);
    path->last_pdf =
        vselect(sample->is_delta, only_where(is_seen_through, path->last_pdf), sample->pdf);
    path->last.point = v3_select(sample->is_delta, path->last.point, receiver->point);
    path->last.normal = v3_select(sample->is_delta, path->last.normal, receiver->normal);
    path->history |= (has_flag(path->history, HAS_SCATTERED) & SEES_INDIRECTLY) |
                     (~sample->is_delta & HAS_SCATTERED);
    path->history |= ~sample->is_delta & (sample->pdf < WIDE_LOBE_PDF) & IS_BLURRED;
    path->history = (path->history & ~IS_IN_GROOVE) + (counts & 1);
}
