// One ray's walk through a compact tree, a step at a time. The tests of primitives are the CPU's
// own, and so is the rule for ties, so it finds the same hit with the same bits. The includer
// defines accept_hits.
#pragma once

#include "device/compact_tree.h"
#include "device/kernels/warp.h"
#include "kernel/trace/curves.h"
#include "kernel/trace/filter.h"
#include "kernel/trace/slabs.h"

// What a walk is compiled for. Each costs registers, even where a scene has no use for it.
typedef enum {
    WALKS_TO_ANY_HIT = 1 << 0,
    WALKS_ALL_SHAPES = 1 << 1, // Spheres, instances and oriented nodes.
    WALKS_FILTERED = 1 << 2,
    WALKS_CURVES = 1 << 3,
} WalkMode;

// What is walked. The last two are as in a Tracer.
typedef struct {
    const Bvh *bvh;
    const Geometry *geometry;
    const void *filter_context;
    bool filter_all;
} WalkedScene;

// The children of a node that a ray has yet to visit, so the stack has one entry for each level.
typedef struct {
    Link node;         // Or LINK_LEAVE, at the end of an instance.
    uint32_t children; // Four bits each, the nearest lowest: its number, plus BVH_WIDTH.
    int32_t distance;  // The bits of a float. None of them is nearer.
} Siblings;

enum { WALKER_STACK = 2 * COMPACT_DEPTH + 1 };

typedef struct {
    const Ray *ray;
    PreparedRay prepared;
    Link link; // To visit next.
    uint32_t instance;
    int top;
    Hit hit;
} Walker;

// A compact box's distances are rounded more often than the CPU's. This many units in their last
// place make up for that, and for a child's number in their lowest bits.
enum { BOX_SLACK = 4 + DISTANCE_SLACK };

typedef uint32_t Words __attribute__((vector_size(16), may_alias));

INLINE float float_of(uint32_t bits) {
    return ((vfloat)splat_uint(bits))[0];
}

INLINE int32_t lesser(int32_t a, int32_t b) {
    return a < b ? a : b;
}

INLINE int32_t greater(int32_t a, int32_t b) {
    return a > b ? a : b;
}

INLINE const char *row_of_link(const WalkedScene *scene, Link link) {
    return IN_GLOBAL_MEMORY(scene->bvh->lines.items) +
           (size_t)(link >> LINK_KIND_BITS) * COMPACT_ROW;
}

// False for a ray that can hit nothing.
INLINE bool aim(const Rays *ray, Walker *walker) {
    PreparedRays prepared = prepare_rays(ray);
    store_lanes(PreparedRays, &walker->prepared, splat_int(0), prepared);
    return any(are_valid(&prepared));
}

INLINE void walker_start(const WalkedScene *scene, const Ray *ray, Walker *walker) {
    Rays rays = load_rays(ray, splat_int(0));
    walker->ray = ray;
    walker->link = aim(&rays, walker) ? scene->bvh->root : LINK_DONE;
    walker->instance = NO_INSTANCE;
    walker->top = 0;
    walker->hit = (Hit){.primitive = NO_PRIMITIVE, .instance = NO_INSTANCE};
}

INLINE void pop_sibling(const WalkedScene *scene, WalkMode mode, Siblings *stack, Walker *walker) {
    int32_t limit = float_bits(walker->prepared.t_max)[0] + BOX_SLACK;
    while (!(mode & WALKS_TO_ANY_HIT) && walker->top > 0 && stack[walker->top - 1].distance > limit)
        walker->top--;
    walker->link = LINK_DONE;
    if (walker->top == 0)
        return;
    Siblings *siblings = &stack[walker->top - 1];
    uint32_t children = siblings->children;
    walker->link = (mode & WALKS_ALL_SHAPES) && siblings->node == LINK_LEAVE
                       ? LINK_LEAVE
                       : ((const CompactNode *)row_of_link(scene, siblings->node))
                             ->children[children % BVH_WIDTH];
    siblings->children = children >> 4;
    walker->top -= children >> 4 == 0;
}

// Nodes.

// 1 + byte / 2^PLANE_SHIFT, given the bits of 1. It takes one instruction, and a conversion would
// take as long as four.
INLINE float plane_in(uint32_t word, int byte, uint32_t one) {
#if defined(__NVPTX__)
    return float_of((uint32_t)__nvvm_prmt((int)word, (int)one, 0x7604 | byte << 4));
#else
    return float_of(one | (word >> 8 * byte & 0xff) << 8);
#endif
}

