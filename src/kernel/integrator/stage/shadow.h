// Traces the shadow rays, and adds the light of those that get through, less what media take.
//
// A ray goes on, dimmed and tinted, through what does not turn it: a clear sheet, or on its way to
// a distant light, a pane. Other glass stops it. What gets through that is a caustic: see
// caustic.h.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/radiance.h"
#include "kernel/integrator/stage/panes.h"
#include "kernel/integrator/stage/segments.h"
#include "kernel/surface/shading_frame.h"

enum { MOST_CLEAR_FACES = 16 };

// Alpha can only darken the backdrop, so a shadow on it is grey.
INLINE void attenuate_pending(vint slot, Spectrum share, ShadowState *shadows) {
    if (shadows->is_for_backdrop)
        share = spectrum_grey(spectrum_mean(share));
    store_radiance(shadows->pending, slot,
                   spectrum_mul(load_radiance(shadows->pending, slot), share));
}

// What the light of rays to a glowing medium must be multiplied by, once they have come to their
// ends. 1 for all others.
INLINE Spectrum glow_at_target(const World *world, const Wavelengths *wavelengths, vint slot,
                               const Segment *segment, const ShadowState *shadows) {
    vfloat scale = load_field(shadows->targets, slot, scale);
    vmask arrives =
        segment->is_last & (scale > 0) & (load_field(shadows->hits, slot, primitive) < 0);
    if (!any(arrives))
        return WHITE;
    Rays rays = load_rays(shadows->rays, slot);
    vmask is_there =
        load_media(&world->media, segment->medium).glow == load_field(shadows->targets, slot, glow);
    Spectrum emission =
        emission_at(&world->media, wavelengths, segment->medium, add(rays.origin, rays.direction));
    return spectrum_select(arrives, spectrum_only_where(is_there, spectrum_scale(emission, scale)),
                           WHITE);
}

// Up to the rays' hits, or their ends. They have been through `faces` faces of glass.
static void attenuate_in_media(const Batch *batch, int faces, const SlotQueue *queue,
                               const PathState *paths, RayCaster *caster, SegmentState *segments,
                               ShadowState *shadows) {
    const World *world = batch->world;
    if (!world_has(world, HAS_MEDIUM))
        return;
    start_segments(queue, shadows->rays, shadows->hits, segments);
    for (int number = 0; segments->under_way.count > 0; number++) {
        find_next_boundaries(world, number, caster, segments);
        uint32_t dimension = repeated_dimension(vertex_dimension(batch, DIMENSION_LIGHT),
                                                faces * MOST_SEGMENTS + number);
        FOR_QUEUE (lanes, &segments->under_way) {
            vmask ends = pass_empty_segments(world, lanes, shadows->surroundings, segments);
            if (has_glowing_media(world)) // A ray that ends in nothing has missed its glow.
                queue_add(&segments->in_matter, lanes.slot,
                          ends & (load_field(shadows->targets, lanes.slot, scale) > 0));
        }
        FOR_QUEUE (lanes, &segments->in_matter) {
            Paths path = load_paths(batch, paths, lanes.slot);
            Segment segment = load_segment(segments, shadows->surroundings, lanes.slot);
            Flight flight = medium_flight(world, &path.wavelengths, segment.medium, segment.rays,
                                          WHITE, false, NO_LANES, path.sampler, dimension, NULL);
            if (has_glowing_media(world))
                flight.weight =
                    spectrum_mul(flight.weight, glow_at_target(world, &path.wavelengths, lanes.slot,
                                                               &segment, shadows));
            attenuate_pending(lanes.slot, flight.weight, shadows);
            queue_add(&segments->at_boundary, lanes.slot,
                      lanes.is_real & ~segment.is_last & (spectrum_max(flight.weight) > 0));
        }
        cross_boundaries(world, segments, shadows->surroundings);
    }
}

// Over the last stretch to a lamp. A ray that reaches the sky was not inside anything closed.
INLINE void attenuate_in_solid(const Batch *batch, vint slot, const PathState *paths,
                               ShadowState *shadows) {
    Rays rays = load_rays(shadows->rays, slot);
    vint inside = gather_int(shadows->solids, slot) & is_finite(rays.t_max);
    Wavelengths wavelengths = load_wavelengths(batch, paths, slot);
    attenuate_pending(
        slot, solid_transmittance(batch->world, &wavelengths, inside, length(rays.direction)),
        shadows);
}

