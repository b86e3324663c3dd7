// Ends the paths that left the scene, with the light of the sky and the suns, or with the backdrop.
#pragma once

#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/camera.h"
#include "kernel/integrator/stage/caustic.h"
#include "kernel/integrator/stage/panes.h"
#include "kernel/integrator/stage/weights.h"

INLINE V3 background_radiance(const World *world, const Wavelengths *wavelengths, V3 direction) {
    V3 sum = {0};
    for (uint32_t i = 0; world->settings.shows_environment && i < world->lights.distant_count; i++)
        sum = add(sum, light_to_rgb(wavelengths, distant_radiance(&world->lights, i, direction)));
    return sum;
}

// Splats may cover some of it: see splat/splats.h.
INLINE SampleLanes behind_veil(SampleLanes background, Hits veil) {
    V3 color = v3_lerp(background.color, unpack_radiance((V2){veil.u, veil.v}), veil.t);
    return (SampleLanes){v3_select(veil.t > 0, color, background.color),
                         vlerp(background.alpha, 1, veil.t)};
}

// For camera rays. `hits` is NULL if they were traced with no veils.
static void show_background(const Batch *batch, const SlotQueue *escaped, const Hit *hits,
                            const PathState *paths, RadianceState *radiance) {
    const World *world = batch->world;
    FOR_QUEUE (lanes, escaped) {
        Rays rays = load_rays(paths->rays, lanes.slot);
        Wavelengths wavelengths = load_wavelengths(batch, paths, lanes.slot);
        V3 sky = background_radiance(world, &wavelengths, rays.direction);
        SampleLanes sample = {v3_select(is_blind(&rays), v3(0, 0, 0), sky),
                              splat(world->settings.shows_environment ? 1.f : 0.f)};
        if (hits && has_veils(world))
            sample = behind_veil(sample, load_hits(hits, lanes.slot));
        store_lanes(SampleLanes, radiance->samples, lanes.slot, sample);
    }
}

INLINE void escape(const Batch *batch, vint slot, const PathState *paths, RadianceState *radiance) {
    const World *world = batch->world;
    Paths path = load_paths(batch, paths, slot);
    if (world_has(world, IS_SOLID))
        path = bent_by_pane(&path, IS_IN_PANE);
    Rays rays = load_rays(paths->rays, slot);
    V3 direction = rays.direction;
    Spectrum sum = BLACK;
    for (uint32_t i = 0; i < world->lights.distant_count; i++) {
        DistantValue light = distant_evaluate(&world->lights, i, &path.last, direction);
        vfloat weight = bsdf_sample_weight(world->settings.estimator, path.last_pdf, light.pdf,
                                           !distant_sun(&world->lights, i)) *
                        met_light_share(batch, paths, slot, &path, light.radiance, light.pdf);
        sum = spectrum_add(
            sum, spectrum_scale(unbounded_spectrum(&path.wavelengths, light.radiance), weight));
    }
    if (batch->depth == 0)
        sum = spectrum_only_where(~is_blind(&rays), sum);
    if (!world->settings.shows_environment) {
        vmask sees_backdrop = faces_backdrop(batch, paths, slot, path.history, direction);
        if (any(sees_backdrop))
            add_radiance(radiance->subtotals->revealed, slot,
                         spectrum_only_where(sees_backdrop, backdrop_share(&path)));
        sum = spectrum_only_where(~sees_backdrop, sum);
    }
    add_path_radiance(batch, &path, slot, spectrum_mul(path.throughput, sum), radiance);
}

static void end_escaped_paths(const Batch *batch, const SlotQueue *escaped, const Hit *hits,
                              const PathState *paths, RadianceState *radiance) {
    const World *world = batch->world;
    if (batch->depth == 0 && !world_has(world, HAS_MEDIUM))
        show_background(batch, escaped, hits, paths, radiance);
    else if (world->lights.distant_count > 0 || may_reveal_in_part(world))
        FOR_QUEUE (lanes, escaped)
            escape(batch, lanes.slot, paths, radiance);
}
