// Traces the shadow rays, and adds the light of those that get through, less what media take.
//
// With `light_through_glass`, a ray that meets clear glass goes on in a straight line, dimmed and
// tinted at each face. That stands in for the caustic, which paths from the camera find only by
// luck.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/gains.h"
#include "kernel/integrator/stage/legs.h"
#include "kernel/surface/shading_frame.h"

enum { MOST_CLEAR_FACES = 16 };

static void dim_over_leg(Wave *wave, Lanes lanes, int number, int face) {
    Paths path = load_paths(wave, lanes.slot);
    Leg leg = load_leg(wave, lanes.slot, wave->shadow_surroundings);
    uint32_t slot = repeated_slot(wave->first_slot + SLOT_LIGHT, face * MOST_LEGS + number);
    Spectrum left = medium_flight(wave->world, &path.wavelengths, leg.medium, leg.rays, WHITE,
                                  false, NO_LANES, path.sampler, slot)
                        .weight;
    dim_pending(wave, lanes.slot, left);
    queue_add(&wave->at_boundary, lanes.slot,
              lanes.is_real & ~leg.is_last & (spectrum_max(left) > 0));
}

// Up to the rays' hits, or their ends. They have been through `face` faces of glass.
static void dim_in_media(Wave *wave, SlotQueue *queue, int face) {
    if (!world_has(wave, HAS_MEDIUM))
        return;
    RUN_STAGE(start_legs, wave, queue, wave->shadow_rays);
    RUN_LEGS(dim_over_leg, wave, wave->shadow_surroundings, face)
}

// Over the last stretch to a lamp. A ray that reaches the sky was not inside anything closed.
INLINE void absorb_pending(Wave *wave, Lanes lanes) {
    Rays rays = load_rays(wave->shadow_rays, lanes.slot);
    vint inside = gather_int(wave->shadow_solids, lanes.slot) & is_finite(rays.t_max);
    Wavelengths wavelengths = load_wavelengths(wave, lanes.slot);
    dim_pending(wave, lanes.slot,
                solid_transmittance(wave->world, &wavelengths, inside, length(rays.direction)));
}

static void add_pending(Wave *wave, SlotQueue *queue, Gain *sums) {
    if (world_has(wave, ABSORBS))
        RUN_STAGE(absorb_pending, wave, queue);
    collect_pending(wave, queue, sums);
}

// Lanes of another type borrow a material of this one, and give nothing.
INLINE Spectrum clear_share(const Wave *wave, const Wavelengths *wavelengths,
                            const Contact *contact, MaterialType type, vint number, V3 wo) {
    MaterialLanes material = load_materials(wave->world, number);
    vmask active = (material.type == (int32_t)type) & has_flag(material.flags, MAY_BE_CLEAR);
    if (!any(active))
        return BLACK;
    number = vselect_int(active, number, number[__builtin_ctz(mask_bits(active))]);
    Shading shading;
    shading.outside_ior = splat(1);
    shading.albedo = wave->job->albedo;
    shading.wavelengths = *wavelengths;
    prepare_shading(contact, type, load_materials(wave->world, number), wo, &shading);
    shading.from_back = NO_LANES; // An unbent ray leaves as steeply as it came, and is not trapped.
    Bsdf bsdf;
    bsdf_prepare(type, &shading, &bsdf);
    return spectrum_only_where(active, bsdf_clear_transmittance(type, &bsdf));
}

INLINE void cross_glass(Wave *wave, Lanes lanes) {
    Rays rays = load_rays(wave->shadow_rays, lanes.slot);
    Hits hits = load_hits(wave->hits, lanes.slot);
    Contact contact;
    vint number = contact_find(wave->world, &rays, &hits, &contact).material;
    number = contact_choose_material(&contact, number,
                                     unit_float(hash32((vuint)rays.time + leading_bits(hits.t))));
    V3 wo = normalize(negate(rays.direction));
    Wavelengths wavelengths = load_wavelengths(wave, lanes.slot);
    Spectrum share =
        spectrum_add(clear_share(wave, &wavelengths, &contact, MATERIAL_GLASS, number, wo),
                     clear_share(wave, &wavelengths, &contact, MATERIAL_PRINCIPLED, number, wo));
    if (world_has(wave, ABSORBS)) {
        vmask is_solid = has_flag(contact.material.flags, IS_SOLID),
              leaves = is_solid & (contact.side < 0);
        vint inside = gather_int(wave->shadow_solids, lanes.slot), own = contact.material.traits;
        inside = vselect_int(leaves & (inside == 0), own, inside);
        share = spectrum_mul(share, solid_transmittance(wave->world, &wavelengths, inside,
                                                        hits.t * length(rays.direction)));
        store_shadow_solids(wave, lanes.slot, vselect_int(is_solid, own & ~leaves, inside));
    }
    if (world_has(wave, HAS_MEDIUM))
        store_keys(wave->shadow_surroundings, lanes.slot,
                   surroundings_after(&contact, load_keys(wave->shadow_surroundings, lanes.slot),
                                      -contact.side));
    dim_pending(wave, lanes.slot, share);

    V3 origin = surface_exit(&contact.surface, -contact.side);
    V3 to_target = sub(add(rays.origin, rays.direction), origin);
    rays.direction = v3_select(is_finite(rays.t_max), to_target, rays.direction);
    rays.origin = origin;
    store_rays(wave->shadow_rays, lanes.slot, rays);
    queue_add(&wave->aside, lanes.slot, lanes.is_real & (spectrum_max(share) > 0));
}

INLINE void set_aside_clear(Wave *wave, Lanes lanes) {
    Hits hits = load_hits(wave->hits, lanes.slot);
    vint material = owner_of(wave->world, hits.primitive, hits.instance).material;
    queue_add(&wave->aside, lanes.slot,
              lanes.is_real & has_flag(load_materials(wave->world, material).flags, MAY_BE_CLEAR));
}

// Empties the queue of shadow rays. What those that get through had pending is added to `sums`.
static void trace_shadows(Wave *wave, Gain *sums) {
    TRACE_QUEUE(any, wave, wave->shadow_rays, &wave->shadowed);
    queue_split_hits(wave, &wave->shadowed, &wave->hit, &wave->missed);
    wave->shadowed.count = 0;
    dim_in_media(wave, &wave->missed, 0);
    add_pending(wave, &wave->missed, sums);
    if (!wave->world->settings.light_through_glass || !world_has(wave, MAY_BE_CLEAR))
        return;

    // Rays that an opaque surface stopped are done. The others start over, and go face by face.
    wave->aside.count = 0;
    RUN_STAGE(set_aside_clear, wave, &wave->hit);
    for (int face = 0; face <= MOST_CLEAR_FACES && wave->aside.count > 0; face++) {
        TRACE_QUEUE(closest, wave, wave->shadow_rays, &wave->aside);
        dim_in_media(wave, &wave->aside, face);
        queue_split_hits(wave, &wave->aside, &wave->hit, &wave->missed);
        add_pending(wave, &wave->missed, sums);
        wave->aside.count = 0;
        RUN_STAGE(cross_glass, wave, &wave->hit);
    }
}
