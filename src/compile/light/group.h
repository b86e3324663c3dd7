// Bounds on where some lamps are, and on which way they shine.
#pragma once

#include "base/vec.h"
#include "world/lights.h"

typedef struct {
    Box box;
    Vec3 axis;
    double angle;  // They shine within this many radians of the axis,
    double radius; // from within a ball about the middle of the box.
    double power;
    bool is_two_sided, has_spots;
} LampGroup;

LampGroup group_join(const LampGroup *a, const LampGroup *b);

// Returns the peak intensity that makes the cluster add up to the group's power.
double group_compile(const LampGroup *group, LampCluster *cluster, float *slack);
