// A `curves` shape's strands, and the knots that stand for them: spheres along each, close enough
// that the straight segments between them follow its bends.
#pragma once

#include "base/arena.h"
#include "scene/object.h"

typedef enum { BASIS_LINEAR, BASIS_BEZIER, BASIS_BSPLINE, BASIS_CATMULL_ROM } CurveBasis;

// Numbers for each point, or else for each strand.
typedef struct {
    const float *values; // May be NULL.
    bool is_for_points;
} StrandAttribute;

typedef struct {
    uint32_t point, knot;
} StrandStart;

// A view of the shape's arrays.
typedef struct {
    const float *points;
    StrandAttribute radii, colors, uvs;
    double radius; // Where there are no radii.
    CurveBasis basis;
    bool is_flat, has_caps;
    uint32_t count;
    const StrandStart *starts; // For each strand, and one more for the end.
    double step;               // The most that a curve turns along a segment, in radians.
} Strands;

// Errors are at the shape's location.
bool strands_of_shape(const Object *shape, Arena *arena, Strands *strands);

static inline uint32_t strands_knot_count(const Strands *strands) {
    return strands->starts[strands->count].knot;
}

// A place on a strand.
typedef struct {
    Vec3 center;
    double radius;
    double along;    // From 0 to 1, evenly over its spans.
    uint32_t number; // Among all of the shape's knots.
    uint32_t strand, first_point;
    double weights[4]; // Of the points from that one on.
    bool is_first, is_last;
} StrandKnot;

typedef void KnotVisitor(void *context, const StrandKnot *knot);

// Visits the knots of the strands whose first knots are from `first` to `end`, in order.
void strands_visit(const Strands *strands, uint32_t first, uint32_t end, KnotVisitor *visit,
                   void *context);

// Gives `width` numbers, or leaves them as they are if the attribute is not set.
void strands_blend(const Strands *strands, StrandAttribute attribute, int width,
                   const StrandKnot *knot, float *values);

// Around all of the knots, after the transform.
Box strands_bounds(const Strands *strands, const Transform *transform);
