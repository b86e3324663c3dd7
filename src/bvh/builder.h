// What the builder's stages hand to each other. bvh.c puts a box around each primitive, outline.c
// sorts the boxes into binary trees, and pack.c writes those out eight wide. The boxes are freed
// before the last stage, so that they and the finished trees are never held together.
#pragma once

#include "base/arena.h"
#include "bvh/bvh.h"
#include "bvh/split.h"

// A fork in a binary tree over a run of items.
typedef struct Fork {
    struct Fork *sides[2]; // NULL for a leaf.
    uint32_t middle;       // Where the second side's items begin.
    uint32_t lines;        // The size of everything from here down, if this fork starts a node.
    // Given k + 2 children of a node to fill, how many the first side gets. With 0 the fork takes
    // only one, and starts a node of its own. Given all eight it never does.
    uint8_t first_share[BVH_WIDTH - 1];
    uint8_t axis;
} Fork;

typedef struct {
    Run run;
    // Everything is inside the ellipsoid that fits the run's box, once that is grown by this
    // factor. Turning a box makes the box around it much larger, and turning an ellipsoid does not.
    float bulge;
    Fork *top; // NULL for one leaf, or none.
    uint64_t lines;
    Link root;
} Tree;

typedef struct {
    const Geometry *geometry;
    Pool *pool;
    Tree *trees; // One for each prototype.
    uint32_t tree_count, item_count;
    Item *items;
    uint32_t *numbers; // What remains of the items for packing. Instances follow the primitives.
    Arena *forks;      // One for each thread.
} Builder;

// These are false when memory is out.
bool drop_copies(Builder *builder, Run *run); // Of primitives that are still in their own order.
bool outline_trees(Builder *builder);
bool pack_trees(const Builder *builder, char *lines);

typedef struct {
    Bounds bounds;
    float surface; // Half of the area of the primitives, counting both sides of a triangle.
} Contents;

Contents pack_leaf(const Builder *builder, uint32_t begin, uint32_t end, void *leaf);

// Longer runs than this are shared among threads, and shorter ones are one thread's job.
static inline uint32_t longest_job(const Builder *builder) {
    enum { SHORTEST = 8192, JOBS_WANTED = 256 };
    return SHORTEST + builder->item_count / JOBS_WANTED;
}

static inline uint32_t first_instance_number(const Geometry *geometry) {
    return geometry->triangles.count + geometry->spheres.count;
}

static inline LinkKind kind_of(const Geometry *geometry, uint32_t number) {
    return number < geometry->triangles.count         ? LINK_TRIANGLES
           : number < first_instance_number(geometry) ? LINK_SPHERES
                                                      : LINK_INSTANCE;
}

enum { NODE_LINES = sizeof(Node) / BVH_LINE };

static inline uint32_t leaf_lines(LinkKind kind) {
    return (kind == LINK_TRIANGLES ? sizeof(TriangleLeaf)
            : kind == LINK_SPHERES ? sizeof(SphereLeaf)
                                   : sizeof(InstanceLeaf)) /
           BVH_LINE;
}

static inline Bounds triangle_bounds(const Geometry *geometry, uint32_t triangle) {
    const uint32_t *vertex = geometry->triangles.items[triangle].vertex;
    Float4 a = load4(&geometry->vertices.items[vertex[0]]),
           b = load4(&geometry->vertices.items[vertex[1]]),
           c = load4(&geometry->vertices.items[vertex[2]]);
    return (Bounds){min4(a, min4(b, c)), max4(a, max4(b, c))};
}

static inline Bounds sphere_bounds(const Sphere *sphere) {
    return (Bounds){load4(sphere) - fabsf(sphere->radius), load4(sphere) + fabsf(sphere->radius)};
}

// Around everywhere that the instance goes. Its prototype's run must have been measured.
Bounds instance_bounds(const Builder *builder, const Instance *instance);
