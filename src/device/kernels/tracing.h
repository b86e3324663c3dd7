// Traversal of a world, as shading calls it. A stage that traces further rays, as through glass or
// under a surface, walks each to its end there and then. Most go to the kernels of rays.h instead.
#pragma once

#include "device/kernels/walker.h"
#include "kernel/splat/splats.h"
#include "kernel/tracing.h"

// The world comes apart from the filter, so that the compiler knows it to be in constant memory.
static APART_ON_GPU bool accepts_apart(const World *world, const HitFilter *filter, const Ray *ray,
                                       const Hit *hit) {
    HitFilter own = *filter;
    own.world = world;
    return any(filter_accepts(&own, ray, hit->instance, splat_int((int32_t)hit->primitive),
                              splat(hit->t), splat(hit->u), splat(hit->v), ALL_LANES));
}

// It passes copies, or the walker would have to be in memory.
static vmask accept_hits(const void *filter_context, const Ray *ray, uint32_t instance,
                         vint primitive, vfloat t, vfloat u, vfloat v, vmask candidates) {
    HitFilter filter = *(const HitFilter *)filter_context;
    Hit hit = {t[0], u[0], v[0], (uint32_t)primitive[0], instance};
    return candidates & mask_if(accepts_apart(filter.world, &filter, ray, &hit));
}

INLINE WalkedScene walked_scene(const HitFilter *filter) {
    return (WalkedScene){&filter->world->bvh, &filter->world->geometry, filter,
                         filters_every_part(filter)};
}

INLINE void store_hit(const Hit *found, Hit *to) {
    store_lanes(Hits, to, splat_int(0), broadcast_lanes(Hits, found));
}

// The world comes apart, as for accepts_apart.
static APART_ON_GPU void trace_apart(const World *world, const HitFilter *filter, const Ray *ray,
                                     Hit *hit) {
    HitFilter own = *filter;
    own.world = world;
    WalkedScene scene = walked_scene(&own);
    *hit = walk_to_the_end(&scene, WALKS_ALL_SHAPES | WALKS_CURVES | WALKS_FILTERED, ray);
    if (has_splats(world))
        meet_splats(&own, ray, false, hit);
}

// It passes copies, or all of the stage's state would have to be in memory.
static void trace_own_ray(__attribute__((unused)) TracerSpace *space, const HitFilter *filter,
                          const Ray *rays, __attribute__((unused)) const uint32_t *list,
                          uint32_t count, Hit *hits) {
    if (count == 0)
        return;
    _Alignas(16) Ray ray = *rays;
    _Alignas(16) Hit after = filter->after ? *filter->after : (Hit){0}, found;
    HitFilter copy = *filter;
    copy.rays = &ray;
    copy.after = filter->after ? &after : NULL;
    trace_apart(filter->world, &copy, &ray, &found);
    store_hit(&found, hits);
}

static void begin_tracing(__attribute__((unused)) TracerSpace *space,
                          __attribute__((unused)) const World *world) {}

static const Tracing TRACING = {begin_tracing, trace_own_ray, trace_own_ray, trace_own_ray};
