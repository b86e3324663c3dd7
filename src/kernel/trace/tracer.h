// A thread's state for tracing.
#pragma once

#include "kernel/trace/intersect.h"

// Defined by whoever includes trace.h. Of the candidate hits of one ray, which is in world space,
// returns those that count. Every lane holds a valid primitive.
static vmask accept_hits(const void *filter_context, const Ray *ray, uint32_t instance,
                         vint primitive, vfloat t, vfloat u, vfloat v, vmask candidates);

enum {
    SLOTS = 32, // Rays in flight: enough to hide a miss to memory, few enough to stay in L1.
    // Each level of the world and of an instance leaves at most seven entries, two mark their ends,
    // and eight are written at a time. An odd number of lines spreads the stacks over the cache.
    STACK_SIZE = ((2 * BVH_DEPTH * (BVH_WIDTH - 1) + 2 + BVH_WIDTH + 15) / 16 | 1) * 16,
    STAGED_RAYS = 32,
};

typedef struct {
    _Alignas(BVH_LINE) PreparedRay prepared;
    uint32_t ray, instance, stack_bottom;
    PreparedRay in_world; // Kept while the ray is in an instance.
} RaySlot;

// A ray in flight: the byte offset of its slot, above 16 bits for the top of its stack.
typedef uint32_t Cursor;

// Rays, and the link that each is to visit next.
typedef struct {
    Link links[SLOTS + LANES];
    Cursor cursors[SLOTS + LANES];
    uint32_t count;
} Queue;

// What a ray has found in a leaf.
typedef struct {
    Intersection groups[GROUPS];
} LeafHits;

typedef struct {
    Bvh bvh;
    const Geometry *geometry;
    const void *filter_context;
    bool filter_all; // Offer every hit to accept_hits, whatever its part.

    // The call in progress.
    const Ray *rays;
    Hit *hits;
    const uint32_t *list, *list_end;
    uint32_t staged_count, staged_taken;
    uint32_t staged_rays[STAGED_RAYS];
    PreparedRay staged[STAGED_RAYS];

    Queue waiting[LINK_KINDS]; // By the kind of the link.
    Queue moved;               // Rays that have taken a step and are yet to be sorted into those.
    LeafHits leaf_hits[SLOTS];
    Compressor compressor;
    RaySlot slots[SLOTS];
    Link stack_links[SLOTS * STACK_SIZE];
    int32_t stack_distances[SLOTS * STACK_SIZE];
} Tracer;

_Static_assert(UINT16_MAX / SLOTS >= STACK_SIZE && UINT16_MAX / SLOTS >= sizeof(RaySlot),
               "a cursor has 16 bits for each");
_Static_assert(SLOTS <= 64, "the leaf pass has one bit for each");

static inline void tracer_init(Tracer *tracer, const Bvh *bvh, const Geometry *geometry,
                               const void *filter_context) {
    memset(tracer, 0, offsetof(Tracer, stack_links));
    tracer->bvh = *bvh;
    tracer->geometry = geometry;
    tracer->filter_context = filter_context;
    compressor_init(&tracer->compressor);
    for (uint32_t i = 0; i < SLOTS; i++) {
        uint32_t bottom = tracer->slots[i].stack_bottom = i * STACK_SIZE;
        tracer->stack_links[bottom] = LINK_DONE;
        tracer->stack_distances[bottom] = 0;
    }
}

INLINE RaySlot *slot_of(Tracer *tracer, Cursor cursor) {
    return (RaySlot *)((char *)tracer->slots + (cursor >> 16));
}

INLINE size_t top_of(Cursor cursor) {
    return cursor & UINT16_MAX;
}

INLINE bool has_filters(const Tracer *tracer) {
    return tracer->bvh.has_filters | tracer->filter_all;
}

// Offers accept_hits those of the intersections in `lanes` that are subject to it. A sphere whose
// near side is refused has its far side offered. `number` is as a leaf has it.
INLINE void filter_intersection(const Tracer *tracer, const Ray *ray, uint32_t instance,
                                float t_max, vint number, vmask lanes, LinkKind kind,
                                Intersection *intersection) {
    vmask asked = lanes & intersection->found & ((number < 0) | mask_if(tracer->filter_all));
    while (any(asked)) {
        V2 uv = kind == LINK_SPHERES ? (V2){0} : weights_to_uv(intersection->weights);
        vmask refused =
            asked & ~accept_hits(tracer->filter_context, ray, instance, number & INT32_MAX,
                                 intersection->t, uv.x, uv.y, asked);
        asked = NO_LANES;
        if (kind == LINK_SPHERES) {
            asked =
                refused & (intersection->t < intersection->t_far) & (intersection->t_far <= t_max);
            intersection->t = vselect(asked, intersection->t_far, intersection->t);
        }
        intersection->found &= ~refused | asked;
    }
}
