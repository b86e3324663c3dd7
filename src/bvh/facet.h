// A triangle as the builder handles it, from the geometry or from a leaf.
#pragma once

#include "bvh/bounds.h"
#include "bvh/bvh.h"

typedef struct {
    Float4 a, b, c;
} Facet;

static inline Facet triangle_facet(const Geometry *geometry, uint32_t triangle) {
    const uint32_t *vertex = geometry->triangles.items[triangle].vertex;
    const Vertex *vertices = geometry->vertices.items;
    return (Facet){xyz_only(load4(&vertices[vertex[0]])), xyz_only(load4(&vertices[vertex[1]])),
                   xyz_only(load4(&vertices[vertex[2]]))};
}

static inline Facet leaf_facet(const TriangleLeaf *leaf, int lane) {
    const float(*v)[3][BVH_WIDTH] = leaf->vertices;
    return (Facet){{v[0][0][lane], v[1][0][lane], v[2][0][lane]},
                   {v[0][1][lane], v[1][1][lane], v[2][1][lane]},
                   {v[0][2][lane], v[1][2][lane], v[2][2][lane]}};
}

static inline Bounds facet_bounds(Facet facet) {
    return (Bounds){min4(facet.a, min4(facet.b, facet.c)), max4(facet.a, max4(facet.b, facet.c))};
}

static inline float facet_area(Facet facet) {
    return 0.5f * length4(cross4(facet.b - facet.a, facet.c - facet.a));
}

// How far from a triangle traversal may put a hit on it. The normal is a cross product of the edges
// at the first corner, which rounds badly if they are nearly parallel. The limit is for triangles
// that are lines, whose distances mean nothing.
static inline float facet_error(Facet facet) {
    const float rounding = 0x1p-22f, limit = 0x1p-6f;
    Float4 ab = facet.b - facet.a, ac = facet.c - facet.a;
    float first = largest3(abs4(ab)), second = largest3(abs4(ac));
    if (first == 0 || second == 0 || largest3(abs4(facet.c - facet.b)) == 0)
        return 0; // With two corners in one place, it is never hit.
    float tilt = rounding * first * second / largest3(abs4(cross4(ab, ac)));
    return (tilt < limit ? tilt : limit) * (first > second ? first : second);
}
