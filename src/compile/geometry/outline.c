#include "compile/geometry/outline.h"

#include "compile/geometry/affine.h"

enum { MOST_INSTANCED_POINTS = 20000000 };

static const Vec3 box_directions[6] = {{{1, 0, 0}},  {{0, 1, 0}},  {{0, 0, 1}},
                                       {{-1, 0, 0}}, {{0, -1, 0}}, {{0, 0, -1}}};

static void reach_of_prototype(const World *world, uint32_t number, const Vec3 *directions,
                               int count, double *reach) {
    const Geometry *geometry = &world->geometry;
    const Prototype *prototype = &geometry->prototypes.items[number];
    VertexRun vertices = world->vertices_of.items[number];
    double lengths[MOST_DIRECTIONS];
    for (int i = 0; i < count; i++) {
        lengths[i] = vec3_length(directions[i]);
        reach[i] = -INFINITY;
    }
    for (size_t k = 0; k < (size_t)vertices.count + prototype->sphere_count; k++) {
        const Sphere *sphere =
            k < vertices.count
                ? NULL
                : &geometry->spheres.items[prototype->first_sphere + k - vertices.count];
        Vec3 point = vec3_load(sphere ? sphere->center
                                      : geometry->vertices.items[vertices.first + k].position);
        for (int i = 0; i < count; i++) {
            double along =
                vec3_dot(directions[i], point) + (sphere ? sphere->radius * lengths[i] : 0);
            reach[i] = along > reach[i] ? along : reach[i];
        }
    }
}

static Box box_of_reach(const double reach[6]) {
    return (Box){vec3(-reach[3], -reach[4], -reach[5]), vec3(reach[0], reach[1], reach[2])};
}

static double reach_of_box(Box box, Vec3 direction) {
    return vec3_dot(direction, box_corner(box, (direction.x > 0) | (direction.y > 0) << 1 |
                                                   (direction.z > 0) << 2));
}

// NULL where the instances are few enough to measure exactly, or memory is out.
static Box *stand_in_boxes(const World *world) {
    const Geometry *geometry = &world->geometry;
    double points = 0;
    for (uint32_t i = 0; i < geometry->instances.count; i++) {
        const Instance *instance = &geometry->instances.items[i];
        points += (double)instance->key_count *
                  (world->vertices_of.items[instance->prototype].count +
                   geometry->prototypes.items[instance->prototype].sphere_count);
    }
    Box *boxes =
        points > MOST_INSTANCED_POINTS ? calloc(geometry->prototypes.count, sizeof(Box)) : NULL;
    for (uint32_t p = 1; boxes && p < geometry->prototypes.count; p++) {
        double reach[6];
        reach_of_prototype(world, p, box_directions, 6, reach);
        boxes[p] = box_of_reach(reach);
    }
    return boxes;
}

void outline_reach(const World *world, const Vec3 *directions, int count, double *reach) {
    const Geometry *geometry = &world->geometry;
    reach_of_prototype(world, 0, directions, count, reach);
    Box *boxes = stand_in_boxes(world);
    for (uint32_t n = 0; n < geometry->instances.count; n++) {
        const Instance *instance = &geometry->instances.items[n];
        for (uint32_t k = 0; k < instance->key_count; k++) {
            // Carry the directions into the prototype, which is cheaper than moving its points.
            Transform key = affine_widen(&geometry->keys.items[instance->first_key + k]);
            Vec3 inside[MOST_DIRECTIONS];
            double reach_inside[MOST_DIRECTIONS];
            for (int i = 0; i < count; i++)
                for (int axis = 0; axis < 3; axis++)
                    inside[i].axis[axis] = vec3_dot(directions[i], transform_column(&key, axis));
            if (!boxes)
                reach_of_prototype(world, instance->prototype, inside, count, reach_inside);
            for (int i = 0; i < count; i++) {
                double along =
                    boxes ? reach_of_box(boxes[instance->prototype], inside[i]) : reach_inside[i];
                reach[i] =
                    fmax(reach[i], along + vec3_dot(directions[i], transform_column(&key, 3)));
            }
        }
    }
    free(boxes);
    for (int i = 0; i < count && !box_is_empty(world->reserved); i++) {
        Box box = {vec3_sub(world->reserved.low, world->origin),
                   vec3_sub(world->reserved.high, world->origin)};
        reach[i] = fmax(reach[i], reach_of_box(box, directions[i]));
    }
}

Box outline_bounds(const World *world) {
    double reach[6];
    outline_reach(world, box_directions, 6, reach);
    return box_of_reach(reach);
}
