// Dices all of a scene's shapes, as much more coarsely than they ask as the budget requires.
#pragma once

#include "compile/dicing/dice.h"
#include "compile/geometry/shape_data.h"

typedef struct {
    DiceOrder order;
    Digest recipe; // Of all that its triangles depend on but the gauge.
    const Mesh *cage;
    double copies;     // That take memory of their own.
    bool follows_view; // Otherwise it has its own gauge, and the budget is not for it.
    ShapeData *result;

    // Triangles that are not in the cache yet.
    bool is_made;
    Mesh mesh;
    Arena arena;
} DicingJob;

// Sets each job's result. What is in the cache saves time, and changes nothing else. False after a
// report.
bool budget_dice(DicingJob *jobs, size_t count, double budget, Cache *cache, Pool *pool);
