// Walks paths under surfaces until they come out, and makes that their next hit.
//
// A walk sees only surfaces that have subsurface scattering, and counts those that it passes in and
// out of, so shapes that overlap make one body. Its steps are not bounces, and sample no lights:
// where it comes out, it is shaded as the white matte underside of the material there.
#pragma once

#include "kernel/integrator/stage/legs.h"
#include "kernel/medium/subsurface.h"

// Few walks are longer, even in a white medium. They come out where they went in.
enum { MOST_WALK_STEPS = 256 };

#define FAINT_WALK 0.1f // A walk with less throughput plays roulette.

// For the lanes of `dives`, whose hits are still in place.
static void queue_walks(Wave *wave, vint slot, const Opacity *opacity, vfloat side, vmask dives) {
    scatter_row(wave->walks, slot, side, (Row){side});
    scatter_row(wave->walks, slot, scattering, spectrum_to_row(opacity->scattering, splat(0)));
    scatter_row(wave->walks, slot, extinction, spectrum_to_row(opacity->extinction, splat(0)));
    FOR_LANES (lane)
        wave->entries[slot[lane]] = wave->hits[slot[lane]];
    queue_add(&wave->diving, slot, dives);
}

// Leaves the paths as if they had just met the underside there, from `side`.
INLINE void come_out(Wave *wave, vint slot, const Contact *contact, const Hit *hits, vfloat side,
                     vfloat time, vmask active) {
    const Surface *surface = &contact->surface;
    Rays rays =
        endless_rays(surface_exit(surface, side), v3_times_sign(surface->face_normal, -side), time);
    Rays others = load_rays(wave->rays, slot);
    rays.origin = v3_select(active, rays.origin, others.origin);
    rays.direction = v3_select(active, rays.direction, others.direction);
    store_rays(wave->rays, slot, rays);
    vint underside = load_field(all_traits(contact->world), contact->material.traits, underside);
    for (int lane = 0; lane < LANES; lane++) {
        if (!active[lane])
            continue;
        wave->hits[slot[lane]] = hits[slot[lane]];
        wave->hits[slot[lane]].t = 0;
        wave->paths[slot[lane]].part = (uint32_t)surface->part[lane];
        wave->paths[slot[lane]].material = (uint32_t)underside[lane];
    }
}

// A walk's record and its path's, in lanes.
typedef struct {
    Paths path;
    Opacity opacity;
    vfloat side; // By which it went in.
    vint depth;  // How many shapes it is inside.
    Stream stream;
} Walks;

INLINE Walks load_walks(const Wave *wave, vint slot) {
    Row state = gather_row(wave->walks, slot, side);
    return (Walks){load_paths(wave, slot),
                   {spectrum_of_row(gather_row(wave->walks, slot, scattering)),
                    spectrum_of_row(gather_row(wave->walks, slot, extinction))},
                   state.x,
                   (vint)state.y,
                   {(vuint)state.z}};
}

// Draws the length of the next step, and queues the lanes that are to take it.
INLINE void plan_step(Wave *wave, Lanes lanes, Walks *walk, Rays rays, vmask active) {
    rays.t_max = sample_flight(walk->opacity.extinction, channel_chances(walk->path.throughput),
                               stream_next(&walk->stream, ALL_LANES));
    store_rays(wave->leg_rays, lanes.slot, rays);
    store_paths(wave, lanes.slot, &walk->path);
    scatter_row(wave->walks, lanes.slot, side,
                (Row){walk->side, (vfloat)walk->depth, (vfloat)walk->stream.state});
    queue_add(&wave->diving, lanes.slot, lanes.is_real & active);
}

INLINE void weigh_step(Walks *walk, vfloat distance, vmask scatters) {
    Spectrum *throughput = &walk->path.throughput;
    *throughput =
        spectrum_mul(*throughput, flight_weight(&walk->opacity, walk->opacity.extinction,
                                                channel_chances(*throughput), distance, scatters));
}

