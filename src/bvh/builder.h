// What the builder's stages hand to each other. items.c puts a box around each primitive, outline.c
// sorts the boxes into binary trees, and pack.c writes those out eight wide. The boxes are freed
// before the last stage, so that they and the finished trees are never held together.
#pragma once

#include "base/arena.h"
#include "bvh/boxed.h"
#include "bvh/facet.h"
#include "bvh/segment.h"
#include "bvh/split.h"

// A fork in a binary tree over a run of items.
typedef struct Fork {
    struct Fork *sides[2]; // NULL for a leaf.
    uint32_t middle;       // Where the second side's items begin.
    uint32_t lines;        // The size of everything from here down, if this fork starts a node.
    // Given k + 2 children of a node to fill, how many the first side gets. With 0 the fork takes
    // only one, and starts a node of its own. Given all eight it never does.
    uint8_t first_share[BVH_WIDTH - 1];
    uint8_t axis : 2;
    bool is_oriented : 1; // Its items are slivers, and its nodes are oriented.
} Fork;

typedef struct {
    Run run;
    float bulge; // These two are as a TreeRecord has them.
    OrientedBox box;
    bool is_kept, is_empty; // One that an update keeps has bounds, but no items.
    Fork *top;              // NULL for one leaf, or none.
    uint64_t lines;
    Link root;
} Tree;

// What a subtree holds.
typedef struct {
    Bounds bounds;
    Summary summary;
} Contents;

// A finished subtree, which a new tree takes as one item.
typedef struct {
    Contents contents;
    Link link;
    uint32_t tree; // That takes it.
} Graft;

typedef LIST(Graft) GraftList;

// What an update has saved of the old trees.
typedef struct {
    const TreeRecord *trees;  // For each prototype. Those to build have LINK_DONE for a root.
    const uint64_t *is_loose; // A bit for each primitive and instance that no graft holds.
    GraftList grafts;         // From the last tree's to the first's.
    uint32_t graft_height;    // The greatest.
} Remains;

typedef struct {
    const Geometry *geometry;
    const Remains *remains; // NULL for a first build.
    Pool *pool;
    Tree *trees; // One for each prototype.
    uint32_t tree_count, item_count;
    Item *items;
    uint32_t *numbers; // What remains of the items for packing: primitives, instances, then grafts.
    Arena *forks;      // One for each thread.
    const BoxedItems *boxed; // If set, these take the place of the geometry's spheres.
} Builder;

// These are false when memory is out.

// Adds the trees that are missing to the Bvh's lines.
bool build_trees(const Geometry *geometry, const Remains *remains, Pool *pool, Bvh *bvh);
// Adds that many lines, which are not initialised.
bool bvh_reserve(Bvh *bvh, size_t lines);
bool make_items(Builder *builder, Bvh *bvh);
bool drop_copies(Builder *builder, Run *run,
                 Bvh *bvh); // Of primitives that are still in their own order.
bool outline_trees(Builder *builder, Bvh *bvh);
bool pack_trees(const Builder *builder, char *lines);

// For primitives of one kind.
Contents pack_primitives(const Geometry *geometry, const uint32_t *numbers, uint32_t count,
                         void *leaf);
// For a leaf that is written already, from its box. Its surface is a guess.
Contents leaf_contents(const void *leaf, LinkKind kind, Bounds bounds);
// For any items but a graft.
Contents pack_leaf(const Builder *builder, uint32_t begin, uint32_t end, void *leaf);

// Longer runs than this are shared among threads, and shorter ones are one thread's job.
static inline uint32_t longest_job(const Builder *builder) {
    enum { SHORTEST = 8192, JOBS_WANTED = 256 };
    return SHORTEST + builder->item_count / JOBS_WANTED;
}

static inline uint32_t first_instance_number(const Geometry *geometry) {
    return geometry->triangles.count + geometry->spheres.count;
}

static inline uint32_t first_graft_number(const Geometry *geometry) {
    return first_instance_number(geometry) + geometry->instances.count;
}

