// A curve's segment as the builder handles it, from the geometry or from a leaf.
#pragma once

#include "bvh/bounds.h"
#include "bvh/bvh.h"

// The spheres at its ends, each with its radius in the fourth lane.
typedef struct {
    Float4 from, to;
} CurveSegment;

static inline CurveSegment curve_segment(const Geometry *geometry, uint32_t number) {
    const Sphere *ends = &geometry->spheres.items[number - geometry->triangles.count];
    return (CurveSegment){load4(&ends[0]), load4(&ends[1])};
}

static inline CurveSegment leaf_segment(const CurveLeaf *leaf, int lane) {
    const float(*c)[2][BVH_WIDTH] = leaf->centers;
    return (CurveSegment){{c[0][0][lane], c[1][0][lane], c[2][0][lane], leaf->radii[0][lane]},
                          {c[0][1][lane], c[1][1][lane], c[2][1][lane], leaf->radii[1][lane]}};
}

// Around the two spheres, whose centres may have been measured along any unit directions.
static inline Bounds bounds_of_ends(Float4 from, float from_radius, Float4 to, float to_radius) {
    return (Bounds){min4(from - from_radius, to - to_radius),
                    max4(from + from_radius, to + to_radius)};
}

static inline Bounds segment_bounds(CurveSegment segment) {
    return bounds_of_ends(segment.from, segment.from[3], segment.to, segment.to[3]);
}

// Half of its area.
static inline float segment_surface(CurveSegment segment) {
    float width = segment.from[3] + segment.to[3];
    return (float)M_PI / 2 * width * (length4(segment.to - segment.from) + width);
}
