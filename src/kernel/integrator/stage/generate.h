// Starts each path at the camera, and finds what it sees first.
#pragma once

#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/camera.h"
#include "kernel/integrator/stage/given.h"

INLINE void generate(Wave *wave, Lanes lanes, const SampleId *ids) {
    const World *world = wave->world;
    vuint pixel = (vuint)gather_int(&ids->pixel, 2 * lanes.slot);
    vuint number = (vuint)gather_int(&ids->number, 2 * lanes.slot);
    Sampler sampler = sampler_for(pixel, number, world->settings.seed);
    V2 point = picture_point(&world->settings, pixel, sample_2d(sampler, SLOT_PIXEL));
    V2 u_lens = world->camera.lens_radius > 0 ? sample_2d(sampler, SLOT_LENS) : (V2){0};
    store_rays(wave->rays, lanes.slot,
               camera_rays(&world->camera, point, u_lens, sample_1d(sampler, SLOT_TIME)));

    Paths path = {.throughput = WHITE, .eta_squared = splat(1)};
    if (SPECTRAL)
        path.wavelengths =
            wavelengths_choose(&world->spectra, sample_2d(sampler, SLOT_WAVELENGTHS));
    store_paths(wave, lanes.slot, &path);
    scatter_row(wave->paths, lanes.slot, reversed_number,
                (Row){(vfloat)sampler.reversed_number, (vfloat)sampler.pixel_seed});
    if (world_has(wave, IS_SOLID))
        store_solids(wave, lanes.slot, (Solids){0});
    scatter_row(wave->samples, lanes.slot, color, row_of(v3(0, 0, 0), splat(1)));
}

INLINE void set_aside_hidden(Wave *wave, Lanes lanes) {
    Rays rays = load_rays(wave->rays, lanes.slot);
    Hits hits = load_hits(wave->hits, lanes.slot);
    Contact contact;
    Owner owner = owner_of(wave->world, hits.primitive, hits.instance);
    contact.material = load_materials(wave->world, owner.material);
    if (!any(has_flag(contact.material.flags, wave->filter.hidden | wave->filter.hidden_backs)))
        return;
    surface_at(wave->world, &rays, &hits, owner.part, &contact.surface);
    contact.side = facing(&rays, &contact.surface);
    queue_add(&wave->aside, lanes.slot, lanes.is_real & is_hidden(&wave->filter, &contact));
}

// Few rays meet a hidden surface, so all are traced without asking, and those few again. Stepping
// past the surface instead would also skip a visible one that lies in the same place.
static void see_past_hidden(Wave *wave, int32_t hidden_backs, int32_t hidden) {
    if (!world_has(wave, hidden_backs | hidden))
        return;
    wave_hide(wave, hidden_backs, hidden);
    wave->aside.count = 0;
    queue_split_hits(wave, &wave->alive, &wave->hit, &wave->missed);
    RUN_STAGE(set_aside_hidden, wave, &wave->hit);
    TRACE_QUEUE(closest, wave, wave->rays, &wave->aside);
    wave_hide(wave, 0, 0);
}

static void start_paths(Wave *wave, const SampleId *ids) {
    RUN_STAGE(generate, wave, &wave->alive, ids);
    if (wave->job->given_rays)
        trace_given_rays(wave);
    else
        TRACE_QUEUE(camera, wave, wave->rays, &wave->alive);
    if (world_has(wave, MAY_BE_CLEAR))
        RUN_STAGE(remember_views, wave, &wave->alive);
    see_past_hidden(wave, wave->world->settings.hide_backs ? HIDES_BACK : IS_GROUND, 0);
}
