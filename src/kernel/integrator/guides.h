// The loop that finds the albedo and normal passes, and the denoiser's guides.
#pragma once

#include "kernel/integrator/path.h"
#include "kernel/integrator/stage/passes.h"

enum { MOST_MIRRORS = 8 };

// For the denoiser, each surface on a path's way replaces the last one's guide, until one is rough.
static void trace_guides(Wave *wave, bool for_denoiser, Guide *guides) {
    Batch *batch = &wave->batch;
    RayCaster *caster = &wave->caster;
    PathState *paths = &wave->paths;
    Hit *hits = wave->hits;
    SlotQueue *alive = &wave->alive, *classes = wave->classes;

    batch->is_guiding = true;
    wave->radiance.samples = wave->shadows.pending; // Neither is read: light is not wanted.
    memset(guides, 0, batch->count * sizeof *guides);
    start_paths(batch, caster, paths, hits, &wave->radiance, alive);
    if (for_denoiser)
        locate_paths(batch, caster, &wave->segments, paths);
    for (; alive->count > 0; batch->depth++) {
        if (for_denoiser)
            fly_through_media(batch, caster, &wave->segments, paths, hits, alive, &wave->scattered);
        note_media(batch, &wave->scattered, paths, guides);
        sort_paths(batch, paths, hits, alive, classes);
        for (MaterialType type = 0; type < MATERIAL_TYPE_COUNT; type++) {
            SlotQueue *mirrors = &caster->again;
            note_surfaces(batch, type, for_denoiser, &classes[type], paths, hits, guides, mirrors);
            classes[type].count = 0;
            queue_move(&classes[type], mirrors);
        }
        if (!for_denoiser)
            return;
        note_sky(batch, false, &classes[CLASS_MISS], paths, hits, guides);
        note_sky(batch, true, &classes[CLASS_GROUND], paths, hits, guides);
        if (batch->depth == MOST_MIRRORS || batch->world->settings.integrator == INTEGRATOR_SIMPLE)
            return;
        shade_surfaces(batch, classes, hits, paths, &wave->shadows, &wave->walks, &wave->branches,
                       &wave->radiance, alive);
        wave->shadows.queue.count = 0;
        cast_rays(caster, TRACING.closest, paths->rays, alive, hits);
    }
}
