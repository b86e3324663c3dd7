// What shading knows of the primitives in bvh/geometry.h, besides their shapes.
#pragma once

#include "bvh/geometry.h"

enum {
    PART_HAS_EXTRAS = 1 << 0,
    PART_HAS_TANGENTS = 1 << 1,
    PART_IS_SAMPLED = 1 << 2,
    PART_IS_CURVES = 1 << 3,
    PART_IS_SPLATS = 1 << 4,
    PART_HAS_KNOT_UVS = 1 << 5, // Its curves' UVs are those of their extras.
};

// The primitives of one shape. Offsets are added, modulo 2^32, to the number of a primitive (or,
// for the extras of triangles, of a vertex) to find its record.
typedef struct {
    uint32_t material, flags, object, first_primitive;
    uint32_t emitter_offset, extra_offset, tangent_offset, primitive_count;
} Part;

// What an instance changes about its prototype's parts.
typedef struct {
    uint32_t material; // UINT32_MAX keeps theirs.
    uint32_t object;
} Placement;

// The same in every world of a scene for one showing of a shape, whether that is copied or
// instanced: the sum of a hash of each object on the way to it. An instance has the first terms,
// and its prototype's parts the rest.
typedef uint64_t ShapeId;

// Optical flow finds a point again in another world by these two. The kernel does not read them.
typedef struct {
    Affine placing; // From the shape's own coordinates to its prototype's.
    ShapeId id;
    uint32_t first_vertex, vertex_count; // None, for a shape that is no mesh.
    uint64_t cage; // A digest of its positions, where it is diced anew in each state. Else 0.
} PartTag;

typedef struct {
    ShapeId id;
    uint32_t first_part, part_count;
} InstanceTag;

// What few vertices and spheres have.
typedef struct {
    float color[4];
    float uv2[2], padding[2];
} Extra;

typedef struct {
    float corner[3][4];
} Tangents;

typedef struct {
    uint32_t first, count;
} VertexRun;
