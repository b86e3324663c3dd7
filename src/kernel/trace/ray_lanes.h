// Rays and hits, from their records into lanes and back.
#pragma once

#include "kernel/lanes/vector.h"
#include "kernel/trace/ray.h"

typedef struct {
    V3 origin, direction;
    vfloat t_max, time;
} Rays;

typedef struct {
    vfloat t, u, v;
    vint primitive, instance; // Negative for none.
} Hits;

INLINE Rays load_rays(const Ray *rays, vint index) {
    Row start = gather_row(rays, index, origin), heading = gather_row(rays, index, direction);
    return (Rays){row_xyz(start), row_xyz(heading), start.w, heading.w};
}

INLINE void store_rays(Ray *rays, vint index, Rays lanes) {
    scatter_row(rays, index, origin, row_of(lanes.origin, lanes.t_max));
    scatter_row(rays, index, direction, row_of(lanes.direction, lanes.time));
}

INLINE Hits load_hits(const Hit *hits, vint index) {
    Row row = gather_row(hits, index, t);
    return (Hits){row.x, row.y, row.z, (vint)row.w, (vint)gather_row(hits, index, instance).x};
}
