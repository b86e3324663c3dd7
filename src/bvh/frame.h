// Axes that fit a bundle of line segments: one along them, and two across.
#pragma once

#include "base/vec.h"
#include "bvh/facet.h"

typedef struct {
    Vec3 along, wide, thin; // Orthonormal. The bundle is thinnest along the last.
} Frame;

// Sums over the segments. They are doubles, since a sliver's width is lost in a float's square.
typedef struct {
    Vec3 origin;          // Near the segments.
    Vec3 directions[3];   // Of each segment's outer product with itself.
    Vec3 sum, squares[3]; // Of the segments' ends, and of their outer products.
    double end_count;
} Moments;

void moments_add(Moments *moments, Float4 from, Float4 to);
// Long segments count most. Any moments give a frame, even those of nothing.
Frame frame_fit(const Moments *moments);

// Four directions, which a point is measured along at once.
typedef struct {
    Float4 x, y, z;
} Projection;

static inline Projection projection_onto(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return (Projection){{(float)a.x, (float)b.x, (float)c.x, (float)d.x},
                        {(float)a.y, (float)b.y, (float)c.y, (float)d.y},
                        {(float)a.z, (float)b.z, (float)c.z, (float)d.z}};
}

static inline Float4 project(const Projection *onto, Float4 point) {
    return onto->x * point[0] + onto->y * point[1] + onto->z * point[2];
}

// Around everywhere that the triangle can be hit, measured along the four directions.
static inline Bounds project_facet(const Projection *onto, Facet facet) {
    Bounds extent = facet_bounds(
        (Facet){project(onto, facet.a), project(onto, facet.b), project(onto, facet.c)});
    float error = facet_error(facet);
    return (Bounds){extent.low - error, extent.high + error};
}

// Around a box's corners, measured along the four directions.
static inline Bounds project_box(const Projection *onto, const OrientedBox *box) {
    Float4 center = project(onto, box->center), reach = {0};
    for (int axis = 0; axis < 3; axis++)
        reach += abs4(project(onto, box->half_edges[axis]));
    return (Bounds){center - reach, center + reach};
}

static inline Float4 float4_of(Vec3 a) {
    return (Float4){(float)a.x, (float)a.y, (float)a.z};
}
