// Walks paths under surfaces until they come out, and makes that their next hit.
//
// A walk sees only surfaces that have subsurface scattering, and counts those that it passes in and
// out of, so shapes that overlap make one body. Its steps are not bounces, and sample no lights:
// where it comes out, it is shaded as the white matte underside of the material there.
#pragma once

#include "kernel/integrator/caster.h"
#include "kernel/integrator/path_lanes.h"
#include "kernel/medium/subsurface.h"

// Few walks are longer, even in a white medium. They come out where they went in.
enum { MOST_WALK_STEPS = 256 };

#define FAINT_WALK 0.1f // A walk with less throughput plays roulette.

LANES_OF(Coefficients, Walk, scattering, extinction);

// The fields of Walk that a step changes.
typedef struct {
    vfloat side;
    vint depth;
    Stream stream;
    vint unused;
} StepLanes;
LANES_OF(StepLanes, Walk, side, depth, stream, unused);

// A walk's record and its path's, in lanes.
typedef struct {
    Paths path;
    Coefficients sigma;
    StepLanes step;
} Walks;

INLINE Walks load_walks(const Batch *batch, const PathState *paths, const WalkState *walks,
                        vint slot) {
    return (Walks){load_paths(batch, paths, slot), load_lanes(Coefficients, walks->records, slot),
                   load_lanes(StepLanes, walks->records, slot)};
}

// The walks will start at the paths' hits, which must stay as they are until then.
static void queue_walks(vint slot, const Coefficients *sigma, vfloat side, vmask active,
                        WalkState *walks) {
    store_lanes(Coefficients, walks->records, slot, *sigma);
    store_field(walks->records, slot, side, side);
    queue_add(&walks->entering, slot, active);
}

// Leaves the paths as if they had just met the underside of the contact, from `side`. `exits` are
// the hits that the contact was made from.
INLINE void exit_at(const Contact *contact, const Hit *exits, vint slot, vfloat side, vfloat time,
                    vmask active, PathState *paths, Hit *hits) {
    const Surface *surface = &contact->surface;
    Rays others = load_rays(paths->rays, slot);
    V3 origin = v3_select(active, surface_exit(surface, side), others.origin);
    V3 direction = v3_select(active, v3_times_sign(surface->face_normal, -side), others.direction);
    store_rays(paths->rays, slot, endless_rays(origin, direction, time));
    vint underside = load_field(all_traits(contact->world), contact->material.traits, underside);
    for (int lane = 0; lane < LANES; lane++) {
        if (!active[lane])
            continue;
        Hit hit = exits[slot[lane]];
        hit.t = 0;
        hit.part = (uint32_t)surface->part[lane];
        hit.material = hit.chosen_material = (uint32_t)underside[lane];
        hits[slot[lane]] = hit;
    }
}

// Draws the length of the next step, and queues the lanes that are to take it.
INLINE void plan_step(Lanes lanes, Walks *walk, Rays rays, vmask active, WalkState *walks,
                      PathState *paths) {
    rays.t_max = sample_flight(walk->sigma.extinction, channel_chances(walk->path.throughput),
                               stream_next(&walk->step.stream, ALL_LANES));
    store_rays(walks->rays, lanes.slot, rays);
    store_paths(paths, lanes.slot, &walk->path);
    store_lanes(StepLanes, walks->records, lanes.slot, walk->step);
    queue_add(&walks->walking, lanes.slot, lanes.is_real & active);
}

INLINE void weigh_step(Walks *walk, vfloat distance, vmask scatters) {
    Spectrum *throughput = &walk->path.throughput;
    *throughput =
        spectrum_mul(*throughput, flight_weight(&walk->sigma, walk->sigma.extinction,
                                                channel_chances(*throughput), distance, scatters));
}

// Shading has left each path's ray just off its entry, on the side that it came from. The entry is
// also the exit, until the walk finds another.
static void start_walk(const Batch *batch, Lanes lanes, WalkState *walks, PathState *paths,
                       Hit *hits) {
    Walks walk = load_walks(batch, paths, walks, lanes.slot);
    Rays rays = load_rays(paths->rays, lanes.slot);
    Hits entries = load_hits(hits, lanes.slot);
    entries.t = splat(0);
    Contact contact;
    contact_find(batch->world, &rays, &entries, &contact);
    uint32_t dimension = repeated_dimension(vertex_dimension(batch, DIMENSION_MIX), 0);
    vfloat side = walk.step.side;
    walk.step = (StepLanes){side, splat_int(1), stream_for(walk.path.sampler, dimension)};
    exit_at(&contact, hits, lanes.slot, side, rays.time, ALL_LANES, paths, hits);

    V3 inward = v3_times_sign(contact.surface.face_normal, -side);
    Frame frame = frame_around(v3_times_sign(contact.surface.normal, -side));
    V2 u = sample_2d(walk.path.sampler, dimension);
    V3 direction = to_world(&frame, warp_to_cosine_hemisphere(u));
    rays.direction = add_scaled(direction, inward, -2 * vmin(dot(direction, inward), 0));
    rays.origin = surface_exit(&contact.surface, -side);
    plan_step(lanes, &walk, rays, ALL_LANES, walks, paths);
}

