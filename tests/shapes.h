// Geometry made to order, for the tests and the benchmark of tracing.
#pragma once

#include <stdlib.h>

#include "base/list.h"
#include "base/random.h"
#include "base/transform.h"
#include "bvh/geometry.h"

enum { PART_SOLID, PART_FILTERED };

// Shapes go to the prototype that was begun last. The first is the world.
typedef struct {
    LIST(Vertex) vertices;
    LIST(Triangle) triangles;
    LIST(Sphere) spheres;
    LIST(uint32_t) sphere_parts;
    LIST(Prototype) prototypes;
    LIST(Instance) instances;
    LIST(Affine) keys;
    uint32_t part; // For the shapes that follow.
} Shapes;

#define must_push(list, ...) (list_push(list, __VA_ARGS__) ? (void)0 : abort())

static inline uint32_t begin_prototype(Shapes *shapes) {
    must_push(&shapes->prototypes, (Prototype){.first_triangle = shapes->triangles.count,
                                               .first_sphere = shapes->spheres.count});
    return shapes->prototypes.count - 1;
}

static inline uint32_t add_vertex(Shapes *shapes, Vec3 position) {
    must_push(&shapes->vertices, (Vertex){{position.x, position.y, position.z}});
    return shapes->vertices.count - 1;
}

static inline void add_face(Shapes *shapes, uint32_t a, uint32_t b, uint32_t c) {
    must_push(&shapes->triangles, (Triangle){{a, b, c}, shapes->part});
    shapes->prototypes.items[shapes->prototypes.count - 1].triangle_count++;
}

static inline void add_triangle(Shapes *shapes, Vec3 a, Vec3 b, Vec3 c) {
    uint32_t first = add_vertex(shapes, a);
    add_vertex(shapes, b);
    add_vertex(shapes, c);
    add_face(shapes, first, first + 1, first + 2);
}

// A level square around the y axis.
static inline void add_floor(Shapes *shapes, double y, double reach) {
    add_triangle(shapes, vec3(-reach, y, -reach), vec3(-reach, y, reach), vec3(reach, y, reach));
    add_triangle(shapes, vec3(-reach, y, -reach), vec3(reach, y, reach), vec3(reach, y, -reach));
}

static inline void add_sphere(Shapes *shapes, Vec3 center, double radius) {
    must_push(&shapes->spheres, (Sphere){{center.x, center.y, center.z}, radius});
    must_push(&shapes->sphere_parts, shapes->part);
    shapes->prototypes.items[shapes->prototypes.count - 1].sphere_count++;
}

// A closed ball of 4 * rings * (rings - 1) triangles, whose radius varies by the share `bumps`.
static inline void add_ball(Shapes *shapes, Vec3 center, double radius, uint32_t rings,
                            double bumps) {
    uint32_t around = 2 * rings, top = add_vertex(shapes, vec3_add(center, vec3(0, radius, 0)));
    uint32_t bottom = add_vertex(shapes, vec3_sub(center, vec3(0, radius, 0)));
    for (uint32_t ring = 1; ring < rings; ring++) {
        uint32_t first = shapes->vertices.count;
        for (uint32_t i = 0; i < around; i++) {
            double down = M_PI * ring / rings, turn = M_PI * i / rings;
            Vec3 v = vec3(sin(down) * cos(turn), cos(down), sin(down) * sin(turn));
            double height = 1 + bumps * sin(9 * v.x) * sin(7 * v.y) * sin(8 * v.z);
            add_vertex(shapes, vec3_add(center, vec3_scale(v, radius * height)));
            uint32_t here = first + i, next = first + (i + 1) % around;
            add_face(shapes, here, ring == 1 ? top : here - around, next);
            if (ring > 1)
                add_face(shapes, next, here - around, next - around);
            if (ring == rings - 1)
                add_face(shapes, here, next, bottom);
        }
    }
}

// An open tube of 2 * sides triangles, none of which starts at its sharp tip.
static inline void add_rod(Shapes *shapes, Vec3 from, Vec3 to, double radius, uint32_t sides) {
    Vec3 along = vec3_normalize(vec3_sub(to, from));
    Vec3 u = vec3_perpendicular(along), v = vec3_cross(along, u);
    uint32_t first = shapes->vertices.count;
    for (uint32_t i = 0; i < sides; i++) {
        double turn = 2 * M_PI * i / sides;
        Vec3 out = vec3_add(vec3_scale(u, radius * cos(turn)), vec3_scale(v, radius * sin(turn)));
        uint32_t here = add_vertex(shapes, vec3_add(from, out)),
                 next = first + 2 * ((i + 1) % sides);
        add_vertex(shapes, vec3_add(to, out));
        add_face(shapes, here, next, here + 1);
        add_face(shapes, next + 1, here + 1, next);
    }
}

static inline void add_instance(Shapes *shapes, uint32_t prototype, const Transform *keys,
                                uint32_t key_count) {
    must_push(&shapes->instances, (Instance){prototype, shapes->keys.count, key_count});
    for (uint32_t k = 0; k < key_count; k++) {
        Affine key;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                key.m[row][column] = (float)keys[k].m[row][column];
        must_push(&shapes->keys, key);
    }
}

static inline Geometry geometry_of(const Shapes *shapes) {
    static bool part_is_filtered[] = {[PART_SOLID] = false, [PART_FILTERED] = true};
#define VIEW(list) .list = { shapes->list.items, shapes->list.count }
    return (Geometry){VIEW(vertices),
                      VIEW(triangles),
                      VIEW(spheres),
                      VIEW(sphere_parts),
                      .part_is_filtered = {part_is_filtered, COUNT_OF(part_is_filtered)},
                      VIEW(prototypes),
                      VIEW(instances),
                      VIEW(keys)};
#undef VIEW
}

static inline void shapes_free(Shapes *shapes) {
    list_free(&shapes->vertices);
    list_free(&shapes->triangles);
    list_free(&shapes->spheres);
    list_free(&shapes->sphere_parts);
    list_free(&shapes->prototypes);
    list_free(&shapes->instances);
    list_free(&shapes->keys);
}

static inline Vec3 random_in_cube(Random *random, double reach) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.axis[axis] = reach * random_between(random, -1, 1);
    return point;
}

static inline Vec3 random_direction(Random *random) {
    double y = random_between(random, -1, 1), turn = 2 * M_PI * random_float(random);
    return vec3(sqrt(1 - y * y) * cos(turn), y, sqrt(1 - y * y) * sin(turn));
}

static inline Transform random_rotation(Random *random) {
    Vec3 axis = random_direction(random);
    return transform_rotate(axis, random_between(random, 0, 360));
}
