// One bounce at a surface: collect its own light, sample a light for a shadow ray, gather any
// photons, and sample the BSDF for a new direction.
#pragma once

#include "kernel/integrator/backdrop.h"
#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/scattering.h"
#include "kernel/integrator/stage/walk.h"

INLINE void collect_emission(const Batch *batch, const PathVertex *at, const PathState *paths,
                             RadianceState *radiance) {
    vmask emits =
        has_flag(at->contact.material.flags, EMITS) & ~has_flag(at->path.history, IS_BRANCH);
    if (!any(emits))
        return;
    const Paths bent = bent_by_pane(&at->path, IS_IN_PANE | IS_BEHIND_PANE), *path = &bent;
    Color emission = contact_emission(&at->contact, at->rays.direction, emits),
          as_sampled = emission;
    if (batch->job->photons && world_has(batch->world, HAS_ALPHA))
        as_sampled = color_scale(emission, contact_alpha(&at->contact, emits));
    vfloat light_pdf =
        lamp_pdf(&at->contact, &path->last,
                 emits & ((path->last_pdf > 0) | has_flag(path->history, IS_CAUSTIC)));
    vfloat weight =
        bsdf_sample_weight(batch->world->settings.estimator, path->last_pdf, light_pdf, false) *
        met_light_share(batch, paths, at->lanes.slot, path, as_sampled, light_pdf);
    Spectrum light = spectrum_mul(spectrum_scale(path->throughput, weight),
                                  unbounded_spectrum(&path->wavelengths, emission));
    add_path_radiance(batch, path, at->lanes.slot, spectrum_only_where(emits, light), radiance);
}

// Through frosted glass, the backdrop hides the sky's light as it hides the sky from the path.
INLINE vmask backdrop_hides(const Batch *batch, MaterialType type, const PathVertex *at,
                            const Scattering *scattering, const PathState *paths, V3 direction,
                            vmask is_from_sky) {
    is_from_sky &=
        bsdf_is_glass(type, &scattering->bsdf) & (dot(direction, scattering->frame.z) < 0);
    if (batch->world->settings.shows_environment || !any(is_from_sky))
        return NO_LANES;
    return is_from_sky & faces_backdrop(batch, paths, at->lanes.slot, at->path.history, direction);
}

// Most light samples miss a fibre's narrow lobes, and a shadow ray through hair is costly. So faint
// ones are dropped by chance, and the rest are made brighter.
INLINE Spectrum thin_out_faint(const Batch *batch, const Paths *path, const LightSample *light,
                               BsdfValue bsdf) {
    const float faint = 0.05f; // A white fibre's mean is 1 / (4 pi).
    vfloat weight = light_sample_weight(batch->world->settings.estimator, light, bsdf.pdf);
    vfloat chance = vmin(spectrum_max(bsdf.value) * weight / faint, 1);
    Stream stream = stream_for(path->sampler, vertex_dimension(batch, DIMENSION_LIGHT));
    return spectrum_only_where(stream_next(&stream, ALL_LANES).x < chance,
                               spectrum_scale(bsdf.value, 1 / chance));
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
    active &= ~backdrop_hides(batch, type, at, scattering, paths, light.direction,
                              light.is_distant & ~light.is_delta);
    if (batch->job->photons) {
        vmask is_caustic =
            ~is_receiver(at->path.history, scattering->may_focus, bsdf.pdf) & ~light.is_glowing;
        bsdf.value = spectrum_scale(bsdf.value, caustic_share(batch, paths, slot, is_caustic,
                                                              caustic_light_of(&light), bsdf.pdf));
    }
    bsdf.pdf = bounce_pdf(batch, scattering->learning, light.direction, bsdf.pdf);
    if (is_fibrous(type))
        bsdf.value = thin_out_faint(batch, &at->path, &light, bsdf);

    vfloat exit_side = contact->side * wi.z;
    V3 origin = surface_exit(&contact->surface, exit_side);
    if (world->settings.smooth_terminator)
        origin = add(origin,
                     v3_select(wi.z > 0, terminator_lift(contact, light.direction), v3(0, 0, 0)));
    if (world_has(world, IS_SOLID))
        scatter_int(shadows->solids, slot,
                    vselect_int(wi.z > 0, boundary->before, current_solid(&boundary->beyond)));
    if (world_has(world, HAS_MEDIUM))
        store_keys(shadows->surroundings, slot,
                   surroundings_after(contact, load_keys(paths->surroundings, slot), exit_side));
    send_shadow_ray(batch, at->lanes, &at->path, scattering->learning, &light, bsdf,
                    shadow_rays_to(&light, origin, at->rays.time), active, shadows);
}

