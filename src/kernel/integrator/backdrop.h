// Which paths see the backdrop, and how much of it.
//
// A backdrop takes the place of the environment for the camera, and so must do so through glass as
// well. A path sees it while it has only crossed glass, rough or smooth, and heads away from the
// camera. Mirror reflections in glass count in pairs, so a pane passes exactly what it neither
// reflects nor absorbs. All other paths see the environment, which gives glass its reflections.
#pragma once

#include "kernel/bsdf/scattering.h"
#include "kernel/integrator/gains.h"

// A path's history after a bounce. `is_glass` marks surfaces that pass light, but not diffusely.
INLINE vint view_after(vint history, vmask is_glass, const BsdfSample *sample) {
    vmask reflects = sample->wi.z > 0;
    return (history ^ (reflects & IS_MIRRORED)) |
           ((~is_glass | (reflects & ~sample->is_delta)) & IS_DIVERTED);
}

// `view` is the direction of the path's camera ray.
INLINE vmask looks_at_backdrop(vint history, V3 view, V3 direction) {
    return ~has_flag(history, IS_DIVERTED | IS_MIRRORED) & (dot(view, direction) > 0);
}

INLINE void remember_views(Wave *wave, Lanes lanes) {
    V3 direction = load_rays(wave->rays, lanes.slot).direction;
    store_row(wave->views, sizeof *wave->views, lanes.slot, row_of(direction, splat(0)));
}

// Whether paths would see the backdrop, if nothing more were in that direction.
INLINE vmask faces_backdrop(const Wave *wave, vint slot, vint history, V3 direction) {
    if (wave_segment(wave) > 0 && !world_has(wave, MAY_BE_CLEAR))
        return NO_LANES;
    V3 view = world_has(wave, MAY_BE_CLEAR)
                  ? row_xyz(load_row(wave->views, sizeof *wave->views, slot))
                  : direction;
    return looks_at_backdrop(history, view, direction);
}

// The share of the backdrop that a path shows. A page has no index of refraction.
INLINE Spectrum backdrop_share(const Paths *path) {
    return spectrum_scale(path->throughput, path->eta_squared);
}

// Takes what paths revealed of the backdrop out of their samples' alpha, or into `transmitted`.
// Where no glass is in the way, the grey part of it is a plain opening.
INLINE void uncover_backdrop(Wave *wave, vint slot, const Wavelengths *wavelengths,
                             Spectrum revealed, vmask is_through_glass) {
    vfloat grey = revealed.c[0];
    FOR_CHANNELS (i)
        grey = vmin(grey, revealed.c[i]);
    vfloat opening = spectrum_mean(revealed);
    if (wave->job->transmitted) {
        opening = only_where(~is_through_glass, grey);
        // Grey is known to be grey, so it is spared the noise of a few wavelengths.
        V3 hue = spectrum_to_rgb(wavelengths, spectrum_add(revealed, spectrum_grey(-grey)));
        scatter_row(wave->job->transmitted, slot, color,
                    row_of(add_scaled(hue, v3(1, 1, 1), grey - opening), splat(0)));
    }
    Row sample = gather_row(wave->samples, slot, color);
    scatter_row(wave->samples, slot, color, row_of(row_xyz(sample), sample.w - opening));
}

// Without these, a camera ray shows all of the backdrop or none, and show_background says so.
INLINE bool reveals_by_degrees(const Wave *wave) {
    return !wave->world->settings.shows_environment &&
           world_has(wave, IS_GROUND | MAY_BE_CLEAR | HAS_MEDIUM);
}

INLINE void start_backdrop(Wave *wave) {
    if (reveals_by_degrees(wave))
        memset(wave->revealed, 0, wave->count * sizeof(Gain));
}

static void finish_backdrop(Wave *wave) {
    if (!reveals_by_degrees(wave))
        return;
    if (!world_has(wave, MAY_BE_CLEAR | HAS_MEDIUM)) { // Then all is grey.
        for (uint32_t i = 0; i < wave->count; i++)
            wave->samples[i].alpha -= wave->revealed[i].color[0];
        return;
    }
    for (uint32_t at = 0; at < wave->count; at += LANES) {
        vint slot = wave_slots(wave, at);
        Paths path = load_paths(wave, slot);
        uncover_backdrop(wave, slot, &path.wavelengths, load_gains(wave->revealed, slot),
                         (path.history & BOUNCE_COUNT) > 0);
    }
}
