// The photon loop: path.h's, with paths that go from the lights.
#pragma once

#include "kernel/integrator/path.h"
#include "kernel/integrator/stage/photon_bounce.h"

static void start_photons(Wave *wave, PhotonBatch *shot) {
    const Batch *batch = &wave->batch;
    const World *world = batch->world;
    PathState *paths = &wave->paths;
    RadianceState *radiance = &wave->radiance;

    Lights bright = world->lights;
    if (shot->skips_environment)
        bright.environment.weight = 0;
    FOR_QUEUE (lanes, &wave->alive)
        place_photons(batch, shot, &bright, lanes, paths, wave->hits, wave->photons, &wave->shadows,
                      wave->segments.rays);
    if (shot->checks.for_copies)
        drop_hidden_copies(wave->hits, wave->segments.rays, &wave->caster, wave->segments.next,
                           &wave->shadows.queue, shot);
    if (shot->checks.for_solids && world_has(world, IS_SOLID))
        locate_in_solids(batch, &wave->caster, &wave->segments, paths);
    locate_in_media(batch, &wave->caster, &wave->segments, paths);
    locate_by_named_media(batch, &wave->caster, &wave->segments, paths);
    surround_shadows(world, wave->hits, paths, &wave->shadows);

    radiance->samples =
        radiance->subtotals->before_ground; // Photons have no other use for that memory.
    memset(radiance_sums(radiance), 0, batch->count * sizeof(Radiance));
    trace_shadows(batch, paths, &wave->caster, &wave->segments, &wave->shadows, radiance);
    light_photons(batch, &wave->shadows, radiance, paths, shot, &wave->alive, &wave->caster.again);
}

static void trace_photons(Wave *wave, PhotonBatch *shot) {
    Batch *batch = &wave->batch;
    PathState *paths = &wave->paths;
    Hit *hits = wave->hits;
    SlotQueue *alive = &wave->alive, *classes = wave->classes;

    batch->is_of_photons = true;
    start_photons(wave, shot);
    while (alive->count > 0) {
        sort_paths(batch, paths, hits, alive, classes);
        for (MaterialType type = 0; type < MATERIAL_TYPE_COUNT; type++)
            FOR_QUEUE (lanes, &classes[type])
                bounce_photons(batch, type, lanes, hits, paths, wave->photons, shot, alive);
        batch->depth++;
        cast_rays(&wave->caster, TRACING.closest, paths->rays, alive, hits);
        fly_through_media(batch, &wave->caster, &wave->segments, paths, hits, NULL, alive,
                          &wave->scattered);
        end_photons_in_media(batch, &wave->scattered, hits, paths, wave->photons, shot);
    }
}
