// How a surface scatters light, for paths from the camera and photons alike.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/stage/learned.h"
#include "kernel/integrator/stage/panes.h"
#include "kernel/medium/subsurface.h"
#include "kernel/medium/surroundings.h"
#include "kernel/surface/dispersion.h"
#include "kernel/surface/shading_frame.h"

typedef struct {
    Solids solids;
    Boundary boundary;
    Frame frame;
    Bsdf bsdf;
    vmask may_focus;
    Subsurface subsurface;
    Receiver receiver;
    // NULL unless the job has learned. It lies apart, since its arrays would keep all the rest out
    // of a GPU's registers.
    const Learning *learning;
} Scattering;

// Finds the solids on the two sides of the surface, and takes what the one behind has absorbed.
INLINE void arrive_at_surface(const World *world, const PathState *paths, PathVertex *at,
                              Scattering *scattering) {
    Boundary *boundary = &scattering->boundary;
    Paths *path = &at->path;
    scattering->learning = NULL;
    boundary->outside_ior = splat(1);
    boundary->is_false = NO_LANES;
    if (world_has(world, IS_SOLID)) {
        scattering->solids = load_solids(paths, at->lanes.slot);
        *boundary = boundary_at(&at->contact, at->material, &scattering->solids);
    }
    if (world_has(world, ABSORBS))
        path->throughput =
            spectrum_mul(path->throughput, solid_transmittance(world, &path->wavelengths,
                                                               boundary->before, at->distance));
}

INLINE bool may_go_under(const World *world, MaterialType type) {
    return type == MATERIAL_PRINCIPLED && world_has(world, HAS_SUBSURFACE);
}

// Finds the shading frame and the BSDF. Dispersion may leave the path with one wavelength.
INLINE void prepare_scattering(const Batch *batch, MaterialType type, PathVertex *at,
                               Scattering *scattering) {
    const World *world = batch->world;
    Paths *path = &at->path;
    Shading shading;
    shading.outside_ior = scattering->boundary.outside_ior;
    shading.albedo = batch->job->albedo;
    shading.wavelengths = path->wavelengths;
    scattering->frame =
        prepare_shading(&at->contact, type, at->material, negate(at->rays.direction), &shading);
    path->throughput = disperse(world, type, &scattering->boundary, &shading, &path->wavelengths,
                                path->throughput);
    bsdf_prepare(type, &shading, &scattering->bsdf);
    // No photons start from curves, so paths must find their caustics.
    scattering->may_focus = bsdf_may_focus(type, shading.inputs) & ~at->contact.surface.is_curve;
    if (may_go_under(world, type))
        scattering->subsurface = subsurface_prepare(&shading, at->contact.surface.clearance,
                                                    &scattering->bsdf.principled);
    vmask is_two_sided = bsdf_transmits(type, &scattering->bsdf);
    if (batch->job->photons) // See CausticLight.
        is_two_sided |= scattering->may_focus & has_flag(path->history, HAS_SCATTERED);
    scattering->receiver = (Receiver){at->contact.surface.point,
                                      v3_select(is_two_sided, v3(0, 0, 0), scattering->frame.z)};
    if (is_fibrous(type))
        scattering->receiver.normal = FIBRE_NORMAL;
}

// In the masked lanes, a delta lobe takes the place of the BSDF's sample. It leaves above the
// surface if `z` is 1, and below if -1.
INLINE BsdfSample replace_with_delta(BsdfSample sample, vmask mask, float z, Spectrum weight) {
    return (BsdfSample){v3_select(mask, v3(0, 0, z), sample.wi),
                        spectrum_select(mask, weight, sample.weight), sample.pdf,
                        sample.is_delta | mask, vselect(mask, 1, sample.eta)};
}

// The way that a path leaves a surface.
typedef struct {
    BsdfSample sample;
    V3 direction;      // In the world.
    vmask goes_under;  // For a walk under the surface, after which it comes out on this side.
    vmask is_straight; // Through a clear sheet or a face of a pane, as shadow rays go.
    // `sample.pdf` is the BSDF's alone. These are the cell's, and that of the two together.
    vfloat learned_pdf, pdf;
} Departure;

