#include "base/transform.h"

Transform transform_from_axes(Vec3 x, Vec3 y, Vec3 z, Vec3 origin) {
    return (Transform){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

Transform transform_identity(void) {
    return transform_scale(vec3(1, 1, 1));
}

Transform transform_translate(Vec3 offset) {
    return transform_from_axes(vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), offset);
}

Transform transform_scale(Vec3 factors) {
    return (Transform){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

Transform transform_from_quaternion(Quaternion rotation) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    return (Transform){{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), 0},
                        {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), 0},
                        {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), 0}}};
}

Transform transform_rotate(Vec3 axis, double degrees) {
    double half = radians(degrees) / 2;
    Vec3 v = vec3_scale(vec3_normalize(axis), sin(half));
    return transform_from_quaternion((Quaternion){v.x, v.y, v.z, cos(half)});
}

Transform transform_compose(Transform outer, Transform inner) {
    return transform_from_axes(transform_vector(&outer, transform_column(&inner, 0)),
                               transform_vector(&outer, transform_column(&inner, 1)),
                               transform_vector(&outer, transform_column(&inner, 2)),
                               transform_point(&outer, transform_column(&inner, 3)));
}

double transform_determinant(const Transform *t) {
    return vec3_dot(transform_column(t, 0),
                    vec3_cross(transform_column(t, 1), transform_column(t, 2)));
}

// The cofactors times `factor`. With a factor of 1 / determinant, that is the inverse transposed.
static Transform scaled_cofactors(const Transform *t, double factor) {
    Vec3 x = transform_column(t, 0), y = transform_column(t, 1), z = transform_column(t, 2);
    return transform_from_axes(vec3_scale(vec3_cross(y, z), factor),
                               vec3_scale(vec3_cross(z, x), factor),
                               vec3_scale(vec3_cross(x, y), factor), vec3(0, 0, 0));
}

Transform transform_for_normals(const Transform *t) {
    return scaled_cofactors(t, transform_determinant(t) < 0 ? -1 : 1);
}

static Transform transpose(const Transform *t) {
    Transform transposed = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            transposed.m[row][column] = t->m[column][row];
    return transposed;
}

Transform transform_inverse(const Transform *t) {
    Transform inverse_transposed = scaled_cofactors(t, 1 / transform_determinant(t));
    return transform_compose(transpose(&inverse_transposed),
                             transform_translate(vec3_scale(transform_column(t, 3), -1)));
}

bool transform_equal(const Transform *a, const Transform *b) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (a->m[row][column] != b->m[row][column])
                return false;
    return true;
}

Box transform_box(const Transform *t, Box box) {
    Box moved = box_empty();
    for (int corner = 0; corner < 8 && !box_is_empty(box); corner++)
        moved = box_grow(moved, transform_point(t, box_corner(box, corner)));
    return moved;
}

// A transformed sphere is an ellipsoid, whose reach along an axis is the length of that row.
Box transform_ball(const Transform *transform, Vec3 center, double radius) {
    Vec3 reach;
    for (int i = 0; i < 3; i++) {
        const double *row = transform->m[i];
        reach.axis[i] = radius * vec3_length(vec3(row[0], row[1], row[2]));
    }
    center = transform_point(transform, center);
    return (Box){vec3_sub(center, reach), vec3_add(center, reach)};
}

bool transform_keeps_shapes(const Transform *t) {
    double size = vec3_dot(transform_column(t, 0), transform_column(t, 0));
    for (int i = 0; i < 3; i++) {
        Vec3 a = transform_column(t, i), b = transform_column(t, (i + 1) % 3);
        if (fabs(vec3_dot(a, a) - size) > SHAPE_TOLERANCE * size ||
            fabs(vec3_dot(a, b)) > SHAPE_TOLERANCE * size)
            return false;
    }
    return true;
}

Transform transform_blend(const Transform *a, const Transform *b, double fraction) {
    Transform mixed;
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 4; i++)
            mixed.m[row][i] = a->m[row][i] + (b->m[row][i] - a->m[row][i]) * fraction;
    return mixed;
}

