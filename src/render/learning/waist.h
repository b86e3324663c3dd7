// Finds the waist of a bundle of rays: the rectangle where they pass closest together.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/pool.h"
#include "base/vec.h"

enum { MOST_BUNDLE_RAYS = 512, MOST_HINTS = 4 };

typedef struct {
    Vec3 origin, direction;
    double length; // A guess at how far along the waist may be.
    double weight;
    double density; // In solid angle, with which its direction is found without this waist.
} BundleRay;

typedef struct {
    Vec3 center, normal;
} Plane;

typedef struct {
    BundleRay rays[MOST_BUNDLE_RAYS];
    size_t count;
    Plane hints[MOST_HINTS]; // Where waists are likely to be.
    size_t hint_count;
} Bundle;

typedef struct {
    Vec3 center, axes[2]; // From the centre to the middles of two sides, the longer last.
    double share;         // Of the rays' weight, that crosses it.
    double solid_angle;   // From where those rays start. A geometric mean.
} Waist;

// False if there is none. The other rays need not pass anywhere near it.
bool bundle_find_waist(const Bundle *bundle, Pool *pool, Waist *waist);