// For shadow rays that got through.
static void collect_pending(const Batch *batch, const SlotQueue *queue, const PathState *paths,
                            ShadowState *shadows, RadianceState *radiance) {
    if (world_has(batch->world, ABSORBS))
        FOR_QUEUE (lanes, queue)
            attenuate_in_solid(batch, lanes.slot, paths, shadows);

    Radiance *sums =
        shadows->is_for_backdrop ? radiance->subtotals->revealed : radiance_sums(radiance);
    float clamp = shadows->is_for_backdrop ? INFINITY : batch->job->clamp;
    uint32_t bright_count = 0;
    for (uint32_t i = 0, count = queue->count; i < count; i++) {
        uint32_t slot = queue_slot(queue, i);
        queue_put(&shadows->bright, bright_count, slot);
        Radiance sum = sums[slot], pending = shadows->pending[slot];
        bool is_bright = false;
        FOR_CHANNELS (c) {
            sum.color[c] += pending.color[c];
            is_bright |= pending.color[c] > clamp;
        }
        sums[slot] = sum;
        bright_count += is_bright;
    }
    shadows->bright.count = bright_count;
    FOR_QUEUE (lanes, &shadows->bright) {
        Paths path = load_paths(batch, paths, lanes.slot);
        note_excess(batch, &path, lanes.slot, load_radiance(shadows->pending, lanes.slot),
                    radiance);
    }
}

// What a delta lobe lets through a surface.
typedef struct {
    Spectrum share;
    V3 normal;  // Of shading.
    vfloat ior; // Of the material.
} Passage;

// For the lanes whose material is of one type. The others borrow one of those, and are left alone.
INLINE void find_passage(const Batch *batch, const Wavelengths *wavelengths, const Contact *contact,
                         MaterialType type, vint number, V3 wo, vint around, Passage *passage) {
    MaterialLanes material = load_materials(batch->world, number);
    vmask active = (material.type == (int32_t)type) & has_flag(material.flags, MAY_BE_CLEAR);
    if (!any(active))
        return;
    number = vselect_int(active, number, number[__builtin_ctz(mask_bits(active))]);
    Shading shading;
    shading.outside_ior =
        key_interior(batch->world, around & ~has_flag(material.flags, IS_UNNESTED)).ior;
    shading.albedo = batch->job->albedo;
    shading.wavelengths = *wavelengths;
    Frame frame =
        prepare_shading(contact, type, load_materials(batch->world, number), wo, &shading);
    Bsdf bsdf;
    bsdf_prepare(type, &shading, &bsdf);
    // In a mix with a solid, a sheet is taken to bend light too.
    active &= ~(may_be_sheet(material) & has_flag(contact->material.flags, IS_SOLID));
    *passage =
        (Passage){spectrum_select(active, bsdf_clear_transmittance(type, &bsdf), passage->share),
                  v3_select(active, frame.z, passage->normal),
                  vselect(active, shading.inputs[ior_input(type)].x, passage->ior)};
}

// Refracts the rays that go into a pane or come out of it, and returns those lanes.
INLINE vmask refract_in_panes(const Contact *contact, const Passage *passage, vint slot, Rays *rays,
                              ShadowState *shadows) {
    V3 before = load_directions(shadows->into_pane, slot), wo = negate(rays->direction);
    vint solid = gather_int(shadows->solids, slot);
    vfloat eta = vselect(contact->side > 0, passage->ior, 1 / passage->ior);
    vfloat cos_refracted = fresnel_dielectric(dot(wo, passage->normal), eta).cos_refracted;
    V3 direction = normalize(refract(wo, passage->normal, cos_refracted, eta));

    vmask crosses = ~is_finite(rays->t_max) & is_face_of_pane(contact, passage->normal);
    vmask enters = crosses & (contact->side > 0) & (solid == 0);
    vmask leaves = crosses & (contact->side < 0) & is_same_direction(direction, before);
    store_directions(shadows->into_pane, slot,
                     v3_select(enters, rays->direction, v3_select(leaves, v3(0, 0, 0), before)));
    scatter_int(shadows->solids, slot, vselect_int(enters, solid_key(contact), solid & ~leaves));
    rays->direction = v3_select(enters, direction, v3_select(leaves, before, rays->direction));
    return enters | leaves;
}

