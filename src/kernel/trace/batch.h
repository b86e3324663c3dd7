// Traversal of many unrelated rays at once.
//
// One ray on its own spends its time waiting, for the next node to load and for branches that can't
// be predicted. So each ray here takes one step and gives way to the next. Rays queue by the kind
// of step that they need, and each pass is a loop over one queue with no branch that depends on a
// ray. By the time that a ray's turn comes again, what it needs has been prefetched.
#pragma once

#include "kernel/trace/leaf_hits.h"
#include "kernel/trace/slabs.h"

typedef enum { CLOSEST_HIT, ANY_HIT } Query;

enum {
    POP_LAG = 5,        // A ray's pop waits this many turns, for its push to have finished.
    FEWEST_FOR_PASS = 8 // A queue shorter than this waits, while there are nodes to visit.
};

// Takes the top of a ray's stack as entry `index` of the moved rays.
INLINE void pop_link(Tracer *tracer, const char *lines, size_t index, Cursor cursor) {
    Link link = tracer->stack_links[top_of(cursor) - 1];
    tracer->moved.links[index] = link;
    tracer->moved.cursors[index] = cursor - 1;
    prefetch_link(lines, link);
}

INLINE void append_where(const Tracer *tracer, Queue *queue, uint32_t *count, vint links,
                         vint cursors, unsigned bits) {
    store_ints(queue->links + *count, compress_lanes(&tracer->compressor, links, bits));
    store_ints(queue->cursors + *count, compress_lanes(&tracer->compressor, cursors, bits));
    *count += count_lanes(bits);
}

#define FOR_KINDS(kind) _Pragma("GCC unroll 8") for (int kind = 0; (kind) < LINK_KINDS; (kind)++)

// `kinds` has a bit for each kind to look for. Lanes past the end get a tag that is no kind's.
INLINE void route_kinds(Tracer *tracer, unsigned kinds) {
    uint32_t counts[LINK_KINDS], moved = tracer->moved.count;
    FOR_KINDS (kind)
        counts[kind] = tracer->waiting[kind].count;
    for (uint32_t i = 0; i < moved; i += LANES) {
        vint links = load_ints(tracer->moved.links + i);
        vint cursors = load_ints(tracer->moved.cursors + i);
        vint tags = (links & LINK_KIND_MASK) | (lane_numbers() >= (int32_t)(moved - i));
        FOR_KINDS (kind) {
            unsigned bits = mask_bits(tags == kind);
            // Most scenes that have oriented nodes have very few, so that branch is predictable.
            // So is that for anything else among curves, which take nearly all of a ray's steps.
            bool is_rare = kinds >> LINK_CURVES & 1 ? kind != LINK_NODE && kind != LINK_ORIENTED &&
                                                          kind != LINK_CURVES && kind != LINK_DONE
                                                    : kind == LINK_ORIENTED;
            if ((kinds >> kind & 1) && (!is_rare || bits))
                append_where(tracer, &tracer->waiting[kind], &counts[kind], links, cursors, bits);
        }
    }
    FOR_KINDS (kind)
        if (kinds >> kind & 1)
            tracer->waiting[kind].count = counts[kind];
    tracer->moved.count = 0;
}

// Sorts the moved rays into the queues, looking only for kinds of link that the scene has.
INLINE void route_with(Tracer *tracer, unsigned kinds) {
    unsigned plain = kinds | 1 << LINK_TRIANGLES | 1 << LINK_DONE;
    unsigned instances = 1 << LINK_INSTANCE | 1 << LINK_LEAVE;
    if (tracer->bvh.has_instances)
        route_kinds(tracer, plain | 1 << LINK_SPHERES | instances);
    else if (tracer->bvh.has_spheres)
        route_kinds(tracer, plain | 1 << LINK_SPHERES);
    else
        route_kinds(tracer, plain);
}

static inline void route_moved(Tracer *tracer) {
    if (tracer->bvh.has_curves)
        route_with(tracer, 1 << LINK_NODE | 1 << LINK_ORIENTED | 1 << LINK_CURVES);
    else if (tracer->bvh.has_oriented)
        route_with(tracer, 1 << LINK_NODE | 1 << LINK_ORIENTED);
    else
        route_with(tracer, 1 << LINK_NODE);
}

