#include "compile/dicing/gauge.h"

double lens_edge_angle(const Lens *lens, Vec3 center, double radius) {
    const double growth = 1 / 32.0, coarsest = 1 / 64.0;
    double distance = vec3_length(center);
    if (distance <= radius)
        return lens->edge_angle;
    double outside = vec3_length(vec3_sub(vec3_scale(center, 1 / distance), lens->forward)) -
                     lens->cone - radius / (distance - radius);
    return fmax(lens->edge_angle, fmin(lens->edge_angle + growth * outside, coarsest));
}

double gauge_length(const Gauge *gauge, Vec3 at) {
    double length = gauge->longest;
    for (int i = 0; i < gauge->eye_count; i++) {
        Vec3 seen = transform_point(&gauge->eyes[i], at);
        length = fmin(length, vec3_length(seen) * lens_edge_angle(&gauge->lens, seen, 0));
    }
    return fmax(length, gauge->shortest) * gauge->coarseness;
}

// Over a triangle of this size, the gauge's length changes little.
static double steady_size(const Gauge *gauge, Vec3 at) {
    double distance = INFINITY;
    for (int i = 0; i < gauge->eye_count; i++)
        distance = fmin(distance, vec3_length(transform_point(&gauge->eyes[i], at)));
    return distance * clamp(gauge->lens.cone, 1 / 16.0, 1) / 4;
}

static void add_demand(const Gauge *gauge, Vec3 a, Vec3 b, Vec3 c, int depth, Demand *demand) {
    // Halving leaves between 4 and 8 triangles in a square whose side is the longest edge.
    const double triangles_in_a_square = 6;
    const int deepest = 24;
    Vec3 center = vec3_scale(vec3_add(a, vec3_add(b, c)), 1 / 3.0);
    Vec3 ab = vec3_sub(b, a), bc = vec3_sub(c, b), ca = vec3_sub(a, c);
    double size = vec3_largest(vec3(vec3_length(ab), vec3_length(bc), vec3_length(ca)));
    double length = gauge_length(gauge, center);
    if (size <= length)
        return;
    if (depth == deepest || size <= steady_size(gauge, center)) {
        demand->by_area +=
            triangles_in_a_square * vec3_length(vec3_cross(ab, bc)) / 2 / (length * length);
        demand->by_length += size / length;
    } else if (size != vec3_length(ab)) {
        add_demand(gauge, b, c, a, depth, demand);
    } else {
        add_demand(gauge, a, vec3_lerp(a, b, 0.5), c, depth + 1, demand);
        add_demand(gauge, vec3_lerp(a, b, 0.5), b, c, depth + 1, demand);
    }
}

Demand gauge_estimate(const Gauge *gauge, const Mesh *cage) {
    if (gauge->levels != NO_LEVELS)
        return (Demand){cage->triangle_count * (exp2(2 * gauge->levels) - 1)};
    Demand demand = {0};
    for (size_t i = 0; !gauge->spares_flats && i < cage->triangle_count; i++)
        add_demand(gauge, mesh_corner(cage, i, 0), mesh_corner(cage, i, 1), mesh_corner(cage, i, 2),
                   0, &demand);
    return demand;
}
