// Affine transforms in double precision.
#pragma once

#include "base/vec.h"

// The top three rows of a 4x4 matrix that multiplies column vectors.
typedef struct {
    double m[3][4];
} Transform;

// A rotation as a unit quaternion.
typedef struct {
    double x, y, z, w;
} Quaternion;

Transform transform_identity(void);
Transform transform_translate(Vec3 offset);
Transform transform_scale(Vec3 factors);
// Anticlockwise, seen from the tip of the axis.
Transform transform_rotate(Vec3 axis, double degrees);
Transform transform_from_quaternion(Quaternion rotation);
// Takes the unit axes to x, y and z, and the origin to `origin`.
Transform transform_from_axes(Vec3 x, Vec3 y, Vec3 z, Vec3 origin);

// `inner` first, then `outer`.
Transform transform_compose(Transform outer, Transform inner);
double transform_determinant(const Transform *t);
// The determinant must not be zero.
Transform transform_inverse(const Transform *t);
bool transform_equal(const Transform *a, const Transform *b);
// Whether it only turns, mirrors, moves and scales evenly, to within SHAPE_TOLERANCE.
bool transform_keeps_shapes(const Transform *t);
#define SHAPE_TOLERANCE 1e-5 // Files hold matrices as floats.

// Each number part of the way from a's to b's.
Transform transform_blend(const Transform *a, const Transform *b, double fraction);
// The pose part of the way from a to b: a turn at a steady rate by the shortest way, while
// position and stretch change linearly (Shoemake and Duff 1992).
Transform transform_interpolate(const Transform *a, const Transform *b, double fraction);
// The angle of that turn, in radians.
double transform_turn_between(const Transform *a, const Transform *b);
Quaternion quaternion_slerp(Quaternion a, Quaternion b, double fraction);

// Columns 0 to 2 are the images of the axes, and column 3 that of the origin.
static inline Vec3 transform_column(const Transform *t, int column) {
    return vec3(t->m[0][column], t->m[1][column], t->m[2][column]);
}

static inline Vec3 transform_vector(const Transform *t, Vec3 v) {
    return vec3(t->m[0][0] * v.x + t->m[0][1] * v.y + t->m[0][2] * v.z,
                t->m[1][0] * v.x + t->m[1][1] * v.y + t->m[1][2] * v.z,
                t->m[2][0] * v.x + t->m[2][1] * v.y + t->m[2][2] * v.z);
}

static inline Vec3 transform_point(const Transform *t, Vec3 p) {
    return vec3_add(transform_vector(t, p), transform_column(t, 3));
}

// The transform that does to normals what `t` does to points, up to their length. It exists even
// where `t` flattens space.
Transform transform_for_normals(const Transform *t);

Box transform_box(const Transform *t, Box box);
Box transform_ball(const Transform *transform, Vec3 center, double radius);