// Prepares the next rays of the list, across lanes.
static inline void stage_rays(Tracer *tracer) {
    size_t left = (size_t)(tracer->list_end - tracer->list);
    uint32_t count = left < STAGED_RAYS ? (uint32_t)left : STAGED_RAYS;
    for (uint32_t i = 0; i < count; i += LANES) {
        vint index = load_ints(tracer->list + i);
        Rays rays = load_rays(tracer->rays, index);
        PreparedRays prepared = prepare_rays(&rays);
        store_lanes(PreparedRays, tracer->staged + i, lane_numbers(), prepared);
        store_ints(tracer->staged_rays + i, index);
    }
    for (uint32_t i = 0; i < count; i++)
        tracer->hits[tracer->list[i]] = (Hit){.primitive = NO_PRIMITIVE, .instance = NO_INSTANCE};
    tracer->list += count;
    tracer->staged_count = count;
    tracer->staged_taken = 0;
}

// Gives new rays to the slots that are done, and starts them at the root.
static inline void refill_slots(Tracer *tracer) {
    Queue *done = &tracer->waiting[LINK_DONE], *nodes = &tracer->waiting[LINK_NODE];
    while (done->count > 0) {
        if (tracer->staged_taken == tracer->staged_count) {
            if (tracer->list == tracer->list_end)
                return;
            stage_rays(tracer);
        }
        uint32_t staged = tracer->staged_taken++;
        if (!tracer->staged[staged].is_valid)
            continue;
        Cursor cursor = done->cursors[--done->count];
        RaySlot *slot = slot_of(tracer, cursor);
        slot->prepared = tracer->staged[staged];
        slot->instance = NO_INSTANCE;
        slot->ray = tracer->staged_rays[staged];
        nodes->links[nodes->count] = tracer->bvh.root;
        nodes->cursors[nodes->count++] = (cursor & ~UINT16_MAX) | (slot->stack_bottom + 1);
    }
}

INLINE void visit_node(Tracer *tracer, const char *lines, size_t index, Query query) {
    Queue *queue = &tracer->waiting[LINK_NODE];
    Cursor cursor = queue->cursors[index];
    const Node *node = link_target(lines, queue->links[index], LINK_NODE);
    const PreparedRay *prepared = &slot_of(tracer, cursor)->prepared;
    Crossings crossings = cross_children(node, prepared, prepared->inverse);
    Link *links = tracer->stack_links + top_of(cursor);
    queue->cursors[index] =
        cursor +
        (query == ANY_HIT
             ? push_children_unordered(&tracer->compressor, node, &crossings, links)
             : push_children(&tracer->compressor, node, &crossings, node->order[prepared->octant],
                             links, tracer->stack_distances + top_of(cursor)));
}

// There must be no moved rays.
INLINE void node_pass(Tracer *tracer, Query query) {
    Queue *queue = &tracer->waiting[LINK_NODE];
    const char *lines = tracer->bvh.lines.items;
    size_t count = queue->count, lag = count < POP_LAG ? count : POP_LAG;
    for (size_t i = 0; i < lag; i++)
        visit_node(tracer, lines, i, query);
    for (size_t i = lag; i < count; i++) {
        visit_node(tracer, lines, i, query);
        pop_link(tracer, lines, i - POP_LAG, queue->cursors[i - POP_LAG]);
    }
    for (size_t i = count - lag; i < count; i++)
        pop_link(tracer, lines, i, queue->cursors[i]);
    tracer->moved.count = (uint32_t)count;
    queue->count = 0;
}

