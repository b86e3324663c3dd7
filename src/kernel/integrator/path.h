// The path loop.
//
// reference.h follows one path from the camera to its end. This does the same for a whole batch,
// a step at a time, so that each step runs the same code over full lanes with its data in cache.
// A path's light is summed in its own slot, in its own order, so its neighbours cannot change it.
//
// A GPU runs the same stages in the same order, each as a kernel: see device/kernels/paths.h.
#pragma once

#include "kernel/integrator/stage/generate.h"
#include "kernel/integrator/stage/ground.h"
#include "kernel/integrator/stage/locate.h"
#include "kernel/integrator/stage/medium.h"
#include "kernel/integrator/stage/preview.h"
#include "kernel/integrator/stage/shade.h"
#include "kernel/integrator/stage/shadow.h"
#include "kernel/integrator/stage/sort.h"
#include "kernel/integrator/stage/walk.h"
#include "kernel/integrator/wave.h"

// A bounce takes one vertex, or two if it goes under the surface.
INLINE uint32_t deepest_vertex(const Batch *batch) {
    uint32_t deepest = 2 * (uint32_t)batch->world->settings.bounces + MOST_FALSE_BOUNDARIES;
    return batch->job->learned ? LAST_FORK_DEPTH + deepest * DEEPEST_FORKS * MOST_BRANCHES
                               : deepest;
}

static void trace_paths(Wave *wave) {
    Batch *batch = &wave->batch;
    RayCaster *caster = &wave->caster;
    PathState *paths = &wave->paths;
    Hit *hits = wave->hits;
    RadianceState *radiance = &wave->radiance;
    ShadowState *shadows = &wave->shadows;
    SegmentState *segments = &wave->segments;
    WalkState *walks = &wave->walks;
    BranchState *branches = &wave->branches;
    SlotQueue *alive = &wave->alive, *scattered = &wave->scattered, *classes = wave->classes;

    start_radiance(batch, radiance);
    start_backdrop(batch, radiance);
    start_branches(batch, branches);
    caster->filter.takes_veils = has_veils(batch->world);
    start_paths(batch, caster, paths, hits, radiance, alive);
    locate_paths(batch, caster, segments, paths);

    for (uint32_t deepest = deepest_vertex(batch); batch->depth <= deepest; batch->depth++) {
        // Find where each path stops: in a medium, at a surface, or nowhere.
        fly_through_media(batch, caster, segments, paths, hits, radiance, alive, scattered);
        sort_paths(batch, paths, hits, alive, classes);
        sort_branches(batch, hits, paths, branches, classes, scattered);
        walk_under_surfaces(batch, caster, walks, paths, hits, &classes[MATERIAL_DIFFUSE]);

        // End the paths that see the background, or a shadow on it.
        end_escaped_paths(batch, &classes[CLASS_MISS], hits, paths, radiance);
        catch_shadows(batch, &classes[CLASS_GROUND], hits, paths, shadows, radiance,
                      &wave->leaving_ground);
        trace_shadows(batch, paths, caster, segments, shadows, radiance);
        leave_ground(batch, paths, caster, hits, &wave->leaving_ground, alive);

        // Bounce the others. Shading queues the shadow rays, and the paths that live on.
        uint32_t logged = batch->job->log ? batch->job->log->count : 0;
        tally_shading(classes, &wave->tally);
        shade_surfaces(batch, classes, hits, paths, shadows, walks, branches, radiance, alive);
        shade_media(batch, scattered, hits, paths, shadows, branches, radiance, alive);
        trace_shadows(batch, paths, caster, segments, shadows, radiance);
        log_shadows(batch, logged, radiance);
        resume_branches(batch, alive, &walks->entering, paths, hits, branches);
        if (alive->count + walks->entering.count + branches->resumed.count == 0)
            break;
        cast_rays(caster, TRACING.closest, paths->rays, alive, hits);
    }

    SlotQueue *ended = alive;
    queue_fill(ended, batch->count);
    finish_radiance(batch, ended, paths, radiance);
    finish_backdrop(batch, ended, paths, radiance);
}

static void trace_previews(Wave *wave) {
    const Batch *batch = &wave->batch;
    PathState *paths = &wave->paths;
    RadianceState *radiance = &wave->radiance;
    start_paths(batch, &wave->caster, paths, wave->hits, radiance, &wave->alive);
    sort_paths(batch, paths, wave->hits, &wave->alive, wave->classes);
    end_previews(batch, wave->classes, paths, wave->hits, radiance);
}