// Adds the light of the photons that have landed around the point.
INLINE void merge_photons(const Batch *batch, MaterialType type, const PathVertex *at,
                          const Scattering *scattering, const PathState *paths, const Hit *hits,
                          vmask active, RadianceState *radiance) {
    const float least_cosine = 0.02f; // Few photons land from so low, and each would be a firefly.
    const Surface *surface = &at->contact.surface;
    vint slot = at->lanes.slot;
    PhotonPlace place = photon_place(batch->world, surface, load_field(hits, slot, instance));
    if (batch->job->searches) {
        vfloat head_on = spectrum_max(bsdf_evaluate(type, &scattering->bsdf, v3(0, 0, 1)).value);
        note_search(batch, &at->path, place.point, false, vmin(head_on, INV_PI),
                    active & at->lanes.is_real);
    }
    PhotonLanes photon;
    if (!find_photon(batch, &at->path, place, false, active, &photon))
        return;
    V3 wi = to_local(&scattering->frame, photon.direction);
    BsdfValue bsdf = bsdf_evaluate(type, &scattering->bsdf, wi);
    // A photon's flux has the face's cosine in it, and the BSDF's value has the shading normal's.
    vfloat cosine =
        times_sign(dot(photon.direction, surface->face_normal) * at->contact.side, wi.z);
    active = (cosine > 0) & is_receiver(at->path.history, scattering->may_focus, bsdf.pdf) &
             ~backdrop_hides(batch, type, at, scattering, paths, photon.direction,
                             has_flag(photon.tags, PHOTON_FROM_SKY));
    add_photon(batch, &at->path, slot, &photon,
               spectrum_scale(bsdf.value, 1 / vmax(cosine, least_cosine * vabs(wi.z))),
               receiver_narrowness(bsdf.pdf, wi.z), active, radiance);
}

// Samples the BSDF, and queues the paths that live on: in `alive`, or for a walk under the surface.
INLINE void continue_paths(const Batch *batch, MaterialType type, const Scattering *scattering,
                           vmask active, PathVertex *at, PathState *paths, WalkState *walks,
                           RadianceState *radiance, SlotQueue *alive) {
    const Contact *contact = &at->contact;
    Paths *path = &at->path;
    vint slot = at->lanes.slot;
    Departure next = leave_surface(batch, type, scattering, at, paths);
    const BsdfSample *sample = &next.sample;
    vmask is_false = scattering->boundary.is_false, goes_under = next.goes_under;

    path->throughput = spectrum_mul(path->throughput, sample->weight);
    path->eta_squared *= square(sample->eta);
    // A path is dim for having gone where the light is, and roulette is to spare it.
    if (batch->job->learned)
        path->eta_squared *=
            vselect(~sample->is_delta & (sample->pdf > 0), next.pdf / sample->pdf, 1);
    if (batch->job->log)
        log_bounce(batch, slot, scattering->learning->entry, next.direction, sample->is_delta,
                   sample->pdf, next.learned_pdf, next.pdf, radiance);
    if (batch->job->photons)
        remember_caustic(sample, scattering->may_focus, next.is_straight, slot, path, paths);
    if (batch->job->photons && is_fibrous(type))
        leave_caustics_to_path(slot, paths);
    remember_bounce(batch, slot, &scattering->receiver, sample, next.pdf, next.is_straight,
                    ~is_false & ~goes_under, path, paths);
    vmask is_glass = (bsdf_is_glass(type, &scattering->bsdf) & ~goes_under) | is_false;
    path->history = view_after(path->history, is_glass, sample);
    vmask enters_groove = goes_under_face(contact, sample, next.direction) & ~goes_under;
    path->history |= enters_groove & IS_IN_GROOVE;
    active &= ~(enters_groove & contact->is_in_groove);
    Roulette rules = is_fibrous(type) ? ROULETTE_IN_HAIR : ROULETTE_AT_SURFACE;
    vfloat survival = learned_survival(batch, scattering->learning, survival_chance(path, rules));
    active &= at->lanes.is_real &
              (batch->is_guiding ? sample->pdf > 0 : play_roulette(batch, path, survival, rules));

    store_paths(paths, slot, path);
    queue_add(alive, slot, active & ~goes_under);
    if (may_go_under(batch->world, type) && any(active & goes_under))
        queue_walks(slot, &scattering->subsurface.sigma, contact->side, active & goes_under, walks);
}

