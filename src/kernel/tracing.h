// Traversal, as shading calls it. It is compiled apart, since it is the same in RGB and spectrally,
// and since its lanes are no more than a node's eight children, however many shading has.
#pragma once

#include "kernel/surface/hit_filter.h"
#include "kernel/trace/ray.h"

// Room for a Tracer, whose layout depends on traversal's lanes.
typedef struct {
    _Alignas(64) char bytes[240 << 10];
} TracerSpace;

// trace/trace.h has the rules.
typedef void TraceFunction(TracerSpace *space, const Ray *rays, const uint32_t *list,
                           uint32_t count, Hit *hits);

typedef struct {
    // The filter is read at each later call, and may change between them.
    void (*begin)(TracerSpace *space, const HitFilter *filter);
    TraceFunction *closest, *any, *camera;
} Tracing;

extern const Tracing TRACING; // The build names it after the instruction set.