static double quaternion_dot(Quaternion a, Quaternion b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static Quaternion quaternion_normalize(Quaternion q) {
    double length = sqrt(quaternion_dot(q, q));
    return (Quaternion){q.x / length, q.y / length, q.z / length, q.w / length};
}

// Each candidate is the quaternion times four times one of its parts. The largest is the most
// exact.
static Quaternion quaternion_from_rotation(const Transform *rotation) {
    const double(*m)[4] = rotation->m;
    double xy = m[1][0] + m[0][1], xz = m[0][2] + m[2][0], yz = m[2][1] + m[1][2];
    double wx = m[2][1] - m[1][2], wy = m[0][2] - m[2][0], wz = m[1][0] - m[0][1];
    const Quaternion candidates[] = {{1 + m[0][0] - m[1][1] - m[2][2], xy, xz, wx},
                                     {xy, 1 - m[0][0] + m[1][1] - m[2][2], yz, wy},
                                     {xz, yz, 1 - m[0][0] - m[1][1] + m[2][2], wz},
                                     {wx, wy, wz, 1 + m[0][0] + m[1][1] + m[2][2]}};
    Quaternion best = candidates[0];
    for (int i = 1; i < 4; i++)
        if (quaternion_dot(candidates[i], candidates[i]) > quaternion_dot(best, best))
            best = candidates[i];
    return quaternion_normalize(best);
}

// The rotation of the polar decomposition, by Newton's iteration. A reflection stays in the
// stretch.
static Quaternion rotation_of(const Transform *t) {
    enum { STEPS = 64 }; // Each at least halves the stretch that is left.
    double determinant = transform_determinant(t);
    if (determinant == 0)
        return (Quaternion){0, 0, 0, 1};
    double unscale = 1 / cbrt(determinant);
    Transform rotation = transform_compose(*t, transform_scale(vec3(unscale, unscale, unscale)));
    for (int step = 0; step < STEPS; step++) {
        Transform other = scaled_cofactors(&rotation, 1 / transform_determinant(&rotation));
        rotation = transform_blend(&rotation, &other, 0.5);
    }
    return quaternion_from_rotation(&rotation);
}

Quaternion quaternion_slerp(Quaternion a, Quaternion b, double fraction) {
    double cosine = quaternion_dot(a, b), angle = acos(fmin(fabs(cosine), 1));
    double of_a = angle > 0 ? sin((1 - fraction) * angle) : 1;
    double of_b = copysign(1, cosine) * sin(fraction * angle);
    return quaternion_normalize((Quaternion){of_a * a.x + of_b * b.x, of_a * a.y + of_b * b.y,
                                             of_a * a.z + of_b * b.z, of_a * a.w + of_b * b.w});
}

double transform_turn_between(const Transform *a, const Transform *b) {
    return 2 * acos(fmin(fabs(quaternion_dot(rotation_of(a), rotation_of(b))), 1));
}

// What is left of `t` when its rotation and translation are taken out.
static Transform stretch_of(const Transform *t, Quaternion rotation) {
    Transform rigid = transform_compose(transform_translate(transform_column(t, 3)),
                                        transform_from_quaternion(rotation));
    return transform_compose(transform_inverse(&rigid), *t);
}

Transform transform_interpolate(const Transform *a, const Transform *b, double fraction) {
    Quaternion turn_a = rotation_of(a), turn_b = rotation_of(b);
    Transform stretch_a = stretch_of(a, turn_a), stretch_b = stretch_of(b, turn_b);
    Transform turn = transform_from_quaternion(quaternion_slerp(turn_a, turn_b, fraction));
    Vec3 position = vec3_lerp(transform_column(a, 3), transform_column(b, 3), fraction);
    return transform_compose(
        transform_translate(position),
        transform_compose(turn, transform_blend(&stretch_a, &stretch_b, fraction)));
}
