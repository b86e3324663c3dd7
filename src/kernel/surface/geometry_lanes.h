// The records of bvh/geometry.h and world/parts.h, in lanes.
#pragma once

#include "kernel/lanes/records.h"
#include "world/world.h"

typedef struct {
    V3 position;
    vfloat u;
    V3 normal;
    vfloat v;
} VertexLanes;
LANES_OF(VertexLanes, Vertex, position, u, normal, v);

typedef struct {
    vint vertex[3];
} TriangleLanes;
LANES_OF(TriangleLanes, Triangle, vertex);

typedef struct {
    V3 center;
    vfloat radius;
} SphereLanes;
LANES_OF(SphereLanes, Sphere, center, radius);

typedef struct {
    vint prototype, first_key, key_count;
} InstanceLanes;
LANES_OF(InstanceLanes, Instance, prototype, first_key, key_count);

typedef struct {
    vint material, flags, object, first_primitive;
    vint emitter_offset, extra_offset, tangent_offset;
} PartLanes;
LANES_OF(PartLanes, Part, material, flags, object, first_primitive, emitter_offset, extra_offset,
         tangent_offset);

INLINE PartLanes load_parts(const World *world, vint part) {
    return load_lanes(PartLanes, world->parts.items, part);
}

// A primitive's or a vertex's number plus one of its part's offsets, modulo 2^32.
INLINE vint add_offset(vint number, vint offset) {
    return (vint)((vuint)number + (vuint)offset);
}

typedef struct {
    vint material, object;
} PlacementLanes;
LANES_OF(PlacementLanes, Placement, material, object);

typedef struct {
    V3 rgb;
    vfloat alpha;
} Rgba;

typedef struct {
    Rgba color;
    V2 uv2;
} ExtraLanes;
LANES_OF(ExtraLanes, Extra, color, uv2);

typedef struct {
    struct {
        V3 direction;
        vfloat hand;
    } corner[3];
} TangentLanes;
LANES_OF(TangentLanes, Tangents, corner);
