// Traversal and its filter as one translation unit, compiled for each instruction set.
#include "kernel/tracing.h"

#include "kernel/splat/splats.h"
#include "kernel/trace/trace.h"

static vmask accept_hits(const void *filter, const Ray *ray, uint32_t instance, vint primitive,
                         vfloat t, vfloat u, vfloat v, vmask candidates) {
    return filter_accepts(filter, ray, instance, primitive, t, u, v, candidates);
}

_Static_assert(sizeof(Tracer) <= sizeof(TracerSpace), "TracerSpace must grow");

static void begin(TracerSpace *space, const World *world) {
    tracer_init((Tracer *)space, &world->bvh, &world->geometry, NULL);
}

INLINE Tracer *tracer_in(TracerSpace *space, const HitFilter *filter) {
    Tracer *tracer = (Tracer *)space;
    tracer->filter_context = filter;
    tracer->filter_all = filters_every_part(filter);
    return tracer;
}

static void add_splats(const HitFilter *filter, const Ray *rays, const uint32_t *list,
                       uint32_t count, bool any_hit, Hit *hits) {
    for (uint32_t i = 0; has_splats(filter->world) && i < count; i++)
        meet_splats(filter, &rays[list[i]], any_hit, &hits[list[i]]);
}

static void find_closest(TracerSpace *space, const HitFilter *filter, const Ray *rays,
                         const uint32_t *list, uint32_t count, Hit *hits) {
    trace_closest(tracer_in(space, filter), rays, list, count, hits);
    add_splats(filter, rays, list, count, false, hits);
}

static void find_any(TracerSpace *space, const HitFilter *filter, const Ray *rays,
                     const uint32_t *list, uint32_t count, Hit *hits) {
    trace_any(tracer_in(space, filter), rays, list, count, hits);
    add_splats(filter, rays, list, count, true, hits);
}

static void find_camera(TracerSpace *space, const HitFilter *filter, const Ray *rays,
                        const uint32_t *list, uint32_t count, Hit *hits) {
    trace_camera(tracer_in(space, filter), rays, list, count, hits);
    add_splats(filter, rays, list, count, false, hits);
}

const Tracing TRACING = {begin, find_closest, find_any, find_camera};
