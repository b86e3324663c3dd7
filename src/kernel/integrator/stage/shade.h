// One bounce: collect the surface's own light, aim a shadow ray at a lamp, and choose a new
// direction.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/stage/bounce.h"
#include "kernel/integrator/stage/walk.h"
#include "kernel/surface/dispersion.h"
#include "kernel/surface/shading_frame.h"

// Paths at a surface, with all that the steps of a bounce share.
typedef struct {
    Lanes lanes;
    Paths path;
    Rays rays;
    Contact contact;
    Solids solids;
    Boundary boundary;
    Frame frame;
    Bsdf bsdf;
    Subsurface subsurface;
    Receiver receiver;
} Scatter;

INLINE void collect_emission(Wave *wave, const Scatter *at) {
    const Paths *path = &at->path;
    vmask emits = has_flag(at->contact.material.flags, EMITS);
    if (!any(emits))
        return;
    vfloat light_pdf = lamp_pdf(&at->contact, &path->last, emits & (path->last_pdf > 0));
    vfloat weight = weight_of_following(wave->world->settings.estimator, path->last_pdf, light_pdf);
    Spectrum light =
        spectrum_mul(spectrum_scale(path->throughput, weight),
                     unbounded_spectrum(&path->wavelengths, contact_emission(&at->contact, emits)));
    add_to_samples(wave, at->lanes.slot, path, spectrum_only_where(emits, light));
}

INLINE void aim_at_light(Wave *wave, MaterialType type, const Scatter *at, vmask active) {
    const Contact *contact = &at->contact;
    LightSample light = choose_light(wave, &at->path, &at->receiver, active);
    V3 wi = to_local(&at->frame, light.direction);
    BsdfValue bsdf = bsdf_evaluate(type, &at->bsdf, wi);
    // Through frosted glass, the backdrop hides the sky from this ray as it does from the path.
    vmask is_to_sky =
        bsdf_is_glass(type, &at->bsdf) & (wi.z < 0) & light.is_distant & ~light.is_delta;
    if (!wave->world->settings.shows_environment && any(is_to_sky))
        active &=
            ~(is_to_sky & faces_backdrop(wave, at->lanes.slot, at->path.history, light.direction));
    V3 origin = surface_exit(&contact->surface, contact->side * wi.z);
    if (wave->world->settings.smooth_terminator)
        origin = add(origin,
                     v3_select(wi.z > 0, terminator_lift(contact, light.direction), v3(0, 0, 0)));
    if (world_has(wave, ABSORBS))
        store_shadow_solids(
            wave, at->lanes.slot,
            vselect_int(wi.z > 0, at->boundary.before, solids_filler(&at->boundary.beyond)));
    if (world_has(wave, HAS_MEDIUM))
        pass_surroundings(wave, wave->shadow_surroundings, at->lanes.slot, contact,
                          contact->side * wi.z);
    send_shadow_ray(wave, at->lanes, &at->path, &light, bsdf,
                    shadow_rays_to(&light, origin, at->rays.time), active);
}

INLINE bool may_dive(const Wave *wave, MaterialType type) {
    return type == MATERIAL_PRINCIPLED && world_has(wave, HAS_SUBSURFACE);
}

// Puts a way on that no light sample could take in the place of the BSDF's, above or below.
INLINE BsdfSample overrule(BsdfSample sample, vmask mask, float z, Spectrum weight) {
    return (BsdfSample){v3_select(mask, v3(0, 0, z), sample.wi),
                        spectrum_select(mask, weight, sample.weight), sample.pdf,
                        sample.is_delta | mask, vselect(mask, 1, sample.eta)};
}

INLINE void follow_bsdf(Wave *wave, MaterialType type, Scatter *at, vmask active) {
    Paths *path = &at->path;
    V2 u = sample_2d(path->sampler, wave->first_slot + SLOT_DIRECTION);
    // The middle of the range is in any lobe that takes most of the light.
    vfloat u_lobe = type == MATERIAL_DIFFUSE || wave->is_guiding
                        ? splat(0.5f)
                        : sample_choice(path->sampler, wave->first_slot + SLOT_DIRECTION);
    BsdfSample sample = bsdf_sample(type, &at->bsdf, u_lobe, u);
    vmask dives = NO_LANES; // These will come out on the side that they are on.
    if (may_dive(wave, type)) {
        dives = (u_lobe >= 1 - at->subsurface.chance) & ~at->boundary.is_false;
        sample = overrule(sample, dives, 1, at->subsurface.weight);
    }
    V3 direction = to_world(&at->frame, sample.wi);
    if (world_has(wave, IS_SOLID) && (type == MATERIAL_GLASS || type == MATERIAL_PRINCIPLED)) {
        vmask passes = at->boundary.is_false;
        direction = v3_select(passes, at->rays.direction, direction);
        sample = overrule(sample, passes, -1, WHITE);
        store_solids(wave, at->lanes.slot,
                     solids_select(sample.wi.z < 0, at->boundary.beyond, at->solids));
    }
    if (world_has(wave, HAS_MEDIUM))
        pass_surroundings(wave, wave->surroundings, at->lanes.slot, &at->contact,
                          at->contact.side * sample.wi.z);
    path->throughput = spectrum_mul(path->throughput, sample.weight);
    path->eta_squared *= square(sample.eta);
    remember_bounce(wave, path, &at->receiver, &sample, ~at->boundary.is_false & ~dives);
    path->history = view_after(
        path->history, (bsdf_is_glass(type, &at->bsdf) & ~dives) | at->boundary.is_false, &sample);
    vmask goes_under = goes_under_face(&at->contact, &sample, direction) & ~dives;
    path->history |= goes_under & IS_IN_GROOVE;
    active &= ~(goes_under & at->contact.is_in_groove);
    active &= at->lanes.is_real &
              (wave->is_guiding ? sample.pdf > 0 : play_roulette(wave, path, LONG_PATH_AT_SURFACE));

    // The side comes from the lobe, not from the direction, so no light leaks through the face.
    V3 origin = surface_exit(&at->contact.surface, at->contact.side * sample.wi.z);
    store_rays(wave->rays, at->lanes.slot, endless_rays(origin, direction, at->rays.time));
    store_paths(wave, at->lanes.slot, path);
    queue_add(&wave->alive, at->lanes.slot, active & ~dives);
    if (may_dive(wave, type) && any(active & dives))
        queue_walks(wave, at->lanes.slot, &at->subsurface.opacity, at->contact.side,
                    active & dives);
}

