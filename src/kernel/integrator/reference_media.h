// Media for the plain path tracer. It shares their boundaries, voxels and phase function with the
// wavefront, but tracks every medium in one way: by tentative collisions at one steady rate. A
// glow is gathered at those, and is never sampled as a lamp.
#pragma once

#include "base/random.h"
#include "kernel/integrator/stage/locate.h"
#include "kernel/integrator/wave.h"
#include "kernel/medium/phase.h"

// Leaves the flight's distance as far along the segment as it went. `solid` absorbs some of its
// glow.
static void track_segment(const World *world, const Wavelengths *wavelengths, Segment segment,
                          vint solid, bool may_scatter, Random *random, Flight *flight) {
    const Media *media = &world->media;
    Coefficients sigma = medium_coefficients(media, wavelengths, segment.medium);
    vfloat start = clip_to_ball(media, segment.medium, &segment.rays), peak = splat(1);
    vint grid = load_media(media, segment.medium).grid;
    bool has_grid = any(grid != NO_GRID);
    bool glows = may_scatter && any(load_media(media, segment.medium).glow != NO_GLOW);
    GridRay in_grid = {.length = segment.rays.t_max};
    if (has_grid) {
        in_grid = grid_enter(media, grid, &segment.rays);
        peak = splat(media->grids.items[grid[0]].peak);
    } else if (!glows && (!may_scatter || !any(spectrum_max(sigma.scattering) > 0))) {
        flight->weight =
            spectrum_mul(flight->weight, transmittance(sigma.extinction, segment.rays.t_max));
        return;
    }

    vfloat rate = 2 * peak * spectrum_max(sigma.extinction), t = {0};
    if (glows)
        rate = vmax(rate, 16 / vmax(in_grid.length, FLT_MIN * 16));
    while (any((t += sample_depth(splat(random_float(random))) / rate) < in_grid.length) &&
           any(spectrum_max(flight->weight) > 0)) {
        vfloat share = peak / rate;
        if (has_grid) {
            VoxelPoint at = find_voxel_point(in_grid, t);
            share = density_at(&at) / rate;
        }
        vfloat chance = only_where(mask_if(may_scatter), share * spectrum_mean(sigma.scattering));
        flight->scatters = random_float(random) < chance;
        flight->distance = segment.start + start + in_grid.entry + t;
        if (glows) {
            V3 point = add_scaled(segment.rays.origin, segment.rays.direction, in_grid.entry + t);
            Spectrum light =
                spectrum_mul(emission_at(media, wavelengths, segment.medium, point),
                             solid_transmittance(world, wavelengths, solid, flight->distance));
            flight->glow = spectrum_add(
                flight->glow, spectrum_mul(light, spectrum_scale(flight->weight, 1 / rate)));
        }
        FOR_CHANNELS (i)
            flight->weight.c[i] *= any(flight->scatters)
                                       ? share * sigma.scattering.c[i] / chance
                                       : (1 - share * sigma.extinction.c[i]) / (1 - chance);
        if (any(flight->scatters))
            return;
    }
}

// Follows the ray that was traced last, up to its hit or its end. `around` follows it too.
static Flight track_media(Wave *wave, const Wavelengths *wavelengths, Solids *around, vint solid,
                          bool may_scatter, Random *random) {
    const World *world = wave->batch.world;
    Flight flight = {WHITE};
    if (!world_has(world, HAS_MEDIUM))
        return flight;
    const vint only = splat_int(0);
    SegmentState *segments = &wave->segments;
    SolidKeys *surroundings = wave->paths.surroundings;
    store_keys(surroundings, only, *around);
    start_segments(&wave->alive, wave->paths.rays, wave->hits, segments);
    for (int number = 0; segments->under_way.count > 0; number++) {
        find_next_boundaries(world, number, &wave->caster, segments);
        Segment segment = load_segment(segments, surroundings, only);
        track_segment(world, wavelengths, segment, solid, may_scatter, random, &flight);
        queue_add(&segments->at_boundary, only, ~flight.scatters & ~segment.is_last);
        cross_boundaries(world, segments, surroundings);
    }
    *around = load_keys(surroundings, only);
    return flight;
}

// The clear solids and the media that a ray starts in.
static void locate_ray(Wave *wave, Rays ray, Solids *solids, Solids *around) {
    const vint only = splat_int(0);
    PathState *paths = &wave->paths;
    wave->batch.count = 1;
    store_rays(paths->rays, only, ray);
    store_solids(paths, only, (Solids){0});
    locate_paths(&wave->batch, &wave->caster, &wave->segments, paths);
    *solids = load_solids(paths, only);
    *around = world_has(wave->batch.world, HAS_MEDIUM) ? load_keys(paths->surroundings, only)
                                                       : (Solids){0};
}
