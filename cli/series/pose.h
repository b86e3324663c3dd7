// Where a camera stands, and the little geometry that moving one takes.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "scene_access.h"

#define DEGREE (M_PI / 180)

typedef struct {
    double x, y, z;
} Vector;

// a + factor * b
static inline Vector plus(Vector a, double factor, Vector b) {
    return (Vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline Vector times(double factor, Vector a) {
    return plus((Vector){0}, factor, a);
}

static inline double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length(Vector a) {
    return sqrt(dot(a, a));
}

static inline Vector unit(Vector a) {
    return times(1 / length(a), a);
}

typedef struct {
    Vector from, at, up;
} Pose;

// Turns the camera about the line through `at` along a unit axis.
Pose pose_turned(Pose pose, Vector axis, double degrees);

// Gives the scene's camera this pose, and no motion.
bool pose_apply(Pose pose, ir_scene *scene);

// The pose of the "camera" in a render's description.
Pose pose_of(const json_t *camera);

Vector vector_of(const json_t *three_numbers);
Vector stage_up(ir_scene *scene);

// As set_numbers.
bool set_vector(ir_scene *scene, const char *object, const char *name, Vector value);
