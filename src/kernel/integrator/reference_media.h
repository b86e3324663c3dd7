// Media for the plain path tracer. It shares their boundaries, voxels and phase function with the
// wavefront, but tracks every medium in one way: by tentative collisions at one steady rate.
#pragma once

#include "base/random.h"
#include "kernel/integrator/stage/locate.h"
#include "kernel/medium/phase.h"

// Leaves the flight's distance as far along the leg as it went.
static void track_leg(const World *world, const Wavelengths *wavelengths, Leg leg, bool may_scatter,
                      Random *random, Flight *flight) {
    const Media *media = &world->media;
    Opacity opacity = medium_opacity(media, wavelengths, leg.medium);
    vfloat start = clip_to_ball(media, leg.medium, &leg.rays), peak = splat(1);
    vint grid = load_media(media, leg.medium).grid;
    bool has_grid = any(grid != NO_GRID);
    GridRay in_grid = {.length = leg.rays.t_max};
    if (has_grid) {
        in_grid = grid_enter(media, grid, &leg.rays);
        peak = splat(media->grids.items[grid[0]].peak);
    } else if (!may_scatter || !any(spectrum_max(opacity.scattering) > 0)) {
        flight->weight =
            spectrum_mul(flight->weight, transmittance(opacity.extinction, leg.rays.t_max));
        return;
    }

    vfloat rate = 2 * peak * spectrum_max(opacity.extinction), t = {0};
    while (any((t += sample_depth(splat(random_float(random))) / rate) < in_grid.length) &&
           any(spectrum_max(flight->weight) > 0)) {
        V3 point = add_scaled(in_grid.origin, in_grid.direction, t);
        vfloat share = (has_grid ? grid_density(&in_grid, point) : peak) / rate;
        vfloat chance = only_where(mask_if(may_scatter), share * spectrum_mean(opacity.scattering));
        flight->scatters = random_float(random) < chance;
        flight->distance = leg.start + start + in_grid.entry + t;
        FOR_CHANNELS (i)
            flight->weight.c[i] *= any(flight->scatters)
                                       ? share * opacity.scattering.c[i] / chance
                                       : (1 - share * opacity.extinction.c[i]) / (1 - chance);
        if (any(flight->scatters))
            return;
    }
}

// Follows the ray that was traced last, up to its hit or its end. `around` follows it too.
static Flight track_media(Wave *wave, const Wavelengths *wavelengths, Solids *around,
                          bool may_scatter, Random *random) {
    Flight flight = {WHITE};
    if (!world_has(wave, HAS_MEDIUM))
        return flight;
    const Lanes only = {splat_int(0), ALL_LANES};
    store_keys(wave->surroundings, only.slot, *around);
    start_legs(wave, only, wave->rays);
    for (int number = 0; wave->on_legs.count > 0; number++) {
        find_next_boundaries(wave, number);
        wave->on_legs.count = 0;
        Leg leg = load_leg(wave, only.slot, wave->surroundings);
        track_leg(wave->world, wavelengths, leg, may_scatter, random, &flight);
        if (!any(flight.scatters | leg.is_last))
            cross_boundary(wave, only, wave->surroundings);
    }
    *around = load_keys(wave->surroundings, only.slot);
    return flight;
}

// The clear solids and the media that a ray starts in.
static void locate_ray(Wave *wave, Rays ray, Solids *solids, Solids *around) {
    const vint only = splat_int(0);
    wave->count = 1;
    store_rays(wave->rays, only, ray);
    store_solids(wave, only, (Solids){0});
    locate_paths(wave);
    *solids = load_solids(wave, only);
    *around = world_has(wave, HAS_MEDIUM) ? load_keys(wave->surroundings, only) : (Solids){0};
}
