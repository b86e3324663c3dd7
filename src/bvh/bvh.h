// The bounding volume hierarchy: eight-wide trees in one block of memory, laid out alike for every
// instruction set. docs/tracing.md explains it.
#pragma once

#include <stddef.h>

#include "base/pool.h"
#include "bvh/geometry.h"

enum {
    BVH_WIDTH = 8,  // Children of a node, and primitives of a leaf.
    BVH_DEPTH = 56, // No tree has more levels of nodes.
    BVH_SLABS = 2,  // Around each child of an oriented node.
    BVH_LINE = 64,  // Nodes and leaves take whole cache lines.
};

// A link is the number of a line above three bits that say what starts there.
typedef uint32_t Link;

typedef enum {
    LINK_NODE,
    LINK_ORIENTED,
    LINK_TRIANGLES,
    LINK_SPHERES,
    LINK_CURVES,
    LINK_INSTANCE,
    LINK_LEAVE, // These two lead nowhere. On a ray's stack they mark the end of an instance,
    LINK_DONE,  // and the end of the world.
    LINK_KINDS,
    LINK_BOXED = LINK_SPHERES, // Every leaf of a tree from boxed.h.
} LinkKind;

enum { LINK_KIND_BITS = 3, LINK_KIND_MASK = 7 };

// Rounding moves a ray against a box or a primitive by up to seven half-units in the last place of
// the coordinates involved. So each leaf's box is grown by this share of its largest coordinate,
// and traversal grows every box by this share of the largest coordinate of the ray's origin.
#define BVH_PADDING 0x1p-21f

// The same for slabs, whose tests add three coordinates and round twice as often.
#define SLAB_PADDING 0x1p-18f

// What lies below a node. It lets an update pass over the subtrees that a change has not reached.
typedef struct {
    uint32_t lowest, highest; // Of the primitives' numbers. An instance counts as UINT32_MAX.
    uint32_t lines, height;   // A leaf's height is 0.
    float surface; // Half of the area of the primitives, counting both sides of a triangle.
} Summary;

typedef struct {
    _Alignas(BVH_LINE) float planes[3][2][BVH_WIDTH]; // [axis][low, high]; inverted where unused.
    Link children[BVH_WIDTH];
    // For each octant, whose bit k says that rays run backwards along axis k: the children's
    // numbers from far to near, four bits each.
    uint32_t order[8];
    Summary summary; // In a line of its own, which rays never load.
} Node;

// For each child, the points whose dot product with its unit normal is between `low` and `high`.
typedef struct {
    float normals[3][BVH_WIDTH], low[BVH_WIDTH], high[BVH_WIDTH];
} Slabs;

// A node over slivers. Each child lies within its box and within two slabs of its own, which run
// along it. Below it are only other such nodes, triangles, curves and still instances. No root is
// one.
typedef struct {
    Node node; // Its `order` is not used.
    Slabs slabs[BVH_SLABS];
} OrientedNode;

// Set on a leaf's primitive number if the primitive's part is filtered.
#define PRIMITIVE_FILTERED 0x80000000u

// These kinds of leaf start with their primitives' numbers. Unused lanes repeat a number and have
// NaN for coordinates.
typedef struct {
    _Alignas(BVH_LINE) uint32_t primitives[BVH_WIDTH];
    float vertices[3][3][BVH_WIDTH]; // [axis][vertex]
} TriangleLeaf;

typedef struct {
    _Alignas(BVH_LINE) uint32_t primitives[BVH_WIDTH];
    float centers[3][BVH_WIDTH], radii[BVH_WIDTH];
} SphereLeaf;

typedef struct {
    _Alignas(BVH_LINE) uint32_t primitives[BVH_WIDTH];
    float centers[3][2][BVH_WIDTH], radii[2][BVH_WIDTH]; // [axis][end]
    Knot knots[BVH_WIDTH]; // KNOT_FIRST of the first end, KNOT_LAST of the other, and KNOT_FORM.
} CurveLeaf;

typedef struct {
    // For the first key: a point of the world, less the last column, goes through the other three.
    // Subtracting first keeps the precision of an instance that is far from the origin.
    _Alignas(BVH_LINE) Affine to_prototype;
    uint32_t instance, first_key, key_count;
    Link root;
} InstanceLeaf;

// What an update needs to know of one prototype's tree.
typedef struct {
    float low[4], high[4];
    // Everything is inside the ellipsoid that fits that box, once it is grown by this factor.
    // Turning a box makes the box around it much larger, and turning an ellipsoid does not.
    float bulge;
    float box[4][4]; // An OrientedBox around everything.
    Link root;
    bool is_empty;
} TreeRecord;

typedef struct {
    BUFFER(char) lines; // With room after them, for updates.
    BUFFER(TreeRecord) trees;
    BUFFER(bool) part_is_in_pile; // Of which copies.c has left only the first. May be empty.
    Link root;                    // Always a node.
    bool has_spheres, has_curves, has_instances, has_filters;
    bool has_oriented; // May stay set after an update has removed them.
} Bvh;

// The result depends on the geometry alone, and does not point into it. False when memory is out.
bool bvh_build(const Geometry *geometry, Pool *pool, Bvh *bvh);
// Safe on a zeroed Bvh.
void bvh_free(Bvh *bvh);
size_t bvh_bytes(const Bvh *bvh);

static inline Link link_to(size_t line, LinkKind kind) {
    return (Link)line << LINK_KIND_BITS | kind;
}

static inline bool is_node(LinkKind kind) {
    return kind == LINK_NODE || kind == LINK_ORIENTED;
}

// Knowing the kind lets the processor fold all of this into one address.
static inline const void *link_target(const char *lines, Link link, LinkKind kind) {
    return lines + ((size_t)link - kind) * (BVH_LINE >> LINK_KIND_BITS);
}
