// Paths in media: whether they reach their hits, and a bounce for those that scatter on the way.
#pragma once

#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/learned.h"
#include "kernel/integrator/stage/panes.h"
#include "kernel/integrator/stage/segments.h"
#include "kernel/medium/phase.h"

// False if none of the paths is in a medium that glows.
INLINE bool start_probe(const World *world, vint slot, const Paths *path, const Segment *segment,
                        const PathState *paths, uint32_t dimension, GlowProbe *probe) {
    vint glow = load_media(&world->media, segment->medium).glow;
    if (!any(glow != NO_GLOW))
        return false;
    Paths bent = bent_by_pane(path, IS_IN_PANE | IS_BEHIND_PANE);
    Solids solids = world_has(world, ABSORBS) ? load_solids(paths, slot) : (Solids){0};
    *probe = (GlowProbe){
        .world = world,
        .wavelengths = &path->wavelengths,
        .glow = load_glows(&world->media, glow),
        .start = segment->start,
        .solid = current_solid(&solids),
        .last_point = bent.last.point,
        .last_pdf = bent.last_pdf,
        .light_pdf = glow_pdf(world, &bent.last, glow, (glow != NO_GLOW) & (bent.last_pdf > 0)),
        .u = sample_choice(path->sampler, dimension)};
    return true;
}

