// One bounce at a surface: collect its own light, sample a light for a shadow ray, and sample the
// BSDF for a new direction.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/walk.h"
#include "kernel/medium/surroundings.h"
#include "kernel/surface/dispersion.h"
#include "kernel/surface/shading_frame.h"

// How a vertex scatters light: what light sampling and BSDF sampling share.
typedef struct {
    Solids solids;
    Boundary boundary;
    Frame frame;
    Bsdf bsdf;
    Subsurface subsurface;
    Receiver receiver;
} Scattering;

INLINE void collect_emission(const Batch *batch, const PathVertex *at, RadianceState *radiance) {
    const Paths *path = &at->path;
    vmask emits = has_flag(at->contact.material.flags, EMITS);
    if (!any(emits))
        return;
    vfloat light_pdf = lamp_pdf(&at->contact, &path->last, emits & (path->last_pdf > 0));
    vfloat weight = bsdf_sample_weight(batch->world->settings.estimator, path->last_pdf, light_pdf);
    Spectrum light =
        spectrum_mul(spectrum_scale(path->throughput, weight),
                     unbounded_spectrum(&path->wavelengths, contact_emission(&at->contact, emits)));
    add_path_radiance(batch, path, at->lanes.slot, spectrum_only_where(emits, light), radiance);
}

// Next-event estimation.
INLINE void sample_direct_light(const Batch *batch, MaterialType type, const PathVertex *at,
                                const Scattering *scattering, const PathState *paths, vmask active,
                                ShadowState *shadows) {
    const World *world = batch->world;
    const Contact *contact = &at->contact;
    const Boundary *boundary = &scattering->boundary;
    vint slot = at->lanes.slot;
    LightSample light = choose_light(batch, &at->path, &scattering->receiver, active);
    V3 wi = to_local(&scattering->frame, light.direction);
    BsdfValue bsdf = bsdf_evaluate(type, &scattering->bsdf, wi);
    // Through frosted glass, the backdrop hides the sky from this ray as it does from the path.
    vmask is_to_sky =
        bsdf_is_glass(type, &scattering->bsdf) & (wi.z < 0) & light.is_distant & ~light.is_delta;
    if (!world->settings.shows_environment && any(is_to_sky))
        active &=
            ~(is_to_sky & faces_backdrop(batch, paths, slot, at->path.history, light.direction));

    vfloat exit_side = contact->side * wi.z;
    V3 origin = surface_exit(&contact->surface, exit_side);
    if (world->settings.smooth_terminator)
        origin = add(origin,
                     v3_select(wi.z > 0, terminator_lift(contact, light.direction), v3(0, 0, 0)));
    if (world_has(world, ABSORBS))
        scatter_int(shadows->solids, slot,
                    vselect_int(wi.z > 0, boundary->before, current_solid(&boundary->beyond)));
    if (world_has(world, HAS_MEDIUM))
        store_keys(shadows->surroundings, slot,
                   surroundings_after(contact, load_keys(paths->surroundings, slot), exit_side));
    send_shadow_ray(batch, at->lanes, &at->path, &light, bsdf,
                    shadow_rays_to(&light, origin, at->rays.time), active, shadows);
}

INLINE bool may_go_under(const World *world, MaterialType type) {
    return type == MATERIAL_PRINCIPLED && world_has(world, HAS_SUBSURFACE);
}

// In the masked lanes, a delta lobe takes the place of the BSDF's sample. It leaves above the
// surface if `z` is 1, and below if -1.
INLINE BsdfSample replace_with_delta(BsdfSample sample, vmask mask, float z, Spectrum weight) {
    return (BsdfSample){v3_select(mask, v3(0, 0, z), sample.wi),
                        spectrum_select(mask, weight, sample.weight), sample.pdf,
                        sample.is_delta | mask, vselect(mask, 1, sample.eta)};
}