// Puts a direction that the cell has learned in place of the BSDF's, where that was chosen. Either
// is then weighed against both ways of finding it.
INLINE void mix_learned_bounce(MaterialType type, const Scattering *scattering,
                               const MixtureChoice *choice, Departure *next) {
    const Mixture *bounce = &scattering->learning->bounce;
    BsdfSample *sample = &next->sample;
    BsdfValue value = {spectrum_scale(sample->weight, sample->pdf), sample->pdf};
    vmask takes_learned = choice->takes_learned;
    if (any(takes_learned)) {
        V3 direction = mixture_sample(bounce, choice->u_learned);
        V3 wi = to_local(&scattering->frame, direction);
        value = value_select(takes_learned, bsdf_evaluate(type, &scattering->bsdf, wi), value);
        next->direction = v3_select(takes_learned, direction, next->direction);
        sample->wi = v3_select(takes_learned, wi, sample->wi);
        sample->is_delta &= ~takes_learned;
        next->goes_under &= ~takes_learned;
    }
    next->learned_pdf = vselect(
        bounce->share > 0,
        only_where(~sample->is_delta, mixture_learned_pdf(bounce, next->direction)), value.pdf);
    next->pdf = mixture_pdf(bounce, value.pdf, next->learned_pdf);
    Spectrum weight = spectrum_select(
        sample->is_delta, spectrum_scale(sample->weight, 1 / (1 - bounce->share)),
        spectrum_only_where(value.pdf > 0, spectrum_scale(value.value, 1 / next->pdf)));
    sample->weight = spectrum_select(bounce->share > 0, weight, sample->weight);
    sample->pdf = value.pdf;
}

// Samples the BSDF, and gives the paths their next rays, with the solids and media that those are
// in.
INLINE Departure leave_surface(const Batch *batch, MaterialType type, const Scattering *scattering,
                               PathVertex *at, PathState *paths) {
    const World *world = batch->world;
    const Contact *contact = &at->contact;
    vint slot = at->lanes.slot;
    vmask is_false = scattering->boundary.is_false;

    uint32_t dimension = vertex_dimension(batch, DIMENSION_DIRECTION);
    V2 u = sample_2d(at->path.sampler, dimension);
    // The middle of the range is in any lobe that takes most of the light.
    vfloat u_lobe = type == MATERIAL_DIFFUSE || batch->is_guiding
                        ? splat(0.5f)
                        : sample_choice(at->path.sampler, dimension);
    bool has_learned = has_learned_bounces(batch, scattering->learning);
    MixtureChoice choice = {.u_own = u};
    if (has_learned)
        choice = mixture_choose(&scattering->learning->bounce, u);
    Departure next;
    BsdfSample *sample = &next.sample;
    *sample = bsdf_sample(type, &scattering->bsdf, u_lobe, choice.u_own);
    next.goes_under = NO_LANES;
    if (may_go_under(world, type)) {
        next.goes_under = (u_lobe >= 1 - scattering->subsurface.chance) & ~is_false;
        *sample = replace_with_delta(*sample, next.goes_under, 1, scattering->subsurface.weight);
    }
    next.direction = to_world(&scattering->frame, sample->wi);
    next.learned_pdf = next.pdf = sample->pdf;
    if (has_learned)
        mix_learned_bounce(type, scattering, &choice, &next);
    if (world_has(world, IS_SOLID) && may_refract(type)) {
        next.direction = v3_select(is_false, at->rays.direction, next.direction);
        *sample = replace_with_delta(*sample, is_false, -1, WHITE);
        store_solids(
            paths, slot,
            solids_select(sample->wi.z < 0, scattering->boundary.beyond, scattering->solids));
    }
    // The side comes from the lobe, not from the direction, so no light leaks through the face.
    vfloat exit_side = contact->side * sample->wi.z;
    if (world_has(world, HAS_MEDIUM))
        store_keys(paths->surroundings, slot,
                   surroundings_after(contact, load_keys(paths->surroundings, slot), exit_side));
    store_rays(
        paths->rays, slot,
        endless_rays(surface_exit(&contact->surface, exit_side), next.direction, at->rays.time));
    vmask crosses = sample->is_delta & (sample->wi.z < 0);
    next.is_straight = crosses & may_be_sheet(contact->material);
    if (world_has(world, IS_SOLID) && may_refract(type))
        next.is_straight |= cross_panes(scattering->frame.z, next.direction, crosses & ~is_false,
                                        scattering->solids.key[0] == 0, at, paths);
    return next;
}
