// Turns one subdivided or displaced shape into triangles.
//
// The edges of its cage are cut first, each by the face that owns it. Then every face is filled
// within those very points, so there are no cracks, and the faces can go to any thread. The result
// depends on the shape and the gauge alone.
#pragma once

#include "compile/dicing/gauge.h"
#include "compile/dicing/heights.h"

typedef enum { DICED, DICED_TOO_FINELY, DICING_FAILED } DiceOutcome;

typedef struct {
    const Object *shape;
    const HeightMap *map; // NULL for a shape that is not displaced.
    Gauge gauge;
} DiceOrder;

// The gauge that a shape's own parameters give. `bounds` are of its cage. Its `longest` is infinite
// where the shape leaves that to the view.
Gauge dice_own_gauge(const Object *shape, Box bounds);

static inline bool gauge_is_open(const Gauge *gauge) {
    return gauge->levels == NO_LEVELS && isinf(gauge->longest) && gauge->eye_count == 0;
}

// `added` is how many triangles it made beyond the cage's. It gives up once they are more than
// `most`. Only a failure is reported.
DiceOutcome dice(const DiceOrder *order, double most, Pool *pool, Arena *arena, Mesh *mesh,
                 double *added);

// The error for a shape that has been diced too finely by its own wish. It is false.
bool dice_refuse(const Object *shape);
