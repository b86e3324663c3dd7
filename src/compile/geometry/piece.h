// Copies one piece's primitives into the world's arrays, moved into place and narrowed to floats.
#pragma once

#include "compile/geometry/layout.h"
#include "world/world.h"

// Where a piece goes. The rest is in its Part.
typedef struct {
    const Piece *piece;
    const Vec3 *origin; // Of its prototype.
    uint32_t first_vertex;
} Destination;

bool piece_has_extras(const Piece *piece);

// In the piece's prototype, before recentring. Not always tight.
Box piece_bounds(const Piece *piece);

// False when memory is out.
bool piece_write(const Destination *destination, uint32_t part, World *world);