// Moves the rays past their hits, which is one more bounce after `faces`. Returns the lanes in
// which any light got through.
INLINE vmask cross_glass(const Batch *batch, int faces, vint slot, const PathState *paths,
                         ShadowState *shadows) {
    const World *world = batch->world;
    Rays rays = load_rays(shadows->rays, slot);
    Hits hits = load_hits(shadows->hits, slot);
    Contact contact;
    vint number = contact_find(world, &rays, &hits, &contact).material;
    vmask is_sheet = may_be_sheet(contact.material);
    vmask active = is_sheet | is_flat_solid(&contact);
    Paths path = load_paths(batch, paths, slot);
    active &= (path.history & BOUNCE_COUNT) + faces < world->settings.bounces;
    if (!any(active))
        return NO_LANES;

    number = contact_choose_material(&contact, number,
                                     unit_float(hash32(bits_of(rays.time) + leading_bits(hits.t))));
    V3 wo = normalize(negate(rays.direction));
    vint solid = world_has(world, IS_SOLID) ? gather_int(shadows->solids, slot) : splat_int(0);
    Passage passage = {BLACK, wo, splat(1)};
#define WITH_REFRACTION(NAME, ...)                                                                 \
    find_passage(batch, &path.wavelengths, &contact, MATERIAL_##NAME, number, wo, solid &is_sheet, \
                 &passage);
#include "plugins/materials.h"
    if (world_has(world, ABSORBS))
        passage.share =
            spectrum_mul(passage.share, solid_transmittance(world, &path.wavelengths, solid,
                                                            hits.t * length(rays.direction)));
    if (world_has(world, HAS_MEDIUM))
        store_keys(
            shadows->surroundings, slot,
            surroundings_after(&contact, load_keys(shadows->surroundings, slot), -contact.side));
    attenuate_pending(slot, passage.share, shadows);
    scatter_int(shadows->faces, slot, splat_int(faces + 1));

    V3 origin = surface_exit(&contact.surface, -contact.side);
    V3 to_target = sub(add(rays.origin, rays.direction), origin);
    if (world_has(world, IS_SOLID))
        active &= is_sheet | refract_in_panes(&contact, &passage, slot, &rays, shadows);
    rays.direction = v3_select(is_finite(rays.t_max), to_target, rays.direction);
    rays.origin = origin;
    store_rays(shadows->rays, slot, rays);
    return active & (spectrum_max(passage.share) > 0);
}

INLINE vmask may_get_through(const World *world, vint slot, const ShadowState *shadows) {
    Hits hits = load_hits(shadows->hits, slot);
    MaterialLanes material =
        load_materials(world, owner_of(world, hits.primitive, hits.instance).material);
    return may_be_sheet(material) | (has_flag(material.flags, IS_SOLID) &
                                     ~is_finite(load_field(shadows->rays, slot, t_max)) &
                                     (hits.primitive < (int32_t)world->geometry.triangles.count));
}

// A ray that has gone into a solid and met no other face has been bent.
static void drop_rays_in_panes(const ShadowState *shadows, SlotQueue *queue) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        uint32_t slot = queue_slot(queue, i);
        const float *into = shadows->into_pane[slot].direction;
        queue_put(queue, kept, slot);
        kept += into[0] == 0 && into[1] == 0 && into[2] == 0;
    }
    queue->count = kept;
}

// For the rays in the caster's `hit`. Those that something opaque stopped are done. The others
// start over, and go face by face.
static void trace_through_glass(const Batch *batch, const PathState *paths, RayCaster *caster,
                                SegmentState *segments, ShadowState *shadows,
                                RadianceState *radiance) {
    SlotQueue *crossing = &caster->again;
    crossing->count = 0;
    FOR_QUEUE (lanes, &caster->hit) {
        store_directions(shadows->into_pane, lanes.slot, v3(0, 0, 0));
        queue_add(crossing, lanes.slot,
                  lanes.is_real & may_get_through(batch->world, lanes.slot, shadows));
    }
    for (int faces = 0; faces <= MOST_CLEAR_FACES && crossing->count > 0; faces++) {
        if (faces > 0 || !may_have_panes(batch->world))
            cast_rays(caster, TRACING.closest, shadows->rays, crossing, shadows->hits);
        attenuate_in_media(batch, faces, crossing, paths, caster, segments, shadows);
        queue_split(shadows->hits, crossing, &caster->hit, &caster->missed);
        drop_rays_in_panes(shadows, &caster->missed);
        collect_pending(batch, &caster->missed, paths, shadows, radiance);
        crossing->count = 0;
        FOR_QUEUE (lanes, &caster->hit)
            queue_add(crossing, lanes.slot,
                      lanes.is_real & cross_glass(batch, faces, lanes.slot, paths, shadows));
    }
}

// For shadow rays that have been traced once. Empties their queue.
static void finish_shadows(const Batch *batch, const PathState *paths, RayCaster *caster,
                           SegmentState *segments, ShadowState *shadows, RadianceState *radiance) {
    if (shadows->queue.count > 0) {
        queue_split(shadows->hits, &shadows->queue, &caster->hit, &caster->missed);
        attenuate_in_media(batch, 0, &caster->missed, paths, caster, segments, shadows);
        collect_pending(batch, &caster->missed, paths, shadows, radiance);
        if (world_has(batch->world, MAY_BE_CLEAR))
            trace_through_glass(batch, paths, caster, segments, shadows, radiance);
    }
    shadows->queue.count = 0;
    shadows->is_for_backdrop = false;
}

static void trace_shadows(const Batch *batch, const PathState *paths, RayCaster *caster,
                          SegmentState *segments, ShadowState *shadows, RadianceState *radiance) {
    if (shadows->queue.count > 0)
        cast_rays(caster, may_have_panes(batch->world) ? TRACING.closest : TRACING.any,
                  shadows->rays, &shadows->queue, shadows->hits);
    finish_shadows(batch, paths, caster, segments, shadows, radiance);
}