INLINE void roughen_mirror(V3 *roughness, vfloat least) {
    const float mirror = 0.2f;
    roughness->x = vmax(roughness->x, only_where(roughness->x < mirror, least));
}

// Firefly control: a small lamp's glint in a mirror is found only by luck after a wide bounce,
// where it could not be seen sharply anyway. A rougher surface can be lit by aiming (Kaplanyan and
// Dachsbacher 2013). That moves light, so surfaces that can be lit so already stay as they are. So
// does glass, so that shadow rays can cross it.
INLINE void roughen(MaterialType type, vfloat least, V3 *inputs) {
    if (type == MATERIAL_METAL)
        roughen_mirror(&inputs[METAL_ROUGHNESS], least);
    if (type == MATERIAL_PRINCIPLED) {
        roughen_mirror(&inputs[PRINCIPLED_COAT_ROUGHNESS], least);
        roughen_mirror(&inputs[PRINCIPLED_ROUGHNESS],
                       only_where(inputs[PRINCIPLED_TRANSMISSION].x == 0, least));
    }
}

// `type` is a constant at each call, so each type of material gets its own copy of this.
INLINE void shade(Wave *wave, Lanes lanes, MaterialType type) {
    const World *world = wave->world;
    Scatter at;
    Hits hits;
    wave->tally.shaded += count_lanes(mask_bits(lanes.is_real));
    wave->tally.shading_lanes += LANES;
    at.lanes = lanes;
    at.path = load_paths(wave, lanes.slot);
    load_contacts(wave, lanes.slot, &at.path, &at.rays, &hits, &at.contact);
    MaterialLanes material = load_chosen_materials(wave, lanes.slot, &at.path, &at.contact);

    at.boundary.outside_ior = splat(1);
    at.boundary.is_false = NO_LANES;
    if (world_has(wave, IS_SOLID)) {
        at.solids = load_solids(wave, lanes.slot);
        at.boundary = boundary_at(&at.contact, material, &at.solids);
    }
    if (world_has(wave, ABSORBS))
        at.path.throughput =
            spectrum_mul(at.path.throughput, solid_transmittance(world, &at.path.wavelengths,
                                                                 at.boundary.before, hits.t));
    collect_emission(wave, &at);
    vmask goes_on =
        ((at.path.history & BOUNCE_COUNT) < world->settings.bounces) | at.boundary.is_false;
    if (type == MATERIAL_EMISSIVE || !any(goes_on))
        return;

    Shading shading;
    shading.outside_ior = at.boundary.outside_ior;
    shading.albedo = wave->job->albedo;
    shading.wavelengths = at.path.wavelengths;
    at.frame = prepare_shading(&at.contact, type, material, negate(at.rays.direction), &shading);
    roughen(type, vselect(has_flag(at.path.history, IS_BLURRED), world->settings.roughen, 0),
            shading.inputs);
    at.path.throughput =
        disperse(world, type, &at.boundary, &shading, &at.path.wavelengths, at.path.throughput);
    bsdf_prepare(type, &shading, &at.bsdf);
    if (may_dive(wave, type))
        at.subsurface =
            subsurface_prepare(&shading, at.contact.surface.clearance, &at.bsdf.principled);
    at.receiver = (Receiver){at.contact.surface.point,
                             v3_select(bsdf_transmits(type, &at.bsdf), v3(0, 0, 0), at.frame.z)};

    vmask wants_light = goes_on & ~at.boundary.is_false & bsdf_has_smooth_lobes(type, &at.bsdf);
    if (!world->lights.is_empty && any(wants_light))
        aim_at_light(wave, type, &at, wants_light);
    follow_bsdf(wave, type, &at, goes_on);
}

static void shade_surfaces(Wave *wave) {
    RUN_STAGE(shade, wave, &wave->classes[MATERIAL_EMISSIVE], MATERIAL_EMISSIVE);
    RUN_STAGE(shade, wave, &wave->classes[MATERIAL_DIFFUSE], MATERIAL_DIFFUSE);
    RUN_STAGE(shade, wave, &wave->classes[MATERIAL_METAL], MATERIAL_METAL);
    RUN_STAGE(shade, wave, &wave->classes[MATERIAL_GLASS], MATERIAL_GLASS);
    RUN_STAGE(shade, wave, &wave->classes[MATERIAL_PRINCIPLED], MATERIAL_PRINCIPLED);
}