static void scatter_isotropically(const Batch *batch, Lanes lanes, WalkState *walks,
                                  PathState *paths) {
    Walks walk = load_walks(batch, paths, walks, lanes.slot);
    Rays rays = load_rays(walks->rays, lanes.slot);
    weigh_step(&walk, rays.t_max, ALL_LANES);
    vfloat chance = vmin(spectrum_max(walk.path.throughput) / FAINT_WALK, 1);
    vmask survives = stream_next(&walk.step.stream, ALL_LANES).x < chance;
    walk.path.throughput = spectrum_scale(walk.path.throughput, 1 / chance);
    rays.origin = add_scaled(rays.origin, rays.direction, rays.t_max);
    rays.direction = warp_to_cap(stream_next(&walk.step.stream, ALL_LANES), splat(2));
    plan_step(lanes, &walk, rays, survives, walks, paths);
}

static void cross_surface(const Batch *batch, Lanes lanes, WalkState *walks, PathState *paths,
                          Hit *hits, SlotQueue *exited) {
    Walks walk = load_walks(batch, paths, walks, lanes.slot);
    Rays rays = load_rays(walks->rays, lanes.slot);
    Hits crossings = load_hits(walks->hits, lanes.slot);
    Contact contact;
    contact_find(batch->world, &rays, &crossings, &contact);
    weigh_step(&walk, crossings.t, NO_LANES);
    walk.step.depth += vselect_int(contact.side == walk.step.side, 1, -1);
    vmask is_out = walk.step.depth == 0;
    exit_at(&contact, walks->hits, lanes.slot, -contact.side, rays.time, is_out, paths, hits);
    queue_add(exited, lanes.slot, lanes.is_real & is_out);
    rays.origin = surface_exit(&contact.surface, -contact.side);
    plan_step(lanes, &walk, rays, ~is_out, walks, paths);
}

// Takes what the rest of the walk would have absorbed. In a deep body, the chance that a long walk
// outlasts n steps falls as the root of n; this is a fit to the mean that follows from that.
static void cut_walk_short(const Batch *batch, vint slot, const WalkState *walks,
                           PathState *paths) {
    Walks walk = load_walks(batch, paths, walks, slot);
    FOR_CHANNELS (i) {
        vfloat absorbed = 1 - walk.sigma.scattering.c[i] / walk.sigma.extinction.c[i];
        vfloat depth = vmax(absorbed, 0) * (float)MOST_WALK_STEPS;
        walk.path.throughput.c[i] /= 1 + vsqrt(PI * depth) + 1.5f * depth;
    }
    store_paths(paths, slot, &walk.path);
}

// Walks the paths that shading queued, and adds those that come out to `exited`.
static void walk_under_surfaces(const Batch *batch, RayCaster *caster, WalkState *walks,
                                PathState *paths, Hit *hits, SlotQueue *exited) {
    SlotQueue *walking = &walks->walking;
    FOR_QUEUE (lanes, &walks->entering)
        start_walk(batch, lanes, walks, paths, hits);
    walks->entering.count = 0;
    for (int step = 0; step < MOST_WALK_STEPS && walking->count > 0; step++) {
        cast_at_flagged(caster, HAS_SUBSURFACE, NULL, walks->rays, walking, walks->hits);
        queue_split(walks->hits, walking, &caster->hit, &caster->missed);
        walking->count = 0;
        FOR_QUEUE (lanes, &caster->missed)
            scatter_isotropically(batch, lanes, walks, paths);
        FOR_QUEUE (lanes, &caster->hit)
            cross_surface(batch, lanes, walks, paths, hits, exited);
    }
    FOR_QUEUE (lanes, walking)
        cut_walk_short(batch, lanes.slot, walks, paths);
    queue_move(exited, walking);
}
