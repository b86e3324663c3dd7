// Paths in media: whether they reach their hits, and a bounce for those that scatter on the way.
#pragma once

#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/segments.h"
#include "kernel/medium/phase.h"

static void fly_segment(const Batch *batch, int number, Lanes lanes, SegmentState *segments,
                        PathState *paths, Hit *hits, SlotQueue *alive, SlotQueue *scattered) {
    Paths path = load_paths(batch, paths, lanes.slot);
    Segment segment = load_segment(segments, paths->surroundings, lanes.slot);
    // Boosting can lift a weight above 1, so it is not for paths whose weight becomes alpha.
    vmask boosts_thin_media =
        mask_if(batch->world->settings.shows_environment) & ~has_flag(path.history, HAS_SCATTERED);
    uint32_t dimension = repeated_dimension(vertex_dimension(batch, DIMENSION_DIRECTION), number);
    Flight flight =
        medium_flight(batch->world, &path.wavelengths, segment.medium, segment.rays,
                      path.throughput, true, boosts_thin_media, path.sampler, dimension);
    path.throughput = spectrum_mul(path.throughput, flight.weight);
    store_paths(paths, lanes.slot, &path);
    for (int lane = 0; lane < LANES; lane++)
        if (flight.scatters[lane])
            hits[lanes.slot[lane]].t = segment.start[lane] + flight.distance[lane];

    vmask flies_on = lanes.is_real & ~flight.scatters;
    queue_add(scattered, lanes.slot, lanes.is_real & flight.scatters);
    queue_add(&segments->at_boundary, lanes.slot, flies_on & ~segment.is_last);
    queue_add(alive, lanes.slot, flies_on & segment.is_last);
}

// Moves the paths that scatter from `alive` to `scattered`, with the distance as their hit's.
static void fly_through_media(const Batch *batch, RayCaster *caster, SegmentState *segments,
                              PathState *paths, Hit *hits, SlotQueue *alive, SlotQueue *scattered) {
    if (!world_has(batch->world, HAS_MEDIUM))
        return;
    start_segments(alive, paths->rays, hits, segments);
    alive->count = scattered->count = 0;
    for (int number = 0; segments->under_way.count > 0; number++) {
        find_next_boundaries(batch->world, number, caster, segments);
        FOR_QUEUE (lanes, &segments->under_way)
            fly_segment(batch, number, lanes, segments, paths, hits, alive, scattered);
        cross_boundaries(batch->world, segments, paths->surroundings);
    }
}

static void scatter_in_medium(const Batch *batch, Lanes lanes, const Hit *hits, PathState *paths,
                              ShadowState *shadows, SlotQueue *alive) {
    const World *world = batch->world;
    Paths path = load_paths(batch, paths, lanes.slot);
    Rays rays = load_rays(paths->rays, lanes.slot);
    vfloat distance = load_field(hits, lanes.slot, t);
    Receiver receiver = {add_scaled(rays.origin, rays.direction, distance)};
    Solids around = load_keys(paths->surroundings, lanes.slot);
    vfloat g = load_media(&world->media, medium_around(&around)).anisotropy;
    vmask goes_on = lanes.is_real & ((path.history & BOUNCE_COUNT) < world->settings.bounces);
    if (world_has(world, ABSORBS)) {
        Solids solids = load_solids(paths, lanes.slot);
        vint solid = current_solid(&solids);
        path.throughput = spectrum_mul(
            path.throughput, solid_transmittance(world, &path.wavelengths, solid, distance));
        scatter_int(shadows->solids, lanes.slot, solid);
    }

    // Sample a light.
    if (!world->lights.is_empty) {
        LightSample light = choose_light(batch, &path, &receiver, ALL_LANES);
        vfloat phase = phase_value(g, rays.direction, light.direction);
        store_keys(shadows->surroundings, lanes.slot, around);
        send_shadow_ray(batch, lanes, &path, &light, (BsdfValue){spectrum_grey(phase), phase},
                        shadow_rays_to(&light, receiver.point, rays.time), goes_on, shadows);
    }

    // Sample the phase function.
    V2 u = sample_2d(path.sampler, vertex_dimension(batch, DIMENSION_DIRECTION));
    V3 direction = phase_sample(g, rays.direction, u);
    remember_bounce(batch, &path, &receiver,
                    &(BsdfSample){.pdf = phase_value(g, rays.direction, direction)}, ALL_LANES);
    path.history |= IS_DIVERTED;
    goes_on &= play_roulette(batch, &path, LONG_PATH_IN_MEDIUM);
    store_rays(paths->rays, lanes.slot, endless_rays(receiver.point, direction, rays.time));
    store_paths(paths, lanes.slot, &path);
    queue_add(alive, lanes.slot, goes_on);
}

static void shade_media(const Batch *batch, const SlotQueue *scattered, const Hit *hits,
                        PathState *paths, ShadowState *shadows, SlotQueue *alive) {
    FOR_QUEUE (lanes, scattered)
        scatter_in_medium(batch, lanes, hits, paths, shadows, alive);
}
