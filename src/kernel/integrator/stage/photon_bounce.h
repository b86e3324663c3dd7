// A photon at a surface or in a medium. It is left wherever a path could gather it, and goes on
// only by a sharp bounce: all other light is the paths' to find.
#pragma once

#include "kernel/integrator/stage/medium.h"
#include "kernel/integrator/stage/photon_start.h"
#include "kernel/integrator/stage/scattering.h"

// On surfaces that may also pass it on, a photon is left by chance after this many vertices, so
// that a long path leaves only a few.
enum { VERTICES_BEFORE_THINNING = 3 };

// A faint caustic is smooth only if its photons stay faint.
#define ROULETTE_OF_PHOTONS ((Roulette){1, 0.125f, 64})

INLINE void leave_photons(Lanes lanes, const Paths *path, const PhotonPath *photons,
                          PhotonPlace place, V3 direction, Spectrum share, int32_t tags,
                          vmask active, PhotonBatch *shot) {
    PhotonPathLanes own = load_lanes(PhotonPathLanes, photons, lanes.slot);
    Spectrum flux = spectrum_scale(share, own.flux * (1 - own.path_share));
    active &= lanes.is_real & (spectrum_max(flux) > 0) & is_finite(spectrum_mean(flux));
    if (!any(active))
        return;
    PhotonLanes photon = {place.point,
                          lanes.slot,
                          negate(direction),
                          own.path_share,
                          .normal = place.normal,
                          .tags = own.tags | tags | path->wavelengths.set |
                                  (path->history & 0xffff) << PHOTON_BOUNCE_SHIFT};
    FOR_CHANNELS (i)
        photon.flux.at[i] = flux.c[i];
    store_lanes(PhotonLanes, shot->left.items,
                list_places(&shot->left.count, shot->left.capacity, active), photon);
}

// A path's throughput has the coefficient of scattering in it already, so the photon's must not.
static void end_photons_in_media(const Batch *batch, const SlotQueue *scattered, const Hit *hits,
                                 const PathState *paths, const PhotonPath *photons,
                                 PhotonBatch *shot) {
    const Media *media = &batch->world->media;
    FOR_QUEUE (lanes, scattered) {
        Paths path = load_paths(batch, paths, lanes.slot);
        Rays rays = load_rays(paths->rays, lanes.slot);
        V3 point = arrive_in_medium(batch->world, lanes.slot, &rays, hits, paths, &path);
        Solids around = load_keys(paths->surroundings, lanes.slot);
        Spectrum scattering =
            scattering_at(media, &path.wavelengths, medium_around(&around), point);
        Spectrum share;
        FOR_CHANNELS (i)
            share.c[i] = only_where(scattering.c[i] > 0, path.throughput.c[i] / scattering.c[i]);
        leave_photons(lanes, &path, photons, (PhotonPlace){point}, rays.direction, share,
                      PHOTON_IN_MEDIUM, ALL_LANES, shot);
    }
}

// One copy serves every type of material, since photons are few beside paths.
static __attribute__((noinline)) void prepare_any_scattering(const Batch *batch, MaterialType type,
                                                             PathVertex *at,
                                                             Scattering *scattering) {
    prepare_scattering(batch, type, at, scattering);
}

// The bounce as a path from the camera would take it, the other way round. Layers, multiple
// scattering and shading normals all make a BSDF depend on which end the viewer is at.
static BsdfValue value_toward_light(const Batch *batch, MaterialType type, const PathVertex *at,
                                    const Scattering *scattering, const Departure *next) {
    PathVertex back = *at;
    back.rays.direction = negate(next->direction);
    back.contact.side = times_sign(at->contact.side, next->sample.wi.z);
    Scattering reversed;
    reversed.boundary = scattering->boundary;
    prepare_any_scattering(batch, type, &back, &reversed);
    return bsdf_evaluate(type, &reversed.bsdf,
                         to_local(&reversed.frame, negate(at->rays.direction)));
}

// The share of a photon's flux that a bounce keeps, and in `pdf` the density with which a path from
// the camera would take it, or 0 for a delta. Flux is not compressed by refraction as radiance is.
//
// A shading normal turns flux and keeps all of it, as the smooth surface that it stands for would.
// Veach's (1997) factor for it does not hold where the normal is bent toward the viewer.
static BsdfValue photon_bounce_weight(const Batch *batch, MaterialType type, const PathVertex *at,
                                      const Scattering *scattering, const Departure *next,
                                      vmask active) {
    const BsdfSample *sample = &next->sample;
    BsdfValue bounce = {spectrum_scale(sample->weight, square(sample->eta))};
    if (!any(active & ~sample->is_delta))
        return bounce;
    BsdfValue rough = value_toward_light(batch, type, at, scattering, next);
    vfloat cosine_ratio = vabs(sample->wi.z / dot(at->rays.direction, scattering->frame.z));
    rough.value = spectrum_scale(rough.value, cosine_ratio / sample->pdf);
    return value_select(sample->is_delta, bounce, rough);
}