// Samples the BSDF, and queues the paths that live on: in `alive`, or for a walk under the surface.
INLINE void continue_paths(const Batch *batch, MaterialType type, const Scattering *scattering,
                           vmask active, PathVertex *at, PathState *paths, WalkState *walks,
                           SlotQueue *alive) {
    const World *world = batch->world;
    const Contact *contact = &at->contact;
    const Subsurface *subsurface = &scattering->subsurface;
    Paths *path = &at->path;
    vint slot = at->lanes.slot;
    vmask is_false = scattering->boundary.is_false;

    uint32_t dimension = vertex_dimension(batch, DIMENSION_DIRECTION);
    V2 u = sample_2d(path->sampler, dimension);
    // The middle of the range is in any lobe that takes most of the light.
    vfloat u_lobe = type == MATERIAL_DIFFUSE || batch->is_guiding
                        ? splat(0.5f)
                        : sample_choice(path->sampler, dimension);
    BsdfSample sample = bsdf_sample(type, &scattering->bsdf, u_lobe, u);
    vmask goes_under = NO_LANES; // These will come out on the side that they are on.
    if (may_go_under(world, type)) {
        goes_under = (u_lobe >= 1 - subsurface->chance) & ~is_false;
        sample = replace_with_delta(sample, goes_under, 1, subsurface->weight);
    }
    V3 direction = to_world(&scattering->frame, sample.wi);
    if (world_has(world, IS_SOLID) && may_refract(type)) {
        direction = v3_select(is_false, at->rays.direction, direction);
        sample = replace_with_delta(sample, is_false, -1, WHITE);
        store_solids(
            paths, slot,
            solids_select(sample.wi.z < 0, scattering->boundary.beyond, scattering->solids));
    }
    // The side comes from the lobe, not from the direction, so no light leaks through the face.
    vfloat exit_side = contact->side * sample.wi.z;
    if (world_has(world, HAS_MEDIUM))
        store_keys(paths->surroundings, slot,
                   surroundings_after(contact, load_keys(paths->surroundings, slot), exit_side));

    path->throughput = spectrum_mul(path->throughput, sample.weight);
    path->eta_squared *= square(sample.eta);
    remember_bounce(batch, path, &scattering->receiver, &sample, ~is_false & ~goes_under);
    vmask is_glass = (bsdf_is_glass(type, &scattering->bsdf) & ~goes_under) | is_false;
    path->history = view_after(path->history, is_glass, &sample);
    vmask enters_groove = goes_under_face(contact, &sample, direction) & ~goes_under;
    path->history |= enters_groove & IS_IN_GROOVE;
    active &= ~(enters_groove & contact->is_in_groove);
    active &=
        at->lanes.is_real &
        (batch->is_guiding ? sample.pdf > 0 : play_roulette(batch, path, LONG_PATH_AT_SURFACE));

    V3 origin = surface_exit(&contact->surface, exit_side);
    store_rays(paths->rays, slot, endless_rays(origin, direction, at->rays.time));
    store_paths(paths, slot, path);
    queue_add(alive, slot, active & ~goes_under);
    if (may_go_under(world, type) && any(active & goes_under))
        queue_walks(slot, &subsurface->sigma, contact->side, active & goes_under, walks);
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
    vfloat least_roughness =
        vselect(has_flag(path->history, IS_BLURRED), world->settings.roughen, 0);
    bsdf_roughen(type, shading.inputs, least_roughness);
    path->throughput = disperse(world, type, &scattering->boundary, &shading, &path->wavelengths,
                                path->throughput);
    bsdf_prepare(type, &shading, &scattering->bsdf);
    if (may_go_under(world, type))
        scattering->subsurface = subsurface_prepare(&shading, at->contact.surface.clearance,
                                                    &scattering->bsdf.principled);
    V3 lit_side =
        v3_select(bsdf_transmits(type, &scattering->bsdf), v3(0, 0, 0), scattering->frame.z);
    scattering->receiver = (Receiver){at->contact.surface.point, lit_side};
}

// `type` is a constant at each call, so each type of material gets its own copy of this.
INLINE void shade(const Batch *batch, MaterialType type, Lanes lanes, const Hit *hits,
                  PathState *paths, ShadowState *shadows, WalkState *walks, RadianceState *radiance,
                  SlotQueue *alive) {
    const World *world = batch->world;
    PathVertex at;
    load_vertices(batch, paths, hits, lanes, &at);
    Paths *path = &at.path;

    Scattering scattering;
    Boundary *boundary = &scattering.boundary;
    boundary->outside_ior = splat(1);
    boundary->is_false = NO_LANES;
    if (world_has(world, IS_SOLID)) {
        scattering.solids = load_solids(paths, lanes.slot);
        *boundary = boundary_at(&at.contact, at.material, &scattering.solids);
    }
    if (world_has(world, ABSORBS))
        path->throughput =
            spectrum_mul(path->throughput, solid_transmittance(world, &path->wavelengths,
                                                               boundary->before, at.distance));
    collect_emission(batch, &at, radiance);
    vmask goes_on = ((path->history & BOUNCE_COUNT) < world->settings.bounces) | boundary->is_false;
    if (!has_bsdf(type) || !any(goes_on))
        return;

    prepare_scattering(batch, type, &at, &scattering);
    vmask wants_light =
        goes_on & ~boundary->is_false & bsdf_has_smooth_lobes(type, &scattering.bsdf);
    if (!world->lights.is_empty && any(wants_light))
        sample_direct_light(batch, type, &at, &scattering, paths, wants_light, shadows);
    continue_paths(batch, type, &scattering, goes_on, &at, paths, walks, alive);
}

static void shade_surfaces(const Batch *batch, const SlotQueue classes[CLASS_COUNT],
                           const Hit *hits, PathState *paths, ShadowState *shadows,
                           WalkState *walks, RadianceState *radiance, SlotQueue *alive) {
    FOR_QUEUE (lanes, &classes[MATERIAL_EMISSIVE])
        shade(batch, MATERIAL_EMISSIVE, lanes, hits, paths, shadows, walks, radiance, alive);

#define WITH_BSDF(NAME, ...)                                                                       \
    FOR_QUEUE (lanes, &classes[MATERIAL_##NAME])                                                   \
        shade(batch, MATERIAL_##NAME, lanes, hits, paths, shadows, walks, radiance, alive);
#include "plugins/materials.h"
}

// Counts the hits that shade_surfaces is given, and the lanes that they take.
static void tally_shading(const SlotQueue classes[CLASS_COUNT], Tally *tally) {
    for (int type = 0; type < MATERIAL_TYPE_COUNT; type++) {
        tally->shaded += classes[type].count;
        tally->shading_lanes += (classes[type].count + LANES - 1) / LANES * LANES;
    }
}
