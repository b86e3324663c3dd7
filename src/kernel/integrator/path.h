// The path loop.
//
// reference.h follows one path from the camera to its end. This does the same for a whole batch,
// a step at a time, so that each step runs the same code over full lanes with its data in cache.
// A path's light is summed in its own slot, in its own order, so its neighbours cannot change it.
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

static void trace_paths(Wave *wave, const SampleId *ids) {
    // A bounce takes one segment, or two if it goes under the surface.
    int most_segments = 2 * wave->world->settings.bounces + MOST_FALSE_BOUNDARIES;
    start_paths(wave, ids);
    locate_paths(wave);
    for (int segment = 0; segment <= most_segments; segment++) {
        // Find where each path stops: in a medium, at a surface, or nowhere.
        fly_through_media(wave);
        sort_paths(wave);
        walk_under_surfaces(wave);

        // Collect the light there. Shading queues the shadow rays, and the paths that live on.
        end_escaped_paths(wave);
        catch_shadows(wave, ids);
        shade_surfaces(wave);
        shade_media(wave);
        trace_shadows(wave, gain_sums(wave));
        if (wave->alive.count + wave->diving.count == 0)
            return;

        wave->first_slot += SLOTS_PER_SEGMENT;
        TRACE_QUEUE(closest, wave, wave->rays, &wave->alive);
    }
}

static void trace_previews(Wave *wave, const SampleId *ids) {
    start_paths(wave, ids);
    sort_paths(wave);
    for (int type = 0; type < MATERIAL_MIX; type++)
        RUN_STAGE(shade_preview, wave, &wave->classes[type]);
    RUN_STAGE(show_background, wave, &wave->classes[CLASS_GROUND]);
    RUN_STAGE(show_background, wave, &wave->classes[CLASS_MISS]);
}
