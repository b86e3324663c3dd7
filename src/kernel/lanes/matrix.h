// Affine transforms over lanes.
#pragma once

#include "bvh/geometry.h"
#include "kernel/lanes/records.h"

// The images of the three axes, and of the origin.
typedef struct {
    V3 x, y, z, origin;
} Matrix;

// An Affine as it is stored, row by row.
typedef struct {
    struct {
        V3 linear;
        vfloat shift;
    } m[3];
} AffineLanes;
LANES_OF(AffineLanes, Affine, m);

INLINE Matrix matrix_of(AffineLanes a) {
    return (Matrix){{a.m[0].linear.x, a.m[1].linear.x, a.m[2].linear.x},
                    {a.m[0].linear.y, a.m[1].linear.y, a.m[2].linear.y},
                    {a.m[0].linear.z, a.m[1].linear.z, a.m[2].linear.z},
                    {a.m[0].shift, a.m[1].shift, a.m[2].shift}};
}

INLINE Matrix matrix_splat(const Affine *affine) {
    const float(*m)[4] = affine->m;
    return (Matrix){v3(m[0][0], m[1][0], m[2][0]), v3(m[0][1], m[1][1], m[2][1]),
                    v3(m[0][2], m[1][2], m[2][2]), v3(m[0][3], m[1][3], m[2][3])};
}

// Normalises `a`, however long or short it is. Where it has no direction, gives `otherwise`.
INLINE V3 direction_or(V3 a, V3 otherwise) {
    vfloat size = largest(v3_abs(a));
    return v3_select((size > 0x1p-120f) & is_finite(size), normalize(scale(a, 1 / size)),
                     otherwise);
}

INLINE V3 v3_lerp(V3 a, V3 b, vfloat t) {
    return add_scaled(a, sub(b, a), t);
}

// Blends `count` keys that are spread evenly over the times 0 to 1.
INLINE Matrix matrix_at_time(const Affine *keys, vint first, vint count, vfloat time) {
    vmask moves = count > 1;
    vfloat position = time * to_float(count - 1);
    vint step = to_int(vmax(vmin(position, to_float(count - 2)), 0));
    Matrix a = matrix_of(load_lanes(AffineLanes, keys, first + step));
    if (!any(moves))
        return a;
    Matrix b = matrix_of(load_lanes(AffineLanes, keys, first + step + (moves & 1)));
    vfloat t = position - to_float(step);
    return (Matrix){v3_select(moves, v3_lerp(a.x, b.x, t), a.x),
                    v3_select(moves, v3_lerp(a.y, b.y, t), a.y),
                    v3_select(moves, v3_lerp(a.z, b.z, t), a.z),
                    v3_select(moves, v3_lerp(a.origin, b.origin, t), a.origin)};
}

INLINE V3 matrix_vector(const Matrix *m, V3 a) {
    return add_scaled(add_scaled(scale(m->x, a.x), m->y, a.y), m->z, a.z);
}

INLINE V3 matrix_point(const Matrix *m, V3 a) {
    return add(matrix_vector(m, a), m->origin);
}

// The inverse transposed, which carries normals. Its columns are also the rows of the inverse.
INLINE Matrix matrix_for_normals(const Matrix *m, vfloat *determinant) {
    V3 x = cross(m->y, m->z);
    *determinant = dot(m->x, x);
    vfloat inverse = 1 / *determinant;
    return (Matrix){scale(x, inverse), scale(cross(m->z, m->x), inverse),
                    scale(cross(m->x, m->y), inverse)};
}