INLINE Crossings cross_compact_children(const CompactNode *node, const PreparedRay *prepared) {
    Crossings crossings;
    FOR_GROUPS (child) {
        crossings.entry[child] = splat_int(0);
        crossings.exit[child] = float_bits(prepared->t_max);
    }
    Words head = *(const Words *)node;
    uint32_t one = (head[3] & 0xff000000) | 0x800000;
    FOR_AXES (axis) {
        Words planes = *(const Words *)node->planes[axis];
        float inverse = prepared->inverse[axis], origin = float_of(head[axis]);
        if (inverse < 0)
            planes = (Words){planes[2], planes[3], planes[0], planes[1]};
        float scale = float_of((head[3] >> 8 * axis & 0xff) << 23) * inverse;
        float entry = fmaf(origin, inverse, prepared->entry_offset[axis]) - scale;
        float exit = fmaf(origin, inverse, prepared->exit_offset[axis]) - scale;
        FOR_GROUPS (child) {
            float near = fmaf(plane_in(planes[child / 4], child % 4, one), scale, entry);
            float far = fmaf(plane_in(planes[2 + child / 4], child % 4, one), scale, exit);
            crossings.entry[child] = max_int(crossings.entry[child], float_bits(near));
            crossings.exit[child] = min_int(crossings.exit[child], float_bits(far));
        }
    }
    return crossings;
}

// The least network that sorts eight (Knuth, volume 3, section 5.3.4).
INLINE void sort_keys(int32_t keys[BVH_WIDTH]) {
    const int pairs[][2] = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6},
                            {3, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}, {2, 4}, {3, 5},
                            {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
#pragma GCC unroll 19
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        int32_t a = keys[pairs[i][0]], b = keys[pairs[i][1]];
        keys[pairs[i][0]] = lesser(a, b);
        keys[pairs[i][1]] = greater(a, b);
    }
}

// Moves on to the nearest child that the ray crosses, and stacks the others. False if there is
// none.
INLINE bool visit_compact_node(const WalkedScene *scene, WalkMode mode, Siblings *stack,
                               Walker *walker) {
    const CompactNode *node = (const CompactNode *)row_of_link(scene, walker->link);
    Crossings crossings = cross_compact_children(node, &walker->prepared);
    if ((mode & WALKS_ALL_SHAPES) && (walker->link & LINK_KIND_MASK) == LINK_ORIENTED)
        cross_slabs((const Slabs *)(node + 1), &walker->prepared, &crossings);

    // A key is a distance that carries its child's number.
    const int32_t missed = INT32_MAX;
    int32_t keys[BVH_WIDTH];
    FOR_GROUPS (child) {
        int32_t entry = crossings.entry[child][0];
        keys[child] = entry - BOX_SLACK <= crossings.exit[child][0]
                          ? (entry & ~DISTANCE_SLACK) | child
                          : missed;
    }
    if (!(mode & WALKS_TO_ANY_HIT))
        sort_keys(keys);
    uint32_t children = 0;
    FOR_GROUPS (i) {
        int32_t key = keys[BVH_WIDTH - 1 - i];
        children = key != missed ? children << 4 | BVH_WIDTH | (uint32_t)key % BVH_WIDTH : children;
    }
    if (children >> 4)
        stack[walker->top++] = (Siblings){walker->link, children >> 4, keys[1]};
    if (children)
        walker->link = node->children[children % BVH_WIDTH];
    return children;
}

// Leaves.

// `number` is as a leaf has it.
INLINE void offer_hit(const WalkedScene *scene, WalkMode mode, LinkKind kind, uint32_t number,
                      Intersection found, Walker *walker) {
    if (mode & WALKS_FILTERED)
        filter_intersection(scene->filter_context, scene->filter_all, walker->ray, walker->instance,
                            walker->prepared.t_max, splat_int((int32_t)number), ALL_LANES, kind,
                            &found);
    uint32_t primitive = number & ~PRIMITIVE_FILTERED;
    if (!any(found.found) || (found.t[0] == walker->prepared.t_max &&
                              loses_tie(walker->instance, primitive, &walker->hit)))
        return;
    V2 uv = kind != LINK_SPHERES ? weights_to_uv(found.weights) : (V2){0};
    walker->hit = (Hit){found.t[0], uv.x[0], uv.y[0], primitive, walker->instance};
    walker->prepared.t_max = found.t[0];
}

