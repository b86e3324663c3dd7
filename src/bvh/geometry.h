// A scene's shapes as flat arrays: what the builder sorts, rays hit and shading reads.
// Records are made of 16-byte rows, which the kernel loads and transposes into lanes.
#pragma once

#include "base/buffer.h"

typedef struct {
    float position[3], u;
    float normal[3], v; // A zero normal stands for the triangle's own.
} Vertex;

// A part is a run of primitives with one material: see world/parts.h.
typedef struct {
    uint32_t vertex[3], part;
} Triangle;

typedef struct {
    float center[3], radius;
} Sphere;

// A curve is a run of spheres, its knots. Each but the last stands for the segment from it to the
// next. A Knot has flags, and above them how far along the curve it is, in KNOT_STEPS.
typedef int32_t Knot;

enum {
    KNOT_OF_CURVE = 1 << 0, // A sphere without this stands alone.
    KNOT_FIRST = 1 << 1,
    KNOT_LAST = 1 << 2,
    KNOT_FLAT = 1 << 3,     // The curve is a ribbon that faces the ray.
    KNOT_UNCAPPED = 1 << 4, // The curve is cut off at its first and last knots.
    KNOT_FORM = KNOT_FLAT | KNOT_UNCAPPED,
    KNOT_FLAG_BITS = 5,
    KNOT_STEPS = 1 << 24,
};

// The top three rows of a matrix that multiplies column vectors.
typedef struct {
    float m[3][4];
} Affine;

// Primitives that share a tree. Prototype 0 is the world itself; instances place the others.
typedef struct {
    uint32_t first_triangle, triangle_count, first_sphere, sphere_count;
} Prototype;

enum { MOST_MOTION_KEYS = 33 };

// A still instance has one key. A moving one has more, spread evenly over the times 0 to 1, and its
// matrix is blended linearly between them. Keys take the prototype to the world, and can be
// inverted.
typedef struct {
    uint32_t prototype, first_key, key_count;
    uint32_t placement; // For shading: see world/parts.h.
} Instance;

// What rays make of a face's back.
typedef enum {
    BACK_BY_MATERIAL,
    BACK_DOUBLED, // A reversed copy lies on it, and they meet that instead.
    BACK_SHOWN    // The camera sees it, though its material hides backs.
} Back;

// Primitives are numbered with the triangles first: sphere i is primitive triangles.count + i.
// There are fewer than 2^31, their coordinates are finite, and triangles may be degenerate.
typedef struct {
    BUFFER(Vertex) vertices;
    BUFFER(Triangle) triangles;
    BUFFER(Sphere) spheres;
    BUFFER(uint32_t) sphere_parts;
    BUFFER(Knot) knots;            // For each sphere. Empty where there are no curves.
    BUFFER(bool) part_is_filtered; // Whether a hit on the part may be refused, as alpha does.
    BUFFER(uint8_t) backs; // A Back for each primitive. Empty where all go by their materials.
    BUFFER(Prototype) prototypes;
    BUFFER(Instance) instances;
    BUFFER(Affine) keys;
} Geometry;

// For the number of any primitive but a triangle.
static inline Knot knot_of(const Geometry *geometry, uint32_t number) {
    return geometry->knots.count > 0 ? geometry->knots.items[number - geometry->triangles.count]
                                     : 0;
}

static inline bool sphere_is_filtered(const Geometry *geometry, uint32_t number) {
    return geometry->part_is_filtered
        .items[geometry->sphere_parts.items[number - geometry->triangles.count]];
}

static inline bool triangle_is_filtered(const Geometry *geometry, uint32_t number) {
    return geometry->part_is_filtered.items[geometry->triangles.items[number].part] ||
           (geometry->backs.count > 0 && geometry->backs.items[number] == BACK_DOUBLED);
}
