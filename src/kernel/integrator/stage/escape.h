// Ends the paths that left the scene, with the light of the sky and the suns, or with the backdrop.
#pragma once

#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/stage/weights.h"

INLINE V3 background_radiance(const World *world, const Wavelengths *wavelengths, V3 direction) {
    V3 sum = {0};
    for (uint32_t i = 0; world->settings.shows_environment && i < world->lights.distant_count; i++)
        sum = add(sum, light_to_rgb(wavelengths, distant_radiance(&world->lights, i, direction)));
    return sum;
}

// For camera rays.
INLINE void show_background(Wave *wave, Lanes lanes) {
    V3 direction = load_rays(wave->rays, lanes.slot).direction;
    Wavelengths wavelengths = load_wavelengths(wave, lanes.slot);
    scatter_row(wave->samples, lanes.slot, color,
                row_of(background_radiance(wave->world, &wavelengths, direction),
                       splat(wave->world->settings.shows_environment ? 1.f : 0.f)));
}

INLINE void escape(Wave *wave, Lanes lanes) {
    const World *world = wave->world;
    Paths path = load_paths(wave, lanes.slot);
    V3 direction = load_rays(wave->rays, lanes.slot).direction;
    Spectrum sum = BLACK;
    for (uint32_t i = 0; i < world->lights.distant_count; i++) {
        DistantValue light = distant_evaluate(&world->lights, i, &path.last, direction);
        vfloat weight = weight_of_following(world->settings.estimator, path.last_pdf, light.pdf);
        sum = spectrum_add(
            sum, spectrum_scale(unbounded_spectrum(&path.wavelengths, light.radiance), weight));
    }
    if (!world->settings.shows_environment) {
        vmask sees_backdrop = faces_backdrop(wave, lanes.slot, path.history, direction);
        if (any(sees_backdrop))
            add_gains(wave->revealed, lanes.slot,
                      spectrum_only_where(sees_backdrop, backdrop_share(&path)));
        sum = spectrum_only_where(~sees_backdrop, sum);
    }
    add_to_samples(wave, lanes.slot, &path, spectrum_mul(path.throughput, sum));
}

static void end_escaped_paths(Wave *wave) {
    SlotQueue *escaped = &wave->classes[CLASS_MISS];
    if (wave_segment(wave) == 0 && !world_has(wave, HAS_MEDIUM))
        RUN_STAGE(show_background, wave, escaped);
    else if (wave->world->lights.distant_count > 0 || reveals_by_degrees(wave))
        RUN_STAGE(escape, wave, escaped);
}
