// Traversal and its filter as one translation unit, compiled for each instruction set.
#include "kernel/tracing.h"

#include "kernel/trace/trace.h"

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
static vmask accept_hits(const void *filter_context, const Ray *ray, uint32_t instance,
                         vint primitive, vfloat t, vfloat u, vfloat v, vmask candidates) {
    const HitFilter *filter = filter_context;
    if (filter->only)
        return candidates & is_sought(filter, ray, instance, primitive, t);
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

_Static_assert(sizeof(Tracer) <= sizeof(TracerSpace), "TracerSpace must grow");

static void begin(TracerSpace *space, const HitFilter *filter) {
    tracer_init((Tracer *)space, &filter->world->bvh, &filter->world->geometry, filter);
}

INLINE Tracer *tracer_in(TracerSpace *space) {
    Tracer *tracer = (Tracer *)space;
    const HitFilter *filter = tracer->filter_context;
    tracer->filter_all = filter->hidden_backs | filter->hidden | filter->only;
    return tracer;
}

static void find_closest(TracerSpace *space, const Ray *rays, const uint32_t *list, uint32_t count,
                         Hit *hits) {
    trace_closest(tracer_in(space), rays, list, count, hits);
}

static void find_any(TracerSpace *space, const Ray *rays, const uint32_t *list, uint32_t count,
                     Hit *hits) {
    trace_any(tracer_in(space), rays, list, count, hits);
}

static void find_camera(TracerSpace *space, const Ray *rays, const uint32_t *list, uint32_t count,
                        Hit *hits) {
    trace_camera(tracer_in(space), rays, list, count, hits);
}

const Tracing TRACING = {begin, find_closest, find_any, find_camera};