INLINE void oriented_pass(Tracer *tracer, Query query) {
    Queue *queue = &tracer->waiting[LINK_ORIENTED];
    const char *lines = tracer->bvh.lines.items;
    size_t count = queue->count, moved = tracer->moved.count;
    for (size_t i = 0; i < count; i++)
        prefetch_slabs(lines, queue->links[i]);
    for (size_t i = 0; i < count; i++) {
        Cursor cursor = queue->cursors[i];
        const OrientedNode *oriented = link_target(lines, queue->links[i], LINK_ORIENTED);
        const Node *node = &oriented->node;
        const PreparedRay *prepared = &slot_of(tracer, cursor)->prepared;
        Crossings crossings = cross_children(node, prepared, prepared->inverse);
        cross_slabs(oriented->slabs, prepared, &crossings);
        Link *links = tracer->stack_links + top_of(cursor);
        queue->cursors[i] +=
            query == ANY_HIT ? push_children_unordered(&tracer->compressor, node, &crossings, links)
                             : push_children_sorted(node, &crossings, links,
                                                    tracer->stack_distances + top_of(cursor));
    }
    for (size_t i = 0; i < count; i++)
        pop_link(tracer, lines, moved + i, queue->cursors[i]);
    tracer->moved.count += queue->count;
    queue->count = 0;
}

// Tests each ray against its leaf, and moves it on as if it had missed. Returns a bit for each that
// has not. No address here depends on a test's result, so that the tests overlap.
INLINE uint64_t leaf_pass(Tracer *tracer, LinkKind kind) {
    const Queue *queue = &tracer->waiting[kind];
    const char *lines = tracer->bvh.lines.items;
    uint64_t with_hits = 0;
    for (size_t i = 0, count = queue->count, moved = tracer->moved.count; i < count; i++) {
        Cursor cursor = queue->cursors[i];
        vmask found = NO_LANES;
        FOR_GROUPS (group) {
            Intersection intersection = hit_leaf(link_target(lines, queue->links[i], kind), kind,
                                                 group, &slot_of(tracer, cursor)->prepared);
            if (kind != LINK_CURVES)
                tracer->leaf_hits[i].groups[group] = intersection;
            found |= intersection.found;
        }
        pop_link(tracer, lines, moved + i, cursor);
        with_hits |= (uint64_t)any(found) << i;
    }
    return with_hits;
}

// Removes from a ray's stack whatever lies beyond its t_max. Returns the new cursor.
INLINE Cursor cull_stack(Tracer *tracer, const RaySlot *slot, Cursor cursor) {
    vint limit = float_bits(slot->prepared.t_max) | DISTANCE_SLACK;
    size_t top = top_of(cursor), from = slot->stack_bottom, to = from;
    do {
        vint links = load_ints(tracer->stack_links + from);
        vint distances = load_ints(tracer->stack_distances + from);
        unsigned kept = mask_bits((distances <= limit) & (lane_numbers() < (int32_t)(top - from)));
        store_ints(tracer->stack_links + to, compress_lanes(&tracer->compressor, links, kept));
        store_ints(tracer->stack_distances + to,
                   compress_lanes(&tracer->compressor, distances, kept));
        to += count_lanes(kept);
        from += LANES;
    } while (from < top);
    return cursor - (Cursor)(top - to);
}

// Records what the leaf pass found, and corrects where those rays go next.
INLINE void hit_pass(Tracer *tracer, uint64_t with_hits, LinkKind kind, Query query) {
    Queue *queue = &tracer->waiting[kind];
    const char *lines = tracer->bvh.lines.items;
    size_t moved = tracer->moved.count;
    for (; with_hits; with_hits &= with_hits - 1) {
        size_t i = (size_t)__builtin_ctzll(with_hits);
        LeafHits *leaf_hits = &tracer->leaf_hits[i];
        RaySlot *slot = slot_of(tracer, queue->cursors[i]);
        const uint32_t *numbers = link_target(lines, queue->links[i], kind);
        if (kind == LINK_CURVES &&
            !confirm_curves((const void *)numbers, &slot->prepared, leaf_hits))
            continue;
        if (has_filters(tracer) && !filter_leaf_hits(tracer, slot, numbers, kind, leaf_hits))
            continue;
        if (query == ANY_HIT) {
            record_any(leaf_hits, numbers, slot, &tracer->hits[slot->ray]);
            tracer->moved.links[moved + i] = LINK_DONE;
        } else {
            record_nearest(leaf_hits, numbers, kind, slot, &tracer->hits[slot->ray]);
            pop_link(tracer, lines, moved + i, cull_stack(tracer, slot, queue->cursors[i]));
        }
    }
    tracer->moved.count += queue->count;
    queue->count = 0;
}

