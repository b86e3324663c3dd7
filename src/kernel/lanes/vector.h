// Points, directions and frames over lanes.
#pragma once

#include "kernel/lanes/lane_math.h"

typedef struct {
    vfloat x, y;
} V2;

typedef struct {
    vfloat x, y, z;
} V3;

#define v3(x, y, z) ((V3){splat(x), splat(y), splat(z)})

INLINE V3 v3_splat(const float a[3]) {
    return v3(a[0], a[1], a[2]);
}

INLINE V3 v3_select(vmask mask, V3 yes, V3 no) {
    return (V3){vselect(mask, yes.x, no.x), vselect(mask, yes.y, no.y), vselect(mask, yes.z, no.z)};
}

INLINE V3 add(V3 a, V3 b) {
    return (V3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE V3 sub(V3 a, V3 b) {
    return (V3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE V3 negate(V3 a) {
    return (V3){-a.x, -a.y, -a.z};
}

INLINE V3 scale(V3 a, vfloat s) {
    return (V3){a.x * s, a.y * s, a.z * s};
}

// a + b * s
INLINE V3 add_scaled(V3 a, V3 b, vfloat s) {
    return (V3){vfma(b.x, s, a.x), vfma(b.y, s, a.y), vfma(b.z, s, a.z)};
}

INLINE V3 v3_abs(V3 a) {
    return (V3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

INLINE vfloat largest(V3 a) {
    return vmax(a.x, vmax(a.y, a.z));
}

// a, negated where `sign` is negative.
INLINE V3 v3_times_sign(V3 a, vfloat sign) {
    return (V3){times_sign(a.x, sign), times_sign(a.y, sign), times_sign(a.z, sign)};
}

INLINE vfloat dot(V3 a, V3 b) {
    return vfma(a.x, b.x, vfma(a.y, b.y, a.z * b.z));
}

INLINE V3 cross(V3 a, V3 b) {
    return (V3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE vfloat length(V3 a) {
    return vsqrt(dot(a, a));
}

INLINE V3 normalize(V3 a) {
    return scale(a, 1 / length(a));
}

// The mirror image of `w` about the unit normal. Both point away from the surface.
INLINE V3 reflect(V3 w, V3 normal) {
    return add_scaled(negate(w), normal, 2 * dot(w, normal));
}

// Three unit axes at right angles.
typedef struct {
    V3 x, y, z;
} Frame;

// Some right-handed frame around a unit z (Duff et al. 2017).
INLINE Frame frame_around(V3 z) {
    vfloat sign = times_sign(splat(1), z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (Frame){
        {1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

INLINE V3 to_local(const Frame *frame, V3 a) {
    return (V3){dot(a, frame->x), dot(a, frame->y), dot(a, frame->z)};
}

INLINE V3 to_world(const Frame *frame, V3 a) {
    return add_scaled(add_scaled(scale(frame->x, a.x), frame->y, a.y), frame->z, a.z);
}
