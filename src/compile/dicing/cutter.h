// Cuts one patch into triangles, by halving the longest edge that is too long (Rivara 1984).
//
// An edge is cut all the way as soon as it is made, and the triangles on both sides then take its
// points as they are. So neighbours always agree, however much they differ in size.
#pragma once

#include <stdatomic.h>

#include "compile/dicing/gauge.h"
#include "compile/dicing/patch.h"

// A point on the cage's own vertices or edges, of which each face has a copy, has a joint: a
// number that those copies share.
#define NO_JOINT UINT32_MAX

typedef LIST(uint32_t) Indices;

// What a run of faces is cut into.
typedef struct {
    LIST(float) attributes[ATTRIBUTE_COUNT];
    Indices joints;                  // For each vertex.
    Indices indices, hidden_indices; // The second are of faces that are not drawn.
} Batch;

void batch_free(Batch *batch);

// The triangles that all threads have added to a cage's.
typedef struct {
    _Atomic uint64_t spent;
    double most;
} Allowance;

// A point at which an edge is cut, or ends.
typedef struct {
    Site site;
    float position[3], normal[3];
    uint32_t vertex; // In the batch.
} Mark;

static inline Mark mark_of(Site site, const SurfacePoint *point) {
    Mark mark = {site};
    memcpy(mark.position, point->position, sizeof mark.position);
    memcpy(mark.normal, point->normal, sizeof mark.normal);
    return mark;
}

// The marks along an edge, ends included. They may run either way.
typedef struct {
    uint32_t from, to;
} Side;

typedef struct {
    Patch patch;
    const Gauge *gauge;
    Allowance *allowance;
    const uint8_t *widths; // Of each attribute. 0 where it is not kept.
    Batch *batch;          // NULL where only marks are wanted.
    bool is_hidden;
    LIST(Mark) marks; // A stack.
    LIST(Side) outline;
    uint32_t unpaid;
} Cutter;

// These are false when memory is out, or the allowance is spent.

// Makes a mark of the point, and a vertex too if there is a batch.
bool cutter_make_mark(Cutter *cutter, Site site, const SurfacePoint *point, uint32_t joint,
                      Mark *mark);

// Pushes the marks from a to b.
bool cutter_cut_edge(Cutter *cutter, Mark a, Mark b, Side *side);

// Adds the triangles of the patch, whose outline has a side for each of its edges.
bool cutter_fill(Cutter *cutter);

// Settles with the allowance, and frees the cutter's own memory.
bool cutter_finish(Cutter *cutter);
