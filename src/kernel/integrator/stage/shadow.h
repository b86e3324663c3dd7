// Traces the shadow rays, and adds the light of those that get through, less what media take.
//
// A ray goes on through a clear sheet, dimmed and tinted, since a sheet does not bend light. A
// solid stops it. What gets through that is a caustic: see caustic.h.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/radiance.h"
#include "kernel/integrator/stage/segments.h"
#include "kernel/surface/shading_frame.h"

enum { MOST_SHEETS = 16 };

// Alpha can only darken the backdrop, so a shadow on it is grey.
INLINE void attenuate_pending(vint slot, Spectrum share, ShadowState *shadows) {
    if (shadows->is_for_backdrop)
        share = spectrum_grey(spectrum_mean(share));
    store_radiance(shadows->pending, slot,
                   spectrum_mul(load_radiance(shadows->pending, slot), share));
}

// Up to the rays' hits, or their ends. They have been through `sheets` sheets.
static void attenuate_in_media(const Batch *batch, int sheets, const SlotQueue *queue,
                               const PathState *paths, RayCaster *caster, SegmentState *segments,
                               ShadowState *shadows) {
    const World *world = batch->world;
    if (!world_has(world, HAS_MEDIUM))
        return;
    start_segments(queue, shadows->rays, shadows->hits, segments);
    for (int number = 0; segments->under_way.count > 0; number++) {
        find_next_boundaries(world, number, caster, segments);
        uint32_t dimension = repeated_dimension(vertex_dimension(batch, DIMENSION_LIGHT),
                                                sheets * MOST_SEGMENTS + number);
        FOR_QUEUE (lanes, &segments->under_way) {
            Paths path = load_paths(batch, paths, lanes.slot);
            Segment segment = load_segment(segments, shadows->surroundings, lanes.slot);
            Flight flight = medium_flight(world, &path.wavelengths, segment.medium, segment.rays,
                                          WHITE, false, NO_LANES, path.sampler, dimension);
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

    Radiance *sums = shadows->is_for_backdrop ? radiance->revealed : radiance_sums(radiance);
    float clamp = shadows->is_for_backdrop ? INFINITY : batch->job->clamp;
    uint32_t bright_count = 0;
    for (uint32_t i = 0, count = queue->count; i < count; i++) {
        uint32_t slot = shadows->bright.slots[bright_count] = queue->slots[i];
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

// The share of light that goes straight through materials of one type. Lanes of another type borrow
// a material of this one, and give black.
INLINE Spectrum clear_share(const Batch *batch, const Wavelengths *wavelengths,
                            const Contact *contact, MaterialType type, vint number, V3 wo,
                            vint solid) {
    MaterialLanes material = load_materials(batch->world, number);
    vmask active = (material.type == (int32_t)type) & may_be_sheet(material);
    if (!any(active))
        return BLACK;
    number = vselect_int(active, number, number[__builtin_ctz(mask_bits(active))]);
    Shading shading;
    shading.outside_ior =
        key_interior(batch->world, solid & ~has_flag(material.flags, IS_UNNESTED)).ior;
    shading.albedo = batch->job->albedo;
    shading.wavelengths = *wavelengths;
    prepare_shading(contact, type, load_materials(batch->world, number), wo, &shading);
    Bsdf bsdf;
    bsdf_prepare(type, &shading, &bsdf);
    return spectrum_only_where(active, bsdf_clear_transmittance(type, &bsdf));
}

// Moves the rays past their hits. Returns the lanes in which any light got through.
INLINE vmask cross_sheet(const Batch *batch, vint slot, const PathState *paths,
                         ShadowState *shadows) {
    Rays rays = load_rays(shadows->rays, slot);
    Hits hits = load_hits(shadows->hits, slot);
    Contact contact;
    vint number = contact_find(batch->world, &rays, &hits, &contact).material;
    number = contact_choose_material(&contact, number,
                                     unit_float(hash32(bits_of(rays.time) + leading_bits(hits.t))));
    V3 wo = normalize(negate(rays.direction));
    Wavelengths wavelengths = load_wavelengths(batch, paths, slot);
    vint solid =
        world_has(batch->world, IS_SOLID) ? gather_int(shadows->solids, slot) : splat_int(0);
    Spectrum share = BLACK;
#define WITH_REFRACTION(NAME, ...)                                                                 \
    share = spectrum_add(                                                                          \
        share, clear_share(batch, &wavelengths, &contact, MATERIAL_##NAME, number, wo, solid));
#include "plugins/materials.h"
    share = spectrum_only_where(may_be_sheet(contact.material), share);
    if (world_has(batch->world, ABSORBS))
        share = spectrum_mul(share, solid_transmittance(batch->world, &wavelengths, solid,
                                                        hits.t * length(rays.direction)));
    if (world_has(batch->world, HAS_MEDIUM))
        store_keys(
            shadows->surroundings, slot,
            surroundings_after(&contact, load_keys(shadows->surroundings, slot), -contact.side));
    attenuate_pending(slot, share, shadows);

    V3 origin = surface_exit(&contact.surface, -contact.side);
    V3 to_target = sub(add(rays.origin, rays.direction), origin);
    rays.direction = v3_select(is_finite(rays.t_max), to_target, rays.direction);
    rays.origin = origin;
    store_rays(shadows->rays, slot, rays);
    return spectrum_max(share) > 0;
}

INLINE vmask may_have_hit_sheet(const World *world, Hits hits) {
    vint material = owner_of(world, hits.primitive, hits.instance).material;
    return may_be_sheet(load_materials(world, material));
}

// For the rays in the caster's `hit`. Those that something else stopped are done. The others
// start over, and go sheet by sheet.
static void trace_through_sheets(const Batch *batch, const PathState *paths, RayCaster *caster,
                                 SegmentState *segments, ShadowState *shadows,
                                 RadianceState *radiance) {
    SlotQueue *crossing = &caster->again;
    crossing->count = 0;
    FOR_QUEUE (lanes, &caster->hit)
        queue_add(crossing, lanes.slot,
                  lanes.is_real &
                      may_have_hit_sheet(batch->world, load_hits(shadows->hits, lanes.slot)));
    for (int sheets = 0; sheets <= MOST_SHEETS && crossing->count > 0; sheets++) {
        cast_rays(caster, TRACING.closest, shadows->rays, crossing, shadows->hits);
        attenuate_in_media(batch, sheets, crossing, paths, caster, segments, shadows);
        queue_split(shadows->hits, crossing, &caster->hit, &caster->missed);
        collect_pending(batch, &caster->missed, paths, shadows, radiance);
        crossing->count = 0;
        FOR_QUEUE (lanes, &caster->hit)
            queue_add(crossing, lanes.slot,
                      lanes.is_real & cross_sheet(batch, lanes.slot, paths, shadows));
    }
}

// Empties the queue of shadow rays.
static void trace_shadows(const Batch *batch, const PathState *paths, RayCaster *caster,
                          SegmentState *segments, ShadowState *shadows, RadianceState *radiance) {
    if (shadows->queue.count > 0) {
        cast_rays(caster, TRACING.any, shadows->rays, &shadows->queue, shadows->hits);
        queue_split(shadows->hits, &shadows->queue, &caster->hit, &caster->missed);
        attenuate_in_media(batch, 0, &caster->missed, paths, caster, segments, shadows);
        collect_pending(batch, &caster->missed, paths, shadows, radiance);
        if (world_has(batch->world, MAY_BE_SHEET))
            trace_through_sheets(batch, paths, caster, segments, shadows, radiance);
    }
    shadows->queue.count = 0;
    shadows->is_for_backdrop = false;
}
