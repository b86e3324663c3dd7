#include "compile/light/group.h"

// Lamps that spread wider than this are taken to shine equally in all directions.
#define WIDEST_BEAM (0.75 * M_PI)
// A beam fades to nothing at its edge, so one that holds spots is widened, by a factor and by an
// angle in radians.
#define SPOT_WIDENING 1.3
#define SPOT_MARGIN 0.02
// Covers the kernel's rounding, as a fraction of the coordinates.
#define BOUNDS_PADDING 0x1p-21

// Widens a's cone to the narrowest that holds b's too.
static void join_cones(LampGroup *a, const LampGroup *b) {
    if (a->angle > WIDEST_BEAM)
        return;
    double cosine = vec3_dot(a->axis, b->axis);
    Vec3 other = vec3_scale(b->axis, a->is_two_sided && cosine < 0 ? -1 : 1);
    cosine = vec3_dot(a->axis, other);
    Vec3 across = vec3_sub(other, vec3_scale(a->axis, cosine));
    double between = atan2(vec3_length(across), cosine);
    if (between + a->angle <= b->angle) {
        a->axis = other;
        a->angle = b->angle;
    } else if (between + b->angle > a->angle) {
        double turn = (between + b->angle - a->angle) / 2;
        across = cosine > -0.999999 ? vec3_normalize(across) : vec3_perpendicular(a->axis);
        a->axis =
            vec3_normalize(vec3_add(vec3_scale(a->axis, cos(turn)), vec3_scale(across, sin(turn))));
        a->angle += turn;
    }
}

static double reach_from(Vec3 center, const LampGroup *group) {
    return vec3_length(vec3_sub(box_center(group->box), center)) + group->radius;
}

LampGroup group_join(const LampGroup *a, const LampGroup *b) {
    LampGroup both = *a;
    both.box = box_union(a->box, b->box);
    Vec3 center = box_center(both.box);
    both.radius = fmin(vec3_length(box_size(both.box)) / 2,
                       fmax(reach_from(center, a), reach_from(center, b)));
    both.power += b->power;
    both.is_two_sided |= b->is_two_sided;
    both.has_spots |= b->has_spots;
    join_cones(&both, b);
    return both;
}

// Intensity is modelled as falling linearly with the cosine, from the axis to the cone's edge. That
// is exact for a flat lamp.
double group_compile(const LampGroup *group, LampCluster *cluster, float *slack) {
    Vec3 center = box_center(group->box);
    double padding = BOUNDS_PADDING * (vec3_length(center) + group->radius);
    double radius = group->radius + padding;
    *cluster = (LampCluster){.radius = (float)radius, .glow = 1};
    vec3_store(cluster->center, center);
    *slack = 0;
    double angle = group->has_spots ? group->angle * SPOT_WIDENING + SPOT_MARGIN : group->angle;
    if (angle > WIDEST_BEAM)
        return group->power / (4 * M_PI);

    double cosine = cos(angle), depth = 1 - cosine, behind = 0;
    for (int i = 0; i < 3; i++)
        behind += fabs(group->axis.axis[i]) * box_size(group->box).axis[i] / 2;
    double distance_error = cosine > 0 ? (1 + CLUSTER_SOFTENING) * radius : radius;
    vec3_store(cluster->beam, vec3_scale(group->axis, 1 / depth));
    cluster->glow = (float)(-cosine / depth);
    cluster->radius *= group->is_two_sided ? -1 : 1;
    *slack = (float)((fmin(behind + padding, radius) + fabs(cosine) * distance_error) / depth);
    return group->power / (M_PI * (group->is_two_sided ? 4 - 2 / depth : depth));
}
