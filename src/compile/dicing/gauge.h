// How long the edges of a diced shape may be, at each place in its own coordinates.
#pragma once

#include "compile/geometry/mesh.h"

// The length of the longest of its axes.
static inline double transform_stretch(const Transform *t) {
    return vec3_largest(vec3(vec3_length(transform_column(t, 0)),
                             vec3_length(transform_column(t, 1)),
                             vec3_length(transform_column(t, 2))));
}

// What a camera at the origin wants.
typedef struct {
    Vec3 forward;
    double cone;       // How far from `forward` a unit vector in the picture can be.
    double edge_angle; // That an edge in the picture may span, in radians.
} Lens;

enum { MOST_EYES = 4, NO_LEVELS = -1 };

// It has no padding, so it can be digested.
typedef struct {
    int32_t levels; // Unless it is NO_LEVELS, each edge is halved this often, whatever its length.
    int32_t spares_flats; // An edge may be longer where the surface hardly bends.
    double longest, shortest;
    double coarseness; // Multiplies all lengths.
    Lens lens;
    int64_t eye_count;
    Transform eyes[MOST_EYES]; // To the camera from copies of the shape, in the shape's units.
} Gauge;

// The angle that an edge may span in a ball around `center`. It grows outside the picture, where
// shapes are seen only in mirrors and by their shadows.
double lens_edge_angle(const Lens *lens, Vec3 center, double radius);

double gauge_length(const Gauge *gauge, Vec3 at);

// Roughly how many triangles dicing adds: the first falls with the square of the coarseness, and
// the second with the coarseness. What bending asks for is not known, and counts as none.
typedef struct {
    double by_area, by_length;
} Demand;

Demand gauge_estimate(const Gauge *gauge, const Mesh *cage);

static inline double demand_at(Demand demand, double coarseness) {
    return (demand.by_area / coarseness + demand.by_length) / coarseness;
}