// Queues the photons that take a sharp bounce. The first decides how much is left to paths.
static void continue_photons(const Batch *batch, MaterialType type, const PhotonBatch *shot,
                             Scattering *scattering, PathVertex *at, PathState *paths,
                             PhotonPath *photons, SlotQueue *alive) {
    Paths *path = &at->path;
    vint slot = at->lanes.slot;
    bsdf_favor_caustics(type, &scattering->bsdf);
    scattering->subsurface.chance = splat(0);
    Departure next = leave_surface(batch, type, scattering, at, paths);
    const BsdfSample *sample = &next.sample;
    vmask is_false = scattering->boundary.is_false;
    vmask enters_groove = goes_under_face(&at->contact, sample, next.direction);
    path->history = (path->history & ~IS_IN_GROOVE) | (enters_groove & IS_IN_GROOVE);
    vmask active = scattering->may_focus & ((sample->pdf > 0) | is_false) &
                   ~(enters_groove & at->contact.is_in_groove);
    BsdfValue bounce = photon_bounce_weight(batch, type, at, scattering, &next, active);
    active &= sample->is_delta | is_sharp(ALL_LANES, bounce.pdf);
    if (batch->depth == 0) {
        vfloat share = matte_path_share(shot->radiance_limit,
                                        load_lanes(CausticLight, photons, slot), bounce.pdf);
        store_field(photons, slot, path_share, share);
        active &= share < 1;
    }
    // Light that has not been bent is the shadow rays' to find.
    vmask is_in_pane = has_flag(path->history, IS_IN_PANE),
          is_bent = has_flag(path->history, IS_CAUSTIC);
    is_bent |= ~next.is_straight |
               (is_in_pane & ~has_flag(load_field(photons, slot, tags), PHOTON_IS_DISTANT));
    active &= is_bent | is_in_pane;
    path->history |= is_bent & IS_CAUSTIC;
    path->throughput = spectrum_mul(path->throughput, bounce.value);
    path->history += ~is_false & 1;
    active &= (path->history & BOUNCE_COUNT) < batch->world->settings.bounces;
    active &=
        play_roulette(batch, path, survival_chance(path, ROULETTE_OF_PHOTONS), ROULETTE_OF_PHOTONS);
    store_paths(paths, slot, path);
    queue_add(alive, slot, active & at->lanes.is_real);
}

// A path that comes to the same place meets its alpha and chooses from its mix afresh, so the
// photon's own luck with those must not count.
static void bounce_photons(const Batch *batch, MaterialType type, Lanes lanes, const Hit *hits,
                           PathState *paths, PhotonPath *photons, PhotonBatch *shot,
                           SlotQueue *alive) {
    PathVertex at;
    load_vertices(batch, paths, hits, lanes, &at);
    Scattering scattering;
    arrive_at_surface(batch->world, paths, &at, &scattering);
    Spectrum arriving = at.path.throughput;
    vmask has_alpha = has_flag(at.contact.material.flags, HAS_ALPHA);
    if (any(has_alpha))
        arriving = spectrum_scale(arriving,
                                  vselect(has_alpha, 1 / contact_alpha(&at.contact, has_alpha), 1));
    vmask may_go_on = has_flag(at.material.flags, MAY_FOCUS),
          stays = mask_if(has_bsdf(type) && !is_fibrous(type));
    if (any(may_go_on)) {
        prepare_any_scattering(batch, type, &at, &scattering);
        stays = ~may_go_on | has_flag(at.material.flags, HAS_SUBSURFACE) |
                (bsdf_has_smooth_lobes(type, &scattering.bsdf) & ~scattering.boundary.is_false);
    }
    stays |= has_flag(at.contact.material.flags, IS_MIX);
    if (batch->depth > VERTICES_BEFORE_THINNING && any(may_go_on)) {
        vfloat chance =
            vselect(scattering.may_focus, (float)VERTICES_BEFORE_THINNING / (float)batch->depth, 1);
        stays &= sample_1d(at.path.sampler, vertex_dimension(batch, DIMENSION_LIGHT)) < chance;
        arriving = spectrum_scale(arriving, 1 / chance);
    }
    if (batch->depth > 0 && any(stays))
        leave_photons(
            lanes, &at.path, photons,
            photon_place(batch->world, &at.contact.surface, load_field(hits, lanes.slot, instance)),
            at.rays.direction, arriving, 0, stays, shot);
    if (any(may_go_on))
        continue_photons(batch, type, shot, &scattering, &at, paths, photons, alive);
}
