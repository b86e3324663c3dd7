// Starts each path at the camera, or along a caller's own ray, and finds what it sees first.
#pragma once

#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/camera.h"
#include "kernel/integrator/caster.h"

// A path that takes a caller's ray keeps the time that it drew.
INLINE Rays given_rays(const Job *job, vint slot, vfloat time) {
    Rays rays = load_rays(job->given_rays, slot);
    rays.time = time;
    return rays;
}

INLINE void generate(const Batch *batch, vint slot, PathState *paths, RadianceState *radiance) {
    const World *world = batch->world;
    SampleIdLanes id = load_lanes(SampleIdLanes, batch->ids, slot);
    Sampler sampler = sampler_for(id.pixel, id.number, world->settings.seed);
    V2 point = picture_point(&world->settings, id.pixel, sample_2d(sampler, DIMENSION_PIXEL));
    V2 u_lens = world->camera.lens_radius > 0 ? sample_2d(sampler, DIMENSION_LENS) : (V2){0};
    Rays rays = camera_rays(&world->camera, point, u_lens, sample_1d(sampler, DIMENSION_TIME));
    if (batch->job->given_rays)
        rays = given_rays(batch->job, slot, rays.time);
    store_rays(paths->rays, slot, rays);
    if (world_has(world, MAY_BE_CLEAR))
        store_directions(paths->views, slot, rays.direction);

    Paths path = {.throughput = WHITE, .eta_squared = splat(1)};
    if (SPECTRAL)
        path.wavelengths =
            wavelengths_choose(&world->spectra, sample_2d(sampler, DIMENSION_WAVELENGTHS));
    store_paths(paths, slot, &path);
    store_lanes(Sampler, paths->records, slot, sampler);
    if (batch->job->learned)
        store_field(paths->records, slot, last_cell, splat_int(PLAIN_CELL));
    if (world_has(world, IS_SOLID))
        store_solids(paths, slot, (Solids){0});
    store_fields(SampleLanes, radiance->samples, slot, .alpha = splat(1));
}

// For camera rays that have been traced.
static void correct_first_hits(const Batch *batch, const PathState *paths, RayCaster *caster,
                               const SlotQueue *alive, Hit *hits) {
    see_past_hidden(caster, hidden_backs_of(batch->world), 0, paths->rays, alive, hits);
}

// `alive` holds every slot of the batch. If the caster takes veils, that is for these rays alone.
static void start_paths(const Batch *batch, RayCaster *caster, PathState *paths, Hit *hits,
                        RadianceState *radiance, SlotQueue *alive) {
    FOR_QUEUE (lanes, alive)
        generate(batch, lanes.slot, paths, radiance);
    // A caller's rays may go anywhere, so they are not traced in packets.
    cast_rays(caster, batch->job->given_rays ? TRACING.closest : TRACING.camera, paths->rays, alive,
              hits);
    caster->filter.takes_veils = false;
    correct_first_hits(batch, paths, caster, alive, hits);
}
