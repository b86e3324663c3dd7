// A shape's polygons and how they join: what is subdivided or displaced.
#pragma once

#include "compile/dicing/opensubdiv/adapter.h"
#include "compile/geometry/polygons.h"
#include "scene/shape_types.h"

typedef struct {
    Subdivision scheme;
    Polygons polygons; // Triangles, unless the scheme is Catmull-Clark.
    bool *is_near;     // For each face: it is drawn, or has a vertex of one that is.

    // For each corner. Of the near faces that share a vertex or an edge, the first one owns it.
    uint32_t *vertices;    // Those that were split in the shape are one here.
    uint32_t *edge_owners; // A corner stands for the edge from it to the next.
    // For each vertex.
    uint32_t *vertex_owners;
    const uint32_t *welded; // The one that stands for it.

    const SubdivisionModule *module; // These two are NULL with no subdivision, or no faces.
    LimitSurface *limit;
    Arena arena;
} Cage;

// False after a report. The cage must be freed even then.
bool cage_of_shape(const Object *shape, Cage *cage);
void cage_free(Cage *cage);

// In limit.c. Gives the cage its module and limit surface.
bool cage_make_limit(const Object *shape, Cage *cage);

// Names an edge, in either direction.
typedef struct {
    uint32_t low, high;
} EdgeKey;

static inline EdgeKey edge_key(uint32_t a, uint32_t b) {
    return a < b ? (EdgeKey){a, b} : (EdgeKey){b, a};
}

// One key for each corner.
void cage_list_edges(const Cage *cage, EdgeKey *keys);
