#include "bvh/frame.h"

static void add_outer_product(Vec3 rows[3], Vec3 a) {
    for (int row = 0; row < 3; row++)
        rows[row] = vec3_add(rows[row], vec3_scale(a, a.axis[row]));
}

static Vec3 multiply(const Vec3 rows[3], Vec3 a) {
    return vec3(vec3_dot(rows[0], a), vec3_dot(rows[1], a), vec3_dot(rows[2], a));
}

void moments_add(Moments *moments, Float4 from, Float4 to) {
    Vec3 a = vec3(from[0], from[1], from[2]), b = vec3(to[0], to[1], to[2]);
    if (moments->end_count == 0)
        moments->origin = a;
    add_outer_product(moments->directions, vec3_sub(b, a));
    a = vec3_sub(a, moments->origin);
    b = vec3_sub(b, moments->origin);
    add_outer_product(moments->squares, a);
    add_outer_product(moments->squares, b);
    moments->sum = vec3_add(moments->sum, vec3_add(a, b));
    moments->end_count += 2;
}

// By power iteration, which converges at once where the segments agree. Where they do not, no
// direction is much better than another.
static Vec3 main_direction(const Vec3 rows[3]) {
    enum { ITERATIONS = 5 };
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = rows[axis].axis[axis] > rows[longest].axis[longest] ? axis : longest;
    if (!(rows[longest].axis[longest] > 0))
        return vec3(1, 0, 0);
    double scale = 1 / rows[longest].axis[longest];
    Vec3 direction = vec3_scale(rows[longest], scale);
    for (int i = 0; i < ITERATIONS; i++)
        direction = vec3_scale(multiply(rows, direction), scale);
    return vec3_normalize(direction);
}

// Of the ends along two directions, times the square of their number.
static double covariance(const Moments *moments, Vec3 a, Vec3 b) {
    return moments->end_count * vec3_dot(a, multiply(moments->squares, b)) -
           vec3_dot(a, moments->sum) * vec3_dot(b, moments->sum);
}

Frame frame_fit(const Moments *moments) {
    Vec3 along = main_direction(moments->directions);
    Vec3 u = vec3_perpendicular(along), v = vec3_cross(along, u);
    // The cross-section's principal axis is the larger eigenvector of a 2x2 matrix. Of its two
    // forms, this takes the one that does not cancel.
    double uv = covariance(moments, u, v);
    double half = (covariance(moments, u, u) - covariance(moments, v, v)) / 2;
    double larger = fabs(half) + sqrt(half * half + uv * uv);
    if (!(larger > 0 && larger < INFINITY))
        return (Frame){along, u, v};
    Vec3 wide = vec3_normalize(half > 0 ? vec3_add(u, vec3_scale(v, uv / larger))
                                        : vec3_add(v, vec3_scale(u, uv / larger)));
    return (Frame){along, wide, vec3_cross(along, wide)};
}