// `type` is a constant at each call, so each type of material gets its own copy of this.
INLINE void shade(const Batch *batch, MaterialType type, Lanes lanes, const Hit *hits,
                  PathState *paths, ShadowState *shadows, WalkState *walks, BranchState *branches,
                  RadianceState *radiance, SlotQueue *alive) {
    const World *world = batch->world;
    PathVertex at;
    load_vertices(batch, paths, hits, lanes, &at);
    Scattering scattering;
    arrive_at_surface(world, paths, &at, &scattering);
    collect_emission(batch, &at, paths, radiance);
    vmask is_false = scattering.boundary.is_false;
    vmask goes_on = ((at.path.history & BOUNCE_COUNT) < world->settings.bounces) | is_false;
    if (!has_bsdf(type) || !any(goes_on))
        return;

    prepare_scattering(batch, type, &at, &scattering);
    vmask wants_light = goes_on & ~is_false & bsdf_has_smooth_lobes(type, &scattering.bsdf);
    Learning learning;
    if (batch->job->learned) {
        scattering.learning = &learning;
        LearningSite site = {lanes, wants_light, side_of(scattering.frame.z),
                             bsdf_matte_share(type, &scattering.bsdf)};
        apply_learning(batch, &site, hits, &scattering.receiver, &at.path, &learning, paths,
                       branches, radiance);
    }
    if (!world->lights.is_empty && any(wants_light))
        sample_direct_light(batch, type, &at, &scattering, paths, wants_light, shadows);
    if (batch->job->photons && !is_fibrous(type) && any(wants_light))
        merge_photons(batch, type, &at, &scattering, paths, hits, wants_light, radiance);
    continue_paths(batch, type, &scattering, goes_on, &at, paths, walks, radiance, alive);
}

static void shade_surfaces(const Batch *batch, const SlotQueue classes[CLASS_COUNT],
                           const Hit *hits, PathState *paths, ShadowState *shadows,
                           WalkState *walks, BranchState *branches, RadianceState *radiance,
                           SlotQueue *alive) {
    FOR_QUEUE (lanes, &classes[MATERIAL_EMISSIVE])
        shade(batch, MATERIAL_EMISSIVE, lanes, hits, paths, shadows, walks, branches, radiance,
              alive);

#define WITH_BSDF(NAME, ...)                                                                       \
    FOR_QUEUE (lanes, &classes[MATERIAL_##NAME])                                                   \
        shade(batch, MATERIAL_##NAME, lanes, hits, paths, shadows, walks, branches, radiance,      \
              alive);
#include "plugins/materials.h"
}

// Counts the hits that shade_surfaces is given, and the lanes that they take.
static void tally_shading(const SlotQueue classes[CLASS_COUNT], Tally *tally) {
    for (int type = 0; type < MATERIAL_TYPE_COUNT; type++) {
        tally->shaded += classes[type].count;
        tally->shading_lanes += (classes[type].count + LANES - 1) / LANES * LANES;
    }
}