INLINE void visit_triangle(const WalkedScene *scene, WalkMode mode, Walker *walker) {
    const CompactTriangle *triangle = (const void *)row_of_link(scene, walker->link);
    const PreparedRay *prepared = &walker->prepared;
    vfloat at[3][3]; // [corner][the ray's axis]
    Words row;
    FOR_AXES (axis) {
        row = *(const Words *)&triangle->axes[prepared->axes[axis] / PLANE_BYTES];
        FOR_AXES (corner)
            at[corner][axis] = splat(float_of(row[corner]) - prepared->origin[axis]);
    }
    Corners corners = {{at[0][0], at[0][1], at[0][2]},
                       {at[1][0], at[1][1], at[1][2]},
                       {at[2][0], at[2][1], at[2][2]}};
    RayShear shear = shear_of(prepared);
    offer_hit(scene, mode, LINK_TRIANGLES, row[3], hit_triangles(&corners, &shear), walker);
}

// In the ray's axes, and measured from its origin.
INLINE V3 center_for_ray(const float center[3], const PreparedRay *prepared) {
    vfloat at[3];
    FOR_AXES (axis)
        at[axis] = splat(center[prepared->axes[axis] / PLANE_BYTES] - prepared->origin[axis]);
    return (V3){at[0], at[1], at[2]};
}

INLINE void visit_sphere(const WalkedScene *scene, WalkMode mode, Walker *walker) {
    const CompactSphere *sphere = (const void *)row_of_link(scene, walker->link);
    const PreparedRay *prepared = &walker->prepared;
    RayShear shear = shear_of(prepared);
    offer_hit(scene, mode, LINK_SPHERES, sphere->primitive,
              hit_spheres(center_for_ray(sphere->center, prepared), splat(sphere->radius), &shear),
              walker);
}

INLINE void visit_curve(const WalkedScene *scene, WalkMode mode, Walker *walker) {
    const CompactCurve *curve = (const void *)row_of_link(scene, walker->link);
    const PreparedRay *prepared = &walker->prepared;
    SegmentLanes segment = {center_for_ray(curve->ends[0].center, prepared),
                            center_for_ray(curve->ends[1].center, prepared),
                            splat(curve->ends[0].radius), splat(curve->ends[1].radius),
                            splat_int(curve->knots)};
    RayShear shear = shear_of(prepared);
    offer_hit(scene, mode, LINK_CURVES, curve->primitive, hit_curves(&segment, &shear), walker);
}

// Goes into the instance that the link leads to, or else back to the world. Returns whether the
// walker has a new link.
INLINE bool change_space(const WalkedScene *scene, Siblings *stack, Walker *walker) {
    Rays rays = load_rays(walker->ray, splat_int(0));
    rays.t_max = splat(walker->prepared.t_max);
    bool enters = walker->link != LINK_LEAVE;
    walker->instance = NO_INSTANCE;
    if (enters) {
        const InstanceLeaf *leaf =
            link_target(scene->bvh->lines.items, walker->link, LINK_INSTANCE);
        walker->instance = leaf->instance;
        walker->link = (Link)enter_instances(scene->bvh, scene->geometry,
                                             splat_int((int32_t)walker->link), &rays)[0];
        stack[walker->top++] = (Siblings){LINK_LEAVE};
    }
    return aim(&rays, walker) && enters;
}

// Visits a node if the walker is at one, and then a leaf if it is at one. So threads at either do
// not wait long for the others.
INLINE void walker_step(const WalkedScene *scene, WalkMode mode, Siblings *stack, Walker *walker) {
    if (is_node(walker->link & LINK_KIND_MASK) && !visit_compact_node(scene, mode, stack, walker))
        walker->link = LINK_NOTHING;
    LinkKind kind = walker->link & LINK_KIND_MASK;
    if (is_node(kind) || kind == LINK_DONE)
        return;
    if (kind == LINK_TRIANGLES)
        visit_triangle(scene, mode, walker);
    else if ((mode & WALKS_ALL_SHAPES) && kind == LINK_SPHERES)
        visit_sphere(scene, mode, walker);
    else if ((mode & WALKS_CURVES) && kind == LINK_CURVES)
        visit_curve(scene, mode, walker);
    else if ((mode & WALKS_ALL_SHAPES) && walker->link != LINK_NOTHING &&
             change_space(scene, stack, walker))
        return;
    if ((mode & WALKS_TO_ANY_HIT) && walker->hit.primitive != NO_PRIMITIVE)
        walker->link = LINK_DONE;
    else
        pop_sibling(scene, mode, stack, walker);
}

INLINE Hit walk_to_the_end(const WalkedScene *scene, WalkMode mode, const Ray *ray) {
    Walker walker;
    Siblings stack[WALKER_STACK];
    for (walker_start(scene, ray, &walker); walker.link != LINK_DONE;)
        walker_step(scene, mode, stack, &walker);
    return walker.hit;
}
