// One ray's walk through a tree of splats, from front to back.
//
// Splats are blended in the order of their centres' depths, as they were when they were fitted to
// the photographs. So a box is ranked by its nearest corner's depth, and not by where the ray
// enters it.
#pragma once

#include "kernel/trace/intersect.h"
#include "world/splats.h"

typedef struct {
    Link node;
    uint32_t children; // Yet to be visited. Four bits each, the nearest lowest: number + BVH_WIDTH.
} WalkLevel;

typedef struct {
    const char *lines;
    PreparedRay prepared;
    float origin[3];
    float depth_axis[3]; // A point's depth is its offset from the origin, dotted with this.
    int top;
    WalkLevel levels[BVH_DEPTH + 1];
} SplatWalk;

INLINE vfloat depth_of(const SplatWalk *walk, V3 point) {
    return dot(sub(point, v3_splat(walk->origin)), v3_splat(walk->depth_axis));
}

INLINE const float *nearest_planes(const SplatWalk *walk, const Node *node, int axis) {
    return node->planes[axis][walk->depth_axis[axis] < 0];
}

INLINE void enter_node(SplatWalk *walk, Link link) {
    const Node *node = link_target(walk->lines, link, LINK_NODE);
    Crossings crossings = cross_children(node, &walk->prepared, walk->prepared.inverse);
    float depths[BVH_WIDTH];
    unsigned crossed = 0;
    FOR_GROUPS (group) {
        V3 corner = {load_group(nearest_planes(walk, node, 0), group),
                     load_group(nearest_planes(walk, node, 1), group),
                     load_group(nearest_planes(walk, node, 2), group)};
        store_ints(depths + group * LANES, (vint)depth_of(walk, corner));
        crossed |= mask_bits(crossings.entry[group] <= crossings.exit[group]) << group * LANES;
    }
    uint32_t children = 0;
    for (unsigned left = crossed; left; left &= left - 1) {
        int child = __builtin_ctz(left);
        unsigned before = 0, earlier = (1u << child) - 1;
        FOR_GROUPS (group) {
            vfloat others = load_group(depths, group);
            before |= (mask_bits(others < depths[child]) |
                       (mask_bits(others == depths[child]) & earlier >> group * LANES))
                      << group * LANES;
        }
        children |= (uint32_t)(child + BVH_WIDTH) << 4 * __builtin_popcount(before & crossed);
        const char *target = link_target(walk->lines, node->children[child], LINK_NODE);
#pragma GCC unroll 7
        for (size_t offset = 0; offset < sizeof(SplatLeaf); offset += BVH_LINE)
            __builtin_prefetch(target + offset);
    }
    walk->levels[walk->top] = (WalkLevel){link, children};
    walk->top += children != 0;
}

// Every lane holds the same ray, in the tree's coordinates.
INLINE void walk_start(const char *lines, Link root, const Rays *ray, V3 depth_axis,
                       SplatWalk *walk) {
    PreparedRays prepared = prepare_rays(ray);
    store_lanes(PreparedRays, &walk->prepared, splat_int(0), prepared);
    store_first_lane(walk->origin, ray->origin);
    store_first_lane(walk->depth_axis, depth_axis);
    walk->lines = lines;
    walk->top = 0;
    if (any(are_valid(&prepared)))
        enter_node(walk, root);
}

// The next leaf that the ray crosses, of those with any part as near as `farthest`. NULL at the
// end.
INLINE const void *walk_to_leaf(SplatWalk *walk, float farthest) {
    while (walk->top > 0) {
        WalkLevel *level = &walk->levels[walk->top - 1];
        const Node *node = link_target(walk->lines, level->node, LINK_NODE);
        uint32_t child = level->children % BVH_WIDTH;
        V3 corner = v3(nearest_planes(walk, node, 0)[child], nearest_planes(walk, node, 1)[child],
                       nearest_planes(walk, node, 2)[child]);
        bool is_beyond = any(depth_of(walk, corner) > farthest);
        level->children = is_beyond ? 0 : level->children >> 4;
        walk->top -= level->children == 0;
        if (is_beyond)
            continue;
        if ((node->children[child] & LINK_KIND_MASK) != LINK_NODE)
            return link_target(walk->lines, node->children[child], LINK_BOXED);
        enter_node(walk, node->children[child]);
    }
    return NULL;
}