static void fly_segment(const Batch *batch, int number, Lanes lanes, SegmentState *segments,
                        PathState *paths, Hit *hits, RadianceState *radiance, SlotQueue *alive,
                        SlotQueue *scattered) {
    Paths path = load_paths(batch, paths, lanes.slot);
    Segment segment = load_segment(segments, paths->surroundings, lanes.slot);
    // Boosting can lift a weight above 1, so it is not for paths whose weight becomes alpha.
    vmask boosts_thin_media =
        mask_if(batch->world->settings.shows_environment) & ~has_flag(path.history, HAS_SCATTERED);
    uint32_t dimension = repeated_dimension(vertex_dimension(batch, DIMENSION_DIRECTION), number);
    GlowProbe probe;
    bool glows = radiance && has_glowing_media(batch->world) &&
                 start_probe(batch->world, lanes.slot, &path, &segment, paths, dimension, &probe);
    Flight flight = medium_flight(batch->world, &path.wavelengths, segment.medium, segment.rays,
                                  path.throughput, true, boosts_thin_media, path.sampler, dimension,
                                  glows ? &probe : NULL);
    if (glows)
        add_path_radiance(batch, &path, lanes.slot, spectrum_mul(path.throughput, flight.glow),
                          radiance);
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
// They gather the light of glowing media, unless `radiance` is NULL.
static void fly_through_media(const Batch *batch, RayCaster *caster, SegmentState *segments,
                              PathState *paths, Hit *hits, RadianceState *radiance,
                              SlotQueue *alive, SlotQueue *scattered) {
    if (!world_has(batch->world, HAS_MEDIUM))
        return;
    start_segments(alive, paths->rays, hits, segments);
    alive->count = scattered->count = 0;
    for (int number = 0; segments->under_way.count > 0; number++) {
        find_next_boundaries(batch->world, number, caster, segments);
        FOR_QUEUE (lanes, &segments->under_way)
            queue_add(alive, lanes.slot,
                      pass_empty_segments(batch->world, lanes, paths->surroundings, segments));
        FOR_QUEUE (lanes, &segments->in_matter)
            fly_segment(batch, number, lanes, segments, paths, hits, radiance, alive, scattered);
        cross_boundaries(batch->world, segments, paths->surroundings);
    }
}

// Adds the light of the photons that have scattered around the point.
static void merge_in_medium(const Batch *batch, Lanes lanes, const Paths *path, V3 point,
                            V3 direction, vfloat g, vmask active, RadianceState *radiance) {
    if (batch->job->searches)
        note_search(batch, path, point, true, splat(0.25f * INV_PI), active & lanes.is_real);
    PhotonLanes photon;
    if (!find_photon(batch, path, (PhotonPlace){point}, true, active, &photon))
        return;
    vfloat phase = phase_value(g, direction, photon.direction);
    add_photon(batch, path, lanes.slot, &photon, spectrum_grey(phase),
               receiver_narrowness(phase, splat(1)), ALL_LANES, radiance);
}

// The point where rays scatter, and what the solid that they are in has absorbed on the way there.
INLINE V3 arrive_in_medium(const World *world, vint slot, const Rays *rays, const Hit *hits,
                           const PathState *paths, Paths *path) {
    vfloat distance = load_field(hits, slot, t);
    if (world_has(world, ABSORBS)) {
        Solids solids = load_solids(paths, slot);
        path->throughput =
            spectrum_mul(path->throughput, solid_transmittance(world, &path->wavelengths,
                                                               current_solid(&solids), distance));
    }
    return add_scaled(rays->origin, rays->direction, distance);
}

typedef struct {
    V3 direction;
    vfloat phase;
    vfloat learned_pdf, pdf; // The cell's, and that of it and the phase function together.
} MediumBounce;

INLINE MediumBounce sample_medium_bounce(const Batch *batch, const Learning *learning, vfloat g,
                                         V3 before, Sampler sampler) {
    V2 u = sample_2d(sampler, vertex_dimension(batch, DIMENSION_DIRECTION));
    if (!has_learned_bounces(batch, learning)) {
        V3 after = phase_sample(g, before, u);
        vfloat phase = phase_value(g, before, after);
        return (MediumBounce){after, phase, phase, phase};
    }
    const Mixture *mixture = &learning->bounce;
    MixtureChoice choice = mixture_choose(mixture, u);
    V3 after = v3_select(choice.takes_learned, mixture_sample(mixture, choice.u_learned),
                         phase_sample(g, before, choice.u_own));
    vfloat phase = phase_value(g, before, after);
    vfloat learned_pdf = vselect(mixture->share > 0, mixture_learned_pdf(mixture, after), phase);
    return (MediumBounce){after, phase, learned_pdf, mixture_pdf(mixture, phase, learned_pdf)};
}

static void scatter_in_medium(const Batch *batch, Lanes lanes, const Hit *hits, PathState *paths,
                              ShadowState *shadows, BranchState *branches, RadianceState *radiance,
                              SlotQueue *alive) {
    const World *world = batch->world;
    Paths path = load_paths(batch, paths, lanes.slot);
    Rays rays = load_rays(paths->rays, lanes.slot);
    Receiver receiver = {arrive_in_medium(world, lanes.slot, &rays, hits, paths, &path)};
    Solids around = load_keys(paths->surroundings, lanes.slot);
    vfloat g = load_media(&world->media, medium_around(&around)).anisotropy;
    vmask goes_on = (path.history & BOUNCE_COUNT) < world->settings.bounces;
    if (world_has(world, IS_SOLID)) {
        Solids solids = load_solids(paths, lanes.slot);
        scatter_int(shadows->solids, lanes.slot, current_solid(&solids));
    }
    Learning learning; // Set only if the job has learned.
    if (batch->job->learned) {
        LearningSite site = {lanes, goes_on, splat_int(MEDIUM_SIDE), 1 - square(g)};
        apply_learning(batch, &site, hits, &receiver, &path, &learning, paths, branches, radiance);
    }

    if (!world->lights.is_empty) {
        LightSample light = choose_light(batch, &path, &receiver, ALL_LANES);
        vfloat phase = phase_value(g, rays.direction, light.direction);
        BsdfValue scattered = {spectrum_grey(phase),
                               bounce_pdf(batch, &learning, light.direction, phase)};
        store_keys(shadows->surroundings, lanes.slot, around);
        send_shadow_ray(batch, lanes, &path, &learning, &light, scattered,
                        shadow_rays_to(&light, receiver.point, rays.time), goes_on, shadows);
    }
    if (batch->job->photons)
        merge_in_medium(batch, lanes, &path, receiver.point, rays.direction, g, goes_on, radiance);

    MediumBounce next = sample_medium_bounce(batch, &learning, g, rays.direction, path.sampler);
    if (batch->job->learned) {
        path.throughput = spectrum_scale(path.throughput, next.phase / next.pdf);
        path.eta_squared *= next.pdf / next.phase;
    }
    if (batch->job->log)
        log_bounce(batch, lanes.slot, learning.entry, next.direction, NO_LANES, next.phase,
                   next.learned_pdf, next.pdf, radiance);
    BsdfSample sample = {.wi = v3(0, 0, 1), .pdf = next.phase};
    if (batch->job->photons)
        remember_caustic(&sample, NO_LANES, NO_LANES, lanes.slot, &path, paths);
    remember_bounce(batch, lanes.slot, &receiver, &sample, next.pdf, NO_LANES, ALL_LANES, &path,
                    paths);
    path.history |= IS_DIVERTED;
    vfloat survival =
        learned_survival(batch, &learning, survival_chance(&path, ROULETTE_IN_MEDIUM));
    goes_on &= play_roulette(batch, &path, survival, ROULETTE_IN_MEDIUM);
    store_rays(paths->rays, lanes.slot, endless_rays(receiver.point, next.direction, rays.time));
    store_paths(paths, lanes.slot, &path);
    queue_add(alive, lanes.slot, goes_on & lanes.is_real);
}

static void shade_media(const Batch *batch, const SlotQueue *scattered, const Hit *hits,
                        PathState *paths, ShadowState *shadows, BranchState *branches,
                        RadianceState *radiance, SlotQueue *alive) {
    FOR_QUEUE (lanes, scattered)
        scatter_in_medium(batch, lanes, hits, paths, shadows, branches, radiance, alive);
}
