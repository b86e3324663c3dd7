// A thread's state for tracing.
#pragma once

#include "kernel/trace/filter.h"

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

    // The call in progress.
    const Ray *rays;
    Hit *hits;
    const uint32_t *list, *list_end;
    uint32_t staged_count, staged_taken;
    uint32_t staged_rays[STAGED_RAYS];
    PreparedRay staged[STAGED_RAYS];

    Queue waiting[LINK_KINDS]; // By the kind of the link.
    Queue moved;               // Rays that have taken a step and are yet to be sorted into those.
    bool filter_all;           // Offer every hit to accept_hits, whatever its part.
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