// Shading has left each path's ray just off its entry, on the side that it came from.
static void go_under(Wave *wave, Lanes lanes) {
    Walks walk = load_walks(wave, lanes.slot);
    Rays rays = load_rays(wave->rays, lanes.slot);
    Hits hits = load_hits(wave->entries, lanes.slot);
    hits.t = splat(0);
    Contact contact;
    contact_find(wave->world, &rays, &hits, &contact);
    uint32_t slot = repeated_slot(wave->first_slot + SLOT_MIX, 0);
    walk.depth = splat_int(1);
    walk.stream = stream_for(walk.path.sampler, slot);
    come_out(wave, lanes.slot, &contact, wave->entries, walk.side, rays.time, ALL_LANES);

    V3 inward = v3_times_sign(contact.surface.face_normal, -walk.side);
    Frame frame = frame_around(v3_times_sign(contact.surface.normal, -walk.side));
    V3 direction = to_world(&frame, warp_to_cosine_hemisphere(sample_2d(walk.path.sampler, slot)));
    rays.direction = add_scaled(direction, inward, -2 * vmin(dot(direction, inward), 0));
    rays.origin = surface_exit(&contact.surface, -walk.side);
    plan_step(wave, lanes, &walk, rays, ALL_LANES);
}

static void turn_at_random(Wave *wave, Lanes lanes) {
    Walks walk = load_walks(wave, lanes.slot);
    Rays rays = load_rays(wave->leg_rays, lanes.slot);
    weigh_step(&walk, rays.t_max, ALL_LANES);
    vfloat chance = vmin(spectrum_max(walk.path.throughput) / FAINT_WALK, 1);
    vmask survives = stream_next(&walk.stream, ALL_LANES).x < chance;
    walk.path.throughput = spectrum_scale(walk.path.throughput, 1 / chance);
    rays.origin = add_scaled(rays.origin, rays.direction, rays.t_max);
    rays.direction = warp_to_cap(stream_next(&walk.stream, ALL_LANES), splat(2));
    plan_step(wave, lanes, &walk, rays, survives);
}

static void meet_surface(Wave *wave, Lanes lanes) {
    Walks walk = load_walks(wave, lanes.slot);
    Rays rays = load_rays(wave->leg_rays, lanes.slot);
    Hits hits = load_hits(wave->leg_hits, lanes.slot);
    Contact contact;
    contact_find(wave->world, &rays, &hits, &contact);
    weigh_step(&walk, hits.t, NO_LANES);
    walk.depth += vselect_int(contact.side == walk.side, 1, -1);
    vmask is_out = walk.depth == 0;
    come_out(wave, lanes.slot, &contact, wave->leg_hits, -contact.side, rays.time, is_out);
    queue_add(&wave->classes[MATERIAL_DIFFUSE], lanes.slot, lanes.is_real & is_out);
    rays.origin = surface_exit(&contact.surface, -contact.side);
    plan_step(wave, lanes, &walk, rays, ~is_out);
}

// Takes what the rest of the walk would have absorbed. In a deep body, the chance that a long walk
// outlasts n steps falls as the root of n; this is a fit to the mean that follows from that.
static void cut_walk_short(Wave *wave, Lanes lanes) {
    Walks walk = load_walks(wave, lanes.slot);
    FOR_CHANNELS (i) {
        vfloat absorbed = 1 - walk.opacity.scattering.c[i] / walk.opacity.extinction.c[i];
        vfloat depth = vmax(absorbed, 0) * (float)MOST_WALK_STEPS;
        walk.path.throughput.c[i] /= 1 + vsqrt(PI * depth) + 1.5f * depth;
    }
    store_paths(wave, lanes.slot, &walk.path);
}

// Empties the queue of paths that went under into the diffuse class.
static void walk_under_surfaces(Wave *wave) {
    SlotQueue *walking = &wave->diving, *matte = &wave->classes[MATERIAL_DIFFUSE];
    if (walking->count == 0)
        return;
    wave->aside.count = 0;
    queue_move(&wave->aside, walking);
    RUN_STAGE(go_under, wave, &wave->aside);
    for (int step = 0; step < MOST_WALK_STEPS && walking->count > 0; step++) {
        trace_flagged(wave, walking, HAS_SUBSURFACE, NULL);
        queue_split(wave->leg_hits, walking, &wave->hit, &wave->missed);
        walking->count = 0;
        RUN_STAGE(turn_at_random, wave, &wave->missed);
        RUN_STAGE(meet_surface, wave, &wave->hit);
    }
    RUN_STAGE(cut_walk_short, wave, walking);
    queue_move(matte, walking);
}
