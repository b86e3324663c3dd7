// Rays and hits, from their records into lanes and back.
#pragma once

#include "kernel/lanes/records.h"
#include "kernel/trace/ray.h"

typedef struct {
    V3 origin;
    vfloat t_max;
    V3 direction;
    vfloat time;
} Rays;
LANES_OF(Rays, Ray, origin, t_max, direction, time);

typedef struct {
    vfloat t, u, v;
    vint primitive, instance; // Negative for none.
    vint part, material, chosen_material;
} Hits;
LANES_OF(Hits, Hit, t, u, v, primitive, instance, part, material, chosen_material);

INLINE Rays endless_rays(V3 origin, V3 direction, vfloat time) {
    return (Rays){origin, splat(INFINITY), direction, time};
}

INLINE Rays load_rays(const Ray *rays, vint index) {
    return load_lanes(Rays, rays, index);
}

INLINE void store_rays(Ray *rays, vint index, Rays lanes) {
    store_lanes(Rays, rays, index, lanes);
}

INLINE Hits load_hits(const Hit *hits, vint index) {
    return load_lanes(Hits, hits, index);
}
