// Paths in media: whether they reach their hits, and a bounce for those that scatter on the way.
#pragma once

#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/legs.h"
#include "kernel/medium/phase.h"

static void fly_leg(Wave *wave, Lanes lanes, int number) {
    Paths path = load_paths(wave, lanes.slot);
    Leg leg = load_leg(wave, lanes.slot, wave->surroundings);
    // Seeking haze can lift a path's weight above 1, so it is not for those whose weight becomes
    // alpha.
    vmask seeks_haze =
        mask_if(wave->world->settings.shows_environment) & ~has_flag(path.history, HAS_SCATTERED);
    Flight flight = medium_flight(wave->world, &path.wavelengths, leg.medium, leg.rays,
                                  path.throughput, true, seeks_haze, path.sampler,
                                  repeated_slot(wave->first_slot + SLOT_DIRECTION, number));
    path.throughput = spectrum_mul(path.throughput, flight.weight);
    store_paths(wave, lanes.slot, &path);
    for (int lane = 0; lane < LANES; lane++)
        if (flight.scatters[lane])
            wave->hits[lanes.slot[lane]].t = leg.start[lane] + flight.distance[lane];

    vmask flies_on = lanes.is_real & ~flight.scatters;
    queue_add(&wave->scattered, lanes.slot, lanes.is_real & flight.scatters);
    queue_add(&wave->at_boundary, lanes.slot, flies_on & ~leg.is_last);
    queue_add(&wave->alive, lanes.slot, flies_on & leg.is_last);
}

// Moves the paths that scatter from `alive` to `scattered`, with the distance as their hit's.
static void fly_through_media(Wave *wave) {
    if (!world_has(wave, HAS_MEDIUM))
        return;
    RUN_STAGE(start_legs, wave, &wave->alive, wave->rays);
    wave->alive.count = wave->scattered.count = 0;
    RUN_LEGS(fly_leg, wave, wave->surroundings)
}

static void scatter_in_medium(Wave *wave, Lanes lanes) {
    const World *world = wave->world;
    Paths path = load_paths(wave, lanes.slot);
    Rays rays = load_rays(wave->rays, lanes.slot);
    vfloat distance = load_hits(wave->hits, lanes.slot).t;
    Receiver receiver = {add_scaled(rays.origin, rays.direction, distance)};
    Solids around = load_keys(wave->surroundings, lanes.slot);
    vfloat g = load_media(&world->media, medium_around(&around)).anisotropy;
    vmask goes_on = lanes.is_real & ((path.history & BOUNCE_COUNT) < world->settings.bounces);
    if (world_has(wave, ABSORBS)) {
        Solids solids = load_solids(wave, lanes.slot);
        vint solid = solids_filler(&solids);
        path.throughput = spectrum_mul(
            path.throughput, solid_transmittance(world, &path.wavelengths, solid, distance));
        store_shadow_solids(wave, lanes.slot, solid);
    }

    if (!world->lights.is_empty) {
        LightSample light = choose_light(wave, &path, &receiver, ALL_LANES);
        vfloat phase = phase_value(g, rays.direction, light.direction);
        store_keys(wave->shadow_surroundings, lanes.slot, around);
        send_shadow_ray(wave, lanes, &path, &light, (BsdfValue){spectrum_grey(phase), phase},
                        shadow_rays_to(&light, receiver.point, rays.time), goes_on);
    }

    V2 u = sample_2d(path.sampler, wave->first_slot + SLOT_DIRECTION);
    V3 direction = phase_sample(g, rays.direction, u);
    remember_bounce(wave, &path, &receiver,
                    &(BsdfSample){.pdf = phase_value(g, rays.direction, direction)}, ALL_LANES);
    path.history |= IS_DIVERTED;
    goes_on &= play_roulette(wave, &path, LONG_PATH_IN_MEDIUM);
    store_rays(wave->rays, lanes.slot, endless_rays(receiver.point, direction, rays.time));
    store_paths(wave, lanes.slot, &path);
    queue_add(&wave->alive, lanes.slot, goes_on);
}

static void shade_media(Wave *wave) {
    RUN_STAGE(scatter_in_medium, wave, &wave->scattered);
}