// NULL for the number of a primitive or an instance.
static inline const Graft *graft_of(const Builder *builder, uint32_t number) {
    uint32_t first = first_graft_number(builder->geometry);
    return number >= first ? &builder->remains->grafts.items[number - first] : NULL;
}

// A graft counts as an instance, since neither shares a leaf.
static inline LinkKind kind_of(const Geometry *geometry, uint32_t number) {
    return number < geometry->triangles.count          ? LINK_TRIANGLES
           : number >= first_instance_number(geometry) ? LINK_INSTANCE
           : knot_of(geometry, number) & KNOT_OF_CURVE ? LINK_CURVES
                                                       : LINK_SPHERES;
}

enum { BATCH_LENGTH = 8192 }; // How many items a thread takes at a time.

// For a node or a leaf.
static inline uint32_t lines_of(LinkKind kind) {
    return (kind == LINK_NODE        ? sizeof(Node)
            : kind == LINK_ORIENTED  ? sizeof(OrientedNode)
            : kind == LINK_TRIANGLES ? sizeof(TriangleLeaf)
            : kind == LINK_SPHERES   ? sizeof(SphereLeaf)
            : kind == LINK_CURVES    ? sizeof(CurveLeaf)
                                     : sizeof(InstanceLeaf)) /
           BVH_LINE;
}

// Of the node that a fork would start.
static inline LinkKind fork_kind(const Fork *fork) {
    return fork->is_oriented ? LINK_ORIENTED : LINK_NODE;
}

// A root is a plain node. A tree that starts with anything else gets a root with that one child.
static inline bool can_be_root(const Fork *top) {
    return top && !top->is_oriented;
}

// For a node that has no children yet.
static inline Contents node_contents(LinkKind kind) {
    return (Contents){bounds_empty(), {.lowest = UINT32_MAX, .lines = lines_of(kind)}};
}

static inline Bounds child_bounds(const Node *node, int child) {
    const float(*planes)[2][BVH_WIDTH] = node->planes;
    return (Bounds){{planes[0][0][child], planes[1][0][child], planes[2][0][child]},
                    {planes[0][1][child], planes[1][1][child], planes[2][1][child]}};
}

static inline void contents_add_child(Contents *node, const Contents *child) {
    Summary *all = &node->summary;
    const Summary *one = &child->summary;
    node->bounds = bounds_union(node->bounds, child->bounds);
    all->lowest = one->lowest < all->lowest ? one->lowest : all->lowest;
    all->highest = one->highest > all->highest ? one->highest : all->highest;
    all->lines += one->lines;
    all->height = one->height < all->height ? all->height : one->height + 1;
    all->surface += one->surface;
}

// How many lanes of a leaf are used.
static inline int leaf_count(const uint32_t primitives[BVH_WIDTH]) {
    int count = 1;
    while (count < BVH_WIDTH && primitives[count] != primitives[0])
        count++;
    return count;
}

// For a leaf that starts with that item.
static inline uint32_t new_lines(const Builder *builder, uint32_t number) {
    if (builder->boxed)
        return (uint32_t)builder->boxed->leaf_bytes / BVH_LINE;
    return graft_of(builder, number) ? 0 : lines_of(kind_of(builder->geometry, number));
}

static inline Bounds sphere_bounds(const Sphere *sphere) {
    return (Bounds){load4(sphere) - fabsf(sphere->radius), load4(sphere) + fabsf(sphere->radius)};
}

// For a sphere or a knot. A curve's last knot starts no segment, and is left out of the trees.
static inline Bounds round_bounds(const Geometry *geometry, uint32_t number) {
    return (knot_of(geometry, number) & (KNOT_OF_CURVE | KNOT_LAST)) == KNOT_OF_CURVE
               ? segment_bounds(curve_segment(geometry, number))
               : sphere_bounds(&geometry->spheres.items[number - geometry->triangles.count]);
}

// Around everywhere that the instance goes. Its prototype's run must have been measured.
Bounds instance_bounds(const Builder *builder, const Instance *instance);
// Around an instance at its first key. Its prototype's box must have been fitted.
OrientedBox instance_box(const Builder *builder, const Instance *instance);
