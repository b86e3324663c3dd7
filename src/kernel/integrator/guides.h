// The loop that finds the albedo and normal passes, and the denoiser's guides.
#pragma once

#include "kernel/integrator/path.h"
#include "kernel/integrator/stage/passes.h"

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
            fly_through_media(batch, caster, &wave->segments, paths, hits, NULL, alive,
                              &wave->scattered);
        sort_paths(batch, paths, hits, alive, classes);
        if (!note_vertices(batch, for_denoiser, &wave->scattered, paths, hits, guides, classes,
                           &caster->again))
            return;
        shade_surfaces(batch, classes, hits, paths, &wave->shadows, &wave->walks, &wave->branches,
                       &wave->radiance, alive);
        wave->shadows.queue.count = 0;
        cast_rays(caster, TRACING.closest, paths->rays, alive, hits);
    }
}
