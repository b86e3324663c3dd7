// Counts what a scene's shapes would unroll to, without unrolling them. That finds cycles and
// explosions of instances early, and tells which shapes are worth sharing.
#pragma once

#include "scene/scene.h"

typedef struct {
    double uses;       // How many instances and files refer to it.
    double primitives; // Roughly.
    double shapes;     // Exactly.
    int depth;         // Of the nesting inside it.
    bool is_counted, is_copied;
} Count;

typedef struct {
    Map counts, curved_shapes;
    Arena arena;
    double generated; // The triangles of curved shapes, each counted once, however it is repeated.
    bool has_curves;
} Census;

// Start from a zeroed Census. False after a report.
bool census_take(const Scene *scene, Census *census);

// For the target of any instance or file that the scene places.
Count *census_find(const Census *census, const Object *shape);

void census_free(Census *census);

// Adds the triangles of a torus, disk or cylinder. False, after a report, if there are too many.
bool census_add_curved(double *total, const Object *shape);

// What an `instance` or `file` shape places; NULL for other shapes.
const Object *shape_target(const Object *shape);
