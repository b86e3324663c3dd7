// The tree as a GPU walks it: the CPU's eight-wide tree with its boxes in bytes, after Ylitie,
// Karras and Laine (2017). A thread tests a leaf's primitives one by one, so each has a box of its
// own: a leaf of several becomes one more node.
#pragma once

#include "bvh/bvh.h"

// Links count rows of 16 bytes, except that one to an InstanceLeaf counts lines, as on the CPU.
enum { COMPACT_ROW = 16, COMPACT_DEPTH = BVH_DEPTH + 1 };

// No other link of this kind has a row.
enum { LINK_NOTHING = 1 << LINK_KIND_BITS | LINK_LEAVE };

// A plane lies at origin + byte * 2^(exponent - PLANE_SHIFT - 127). With that bias, an exponent is
// that of the float by which 1 + byte / 2^PLANE_SHIFT is to be scaled.
enum { PLANE_SHIFT = 15 };

// An oriented node is followed by its Slabs.
typedef struct {
    _Alignas(32) float origin[3];
    uint8_t exponents[3];
    // The top byte of the float 1. An instruction has room for one constant, and with this as
    // another, each plane would take two.
    uint8_t top_of_one;
    uint8_t planes[3][2][BVH_WIDTH]; // [axis][low, high]; inverted where unused.
    Link children[BVH_WIDTH];        // LINK_NOTHING where unused.
} CompactNode;

// A row for each axis, so that a ray loads them in its own order.
typedef struct {
    struct {
        _Alignas(COMPACT_ROW) float corners[3];
        uint32_t primitive; // As a leaf has it.
    } axes[3];
} CompactTriangle;

typedef struct {
    _Alignas(COMPACT_ROW) float center[3];
    float radius;
    uint32_t primitive;
} CompactSphere;

typedef struct {
    _Alignas(COMPACT_ROW) Sphere ends[2];
    uint32_t primitive;
    Knot knots; // As a leaf has them.
} CompactCurve;

typedef enum { COMPACTED, COMPACT_TOO_LARGE, COMPACT_NO_MEMORY } CompactOutcome;

// Gives `compact` its lines and its root. Release it with bvh_free.
CompactOutcome compact_tree(const Bvh *bvh, Pool *pool, Bvh *compact);

static inline size_t compact_offset(Link link) {
    return (size_t)(link >> LINK_KIND_BITS) *
           ((link & LINK_KIND_MASK) == LINK_INSTANCE ? BVH_LINE : COMPACT_ROW);
}