// Moves rays into instances, across lanes.
static inline void instance_pass(Tracer *tracer) {
    Queue *queue = &tracer->waiting[LINK_INSTANCE];
    uint32_t count = queue->count;
    // Spare lanes repeat the last ray.
    store_ints(queue->links + count, splat_int((int32_t)queue->links[count - 1]));
    store_ints(queue->cursors + count, splat_int((int32_t)queue->cursors[count - 1]));
    for (uint32_t i = 0; i < count; i++) {
        RaySlot *slot = slot_of(tracer, queue->cursors[i]);
        const InstanceLeaf *leaf =
            link_target(tracer->bvh.lines.items, queue->links[i], LINK_INSTANCE);
        slot->instance = leaf->instance;
        slot->in_world = slot->prepared;
        tracer->stack_links[top_of(queue->cursors[i])] = LINK_LEAVE;
        tracer->stack_distances[top_of(queue->cursors[i])] = 0;
    }
    for (uint32_t i = 0; i < count; i += LANES) {
        vint cursors = load_ints(queue->cursors + i), offset = (vint)((vuint)cursors >> 16);
        // A cursor holds its slot's offset in bytes, so the stride is 1.
        Rays rays = load_rays(tracer->rays, load_ints_at(&tracer->slots->ray, 1, offset));
        rays.t_max = load_floats_at(&tracer->slots->prepared.t_max, 1, offset);
        vint root =
            enter_instances(&tracer->bvh, tracer->geometry, load_ints(queue->links + i), &rays);
        PreparedRays prepared = prepare_rays(&rays);
        PreparedRays_store(&tracer->slots->prepared, 1, 0, offset, prepared);
        store_ints(tracer->moved.links + tracer->moved.count + i,
                   vselect_int(are_valid(&prepared), root, LINK_LEAVE));
        store_ints(tracer->moved.cursors + tracer->moved.count + i, cursors - are_valid(&prepared));
    }
    tracer->moved.count += count;
    queue->count = 0;
}

static inline void leave_pass(Tracer *tracer) {
    Queue *queue = &tracer->waiting[LINK_LEAVE];
    for (uint32_t i = 0; i < queue->count; i++) {
        RaySlot *slot = slot_of(tracer, queue->cursors[i]);
        float t_max = slot->prepared.t_max;
        slot->prepared = slot->in_world;
        slot->prepared.t_max = t_max;
        slot->instance = NO_INSTANCE;
        pop_link(tracer, tracer->bvh.lines.items, tracer->moved.count++, queue->cursors[i]);
    }
    queue->count = 0;
}

INLINE bool is_due(const Tracer *tracer, LinkKind kind) {
    return tracer->waiting[kind].count >= (tracer->waiting[LINK_NODE].count ? FEWEST_FOR_PASS : 1);
}

INLINE void trace_batch(Tracer *tracer, const Ray *rays, const uint32_t *list, uint32_t count,
                        Hit *hits, Query query) {
    tracer->rays = rays;
    tracer->hits = hits;
    tracer->list = list;
    tracer->list_end = list + count;
    Queue *done = &tracer->waiting[LINK_DONE];
    for (done->count = 0; done->count < SLOTS; done->count++)
        done->cursors[done->count] = (Cursor)(done->count * sizeof(RaySlot) << 16);

    for (refill_slots(tracer); done->count < SLOTS; refill_slots(tracer)) {
        node_pass(tracer, query);
        route_moved(tracer);
        if (tracer->waiting[LINK_ORIENTED].count)
            oriented_pass(tracer, query);
        if (is_due(tracer, LINK_TRIANGLES))
            hit_pass(tracer, leaf_pass(tracer, LINK_TRIANGLES), LINK_TRIANGLES, query);
        if (is_due(tracer, LINK_SPHERES))
            hit_pass(tracer, leaf_pass(tracer, LINK_SPHERES), LINK_SPHERES, query);
        if (is_due(tracer, LINK_CURVES))
            hit_pass(tracer, leaf_pass(tracer, LINK_CURVES), LINK_CURVES, query);
        if (is_due(tracer, LINK_INSTANCE))
            instance_pass(tracer);
        if (tracer->waiting[LINK_LEAVE].count)
            leave_pass(tracer);
        route_moved(tracer);
    }
}
