// Flight through a grid of voxels, by null collisions.
//
// Each brick of voxels is topped up with imaginary matter until it is as dense all through as at
// its densest. Collisions are then easy to place. One with real matter scatters the light, and one
// with the rest lets it go on (Woodcock et al. 1965). A ray that may not scatter is dimmed at each
// by the real share instead (Novak et al. 2014).
//
// A glow is measured apart from the collisions, at steady steps from a random start. That has far
// less noise than measuring it at them, and needs no smoke.
#pragma once

#include "kernel/medium/glow.h"
#include "kernel/sampling/sampler.h"

#define FAINT_RAY 0.1f // A ray that is dimmed below this plays roulette.

// `share` turns the coefficients into parts of all that could have been met there. What is left of
// `u` serves for the next collision, so that one stratified number decides them all.
INLINE void collide(Flight *flight, const Coefficients *sigma, vfloat share, Spectrum throughput,
                    vmask may_scatter, vfloat *u, vmask active) {
    Spectrum real = spectrum_scale(sigma->extinction, share), null;
    FOR_CHANNELS (i)
        null.c[i] = vmax(1 - real.c[i], 0);
    vfloat null_chance = vmin(spectrum_max(spectrum_mul(flight->weight, null)) / FAINT_RAY, 1);
    Spectrum stopped = BLACK;
    if (any(may_scatter)) {
        vfloat real_chance =
            spectrum_dot(channel_chances(spectrum_mul(throughput, flight->weight)), real);
        null_chance = vselect(may_scatter, 1 - real_chance, null_chance);
        stopped = spectrum_only_where(may_scatter & (real_chance > 0),
                                      spectrum_scale(sigma->scattering, share / real_chance));
    }
    vmask goes_on = *u < null_chance;
    vfloat boost = 1 / null_chance;
    Spectrum weight = spectrum_select(goes_on, spectrum_scale(null, boost), stopped);
    flight->weight = spectrum_select(active, spectrum_mul(flight->weight, weight), flight->weight);
    flight->scatters |= active & may_scatter & ~goes_on;
    *u = vselect(active, vmin(*u * boost, ALMOST_ONE), *u);
}

// The glow that a flight has measured so far.
typedef struct {
    vfloat pace; // Turns a brick's rate into measures for each unit of length.
    vfloat wait; // Until the next, as a share of a step.
} GlowMeter;

// A path that has scattered shares the light with light sampling, and needs less of it.
INLINE GlowMeter start_meter(const GlowProbe *probe, const GridRay *ray) {
    return (GlowMeter){length(ray->direction) * vselect(probe->last_pdf > 0, 0.25f, 1), probe->u};
}

// Between two distances in one brick.
INLINE void measure_glow(const GlowProbe *probe, const GridRay *ray, const BrickLanes *brick,
                         vfloat from, vfloat to, vmask active, GlowMeter *meter, Flight *flight) {
    vfloat rate = brick->glow_rate * meter->pace, steps = only_where(active, rate * (to - from));
    for (vmask is_due; any(is_due = meter->wait < steps);
         meter->wait += only_where(is_due, splat(1))) {
        vfloat step = 1 / rate, t = vfma(meter->wait, step, from);
        VoxelPoint at = voxel_point(ray, brick, t);
        Spectrum light = spectrum_mul(glow_at(&probe->glow, probe->wavelengths, &at),
                                      probe_weight(probe, ray->entry + t, ALL_LANES));
        light = spectrum_mul(light, spectrum_scale(flight->weight, step));
        flight->glow = spectrum_add(flight->glow, spectrum_only_where(is_due, light));
    }
    meter->wait -= steps;
}

// `u.x` places the first collision, and `u.y` decides them all. `probe` is NULL, or else the
// flight's glow is what its emission should be multiplied by.
static Flight grid_flight(const Media *media, vint number, const Coefficients *sigma,
                          const Rays *rays, Spectrum throughput, vmask may_scatter, V2 u,
                          Stream stream, const GlowProbe *probe, vmask active) {
    // Rounding can stall a ray in a very dense brick of a very long grid.
    enum { MOST_STEPS = 1 << 20 };
    GridRay ray = grid_enter(media, number, rays);
    V3 paces = brick_paces(&ray);
    Flight flight = {WHITE};
    GlowMeter meter = probe ? start_meter(probe, &ray) : (GlowMeter){0};
    vfloat t = {0}, depth = sample_depth(u.x), strongest = spectrum_max(sigma->extinction);
    active &= ray.length > 0;
    for (int step = 0; step < MOST_STEPS && any(active); step++) {
        vmask is_void;
        BrickLanes brick = load_brick(&ray, &is_void);
        const Wall walls[3] = {next_wall(ray.origin.x, paces.x, ray.brick.x, is_void),
                               next_wall(ray.origin.y, paces.y, ray.brick.y, is_void),
                               next_wall(ray.origin.z, paces.z, ray.brick.z, is_void)};
        vfloat exit = vmax(vmin(vmin(walls[0].t, walls[1].t), vmin(walls[2].t, ray.length)), t);
        vfloat rate = strongest * brick.peak, room = rate * (exit - t);
        vmask collides = active & (depth < room), moves_on = active & ~collides;
        vfloat end = vselect(collides, t + depth / rate, vselect(moves_on, exit, t));
        if (probe)
            measure_glow(probe, &ray, &brick, t, end, active, &meter, &flight);
        t = end;
        depth -= room;
        if (any(collides)) {
            VoxelPoint at = voxel_point(&ray, &brick, t);
            collide(&flight, sigma, vmin(density_at(&at) / rate, 1 / strongest), throughput,
                    may_scatter, &u.y, collides);
            depth = vselect(collides, sample_depth(stream_next(&stream, collides).x), depth);
        }
        active = cross_walls(&ray, walls, paces, exit, moves_on & (exit < ray.length)) |
                 (collides & ~flight.scatters & (spectrum_max(flight.weight) > 0));
    }
    flight.distance = ray.entry + t;
    return flight;
}
