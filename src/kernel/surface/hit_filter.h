// Which hits count. Traversal asks about those on materials with alpha or on doubled faces, and
// about all of them when a ray is traced again to see past a hidden surface, or to find the
// boundaries of media.
#pragma once

#include "kernel/sampling/sampler.h"
#include "kernel/surface/material.h"

// When a part-transparent surface is there.
typedef enum {
    ALPHA_BY_CHANCE, // Each one by its own, so that light is right on average.
    ALPHA_ROUNDED,   // If its alpha is at least a half.
    ALPHA_STRATIFIED // If its alpha is above the ray's time. Layers then hide too little, but with
                     // little noise.
} AlphaRule;

typedef struct {
    const World *world;
    int32_t hidden_backs, hidden; // Material flags that hide the back of a surface, or all of it.
    AlphaRule alpha_rule;
    bool takes_veils; // See splat/splats.h.

    // If set, surfaces count if they have this flag, whatever their alpha. With `after`, they must
    // also come later than the hit that it has for the ray, which is one of `rays`.
    int32_t only;
    const Ray *rays;
    const Hit *after;
} HitFilter;

// Whether rays pass through the back of the surface, if they do so for materials with those flags.
INLINE vmask hides_back(const Geometry *geometry, const Contact *contact, int32_t hidden_backs) {
    vmask by_material = has_flag(contact->material.flags, hidden_backs);
    if (geometry->backs.count == 0)
        return by_material;
    uint32_t backs[LANES];
    FOR_LANES (lane)
        backs[lane] = geometry->backs.items[contact->surface.primitive[lane]];
    vint back = load_ints(backs);
    return (by_material & (back != BACK_SHOWN)) |
           ((back == BACK_DOUBLED) & ~has_flag(contact->material.flags, HAS_INTERIOR));
}

INLINE vmask is_hidden(const HitFilter *filter, const Contact *contact) {
    MaterialLanes material = contact->material;
    vmask is_unseen = has_flag(material.flags, filter->hidden_backs);
    if (any(is_unseen))
        is_unseen &= load_field(all_traits(filter->world), material.traits, hides_front) != 0;
    return is_unseen | has_flag(material.flags, filter->hidden) |
           (hides_back(&filter->world->geometry, contact, filter->hidden_backs) &
            (contact->side < 0));
}

// Drops the bits that rounding may change, so that instruction sets nearly always agree.
INLINE vuint leading_bits(vfloat x) {
    return bits_of(x) >> 14;
}

// Whether traversal must ask about every hit, and not only those on parts with alpha.
INLINE bool filters_every_part(const HitFilter *filter) {
    return filter->hidden_backs | filter->hidden | filter->only;
}

// At equal distances, in the order that trace_closest prefers.
INLINE vmask comes_after(const Hit *earlier, uint32_t instance, vint primitive, vfloat t) {
    vmask wins_tie = instance == earlier->instance ? primitive > (int32_t)earlier->primitive
                                                   : mask_if(instance > earlier->instance);
    return (t > earlier->t) | ((t == earlier->t) & wins_tie);
}

INLINE vmask is_sought(const HitFilter *filter, const Ray *ray, uint32_t instance, vint primitive,
                       vfloat t) {
    vint material = owner_of(filter->world, primitive, splat_int((int32_t)instance)).material;
    return has_flag(load_materials(filter->world, material).flags, filter->only) &
           (filter->after ? comes_after(&filter->after[ray - filter->rays], instance, primitive, t)
                          : ALL_LANES);
}

// A part-transparent surface is there by chance. The chance comes from a hash of the ray and the
// hit, so it does not depend on the order in which traversal meets them.
INLINE vmask filter_accepts(const HitFilter *filter, const Ray *ray, uint32_t instance,
                            vint primitive, vfloat t, vfloat u, vfloat v, vmask candidates) {
    if (filter->only)
        return candidates & is_sought(filter, ray, instance, primitive, t);
    if (world_has(filter->world, IS_INVISIBLE)) {
        vint material = owner_of(filter->world, primitive, splat_int((int32_t)instance)).material;
        candidates &= ~has_flag(load_field(filter->world->materials.records.items, material, flags),
                                IS_INVISIBLE);
        if (!any(candidates))
            return candidates;
    }
    Rays rays = {.origin = v3_splat(ray->origin),
                 .direction = v3_splat(ray->direction),
                 .time = splat(ray->time)};
    Hits hits = {t, u, v, primitive, splat_int((int32_t)instance)};
    Contact contact;
    contact_find(filter->world, &rays, &hits, &contact);
    vfloat alpha = contact_alpha(&contact, candidates);
    candidates &= ~is_hidden(filter, &contact);
    if (filter->alpha_rule != ALPHA_BY_CHANCE)
        return candidates &
               (filter->alpha_rule == ALPHA_ROUNDED ? alpha >= 0.5f : alpha > rays.time);
    vuint bits = hash32(bits_of(rays.time) + leading_bits(rays.direction.x)) + (vuint)primitive;
    // From afar, two instances, or a sphere's two sides, may share their primitive and distance.
    bits = hash32(bits) + 2 * instance + (vuint)(contact.side < 0);
    return candidates & (unit_float(hash32(hash32(bits) + leading_bits(t))) < alpha);
}
