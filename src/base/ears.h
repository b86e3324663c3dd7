// Triangulates a polygon by cutting off ears (Meisters 1975).
#pragma once

#include <stdint.h>

#include "base/list.h"

typedef struct {
    double x, y;
} Point2;

typedef struct EarCorner EarCorner;
typedef struct EarNode EarNode;

// Working memory, which is kept from one polygon to the next. It starts zeroed.
typedef struct {
    LIST(EarCorner) corners;
    LIST(EarNode) tree;
    LIST(uint32_t) queue, triangles;
    LIST(Point2) outline;
} Ears;

// Writes count - 2 triangles, as positions in the outline, which runs anticlockwise. It may be
// concave, touch itself, and reach holes along bridges; if it crosses itself, triangles overlap.
// False when memory is out.
bool ears_triangulate(Ears *ears, const Point2 *outline, uint32_t count, uint32_t *triangles);

// The same for a polygon in space, of at least three corners, which it lays flat. The triangles
// last until the next call. They are `ears_fan` itself where that serves, and NULL when memory is
// out.
const uint32_t *ears_cut_polygon(Ears *ears, const float *positions, const uint32_t *corners,
                                 uint32_t count);
extern const uint32_t ears_fan[6];

void ears_free(Ears *ears);
