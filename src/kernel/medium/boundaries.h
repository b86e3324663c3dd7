// The boundaries of media, where they are only a few triangles: most often the box around a grid.
// Testing them all, a ray to a lane, takes a small part of the time of a trace through the scene.
#pragma once

#include "kernel/trace/ray_lanes.h"
#include "world/world.h"

// Which side of an edge a ray passes, from the ends as they appear along it. It is never fused, so
// that the two triangles at the edge get exactly opposite values (Woop, Benthin and Wald 2013).
INLINE vfloat side_of_edge(V2 from, V2 to) {
    return from.x * to.y - from.y * to.x;
}

// A ray that meets the edge itself is taken to pass just beside it, so it crosses only once.
INLINE vmask passes_left(vfloat side, V2 from, V2 to) {
    return (side > 0) | ((side == 0) & ((to.x > from.x) | ((to.x == from.x) & (to.y > from.y))));
}

// The nearest that come after the hits in `crossed`. The rays have unit directions.
static Hits find_listed_boundaries(const World *world, const Rays *rays, const Hits *crossed) {
    const Geometry *geometry = &world->geometry;
    Frame frame = frame_around(rays->direction);
    Hits nearest = {splat(INFINITY), .primitive = splat_int(-1), .instance = splat_int(-1)};
    for (size_t i = 0; i < world->media.boundaries.count; i++) {
        int32_t number = (int32_t)world->media.boundaries.items[i];
        const uint32_t *vertex = geometry->triangles.items[number].vertex;
        const V3 corners[3] = {
            sub(v3_splat(geometry->vertices.items[vertex[0]].position), rays->origin),
            sub(v3_splat(geometry->vertices.items[vertex[1]].position), rays->origin),
            sub(v3_splat(geometry->vertices.items[vertex[2]].position), rays->origin)};
        V2 a = {dot(corners[0], frame.x), dot(corners[0], frame.y)},
           b = {dot(corners[1], frame.x), dot(corners[1], frame.y)},
           c = {dot(corners[2], frame.x), dot(corners[2], frame.y)};
        vfloat wa = side_of_edge(b, c), wb = side_of_edge(c, a), wc = side_of_edge(a, b);
        vmask found = (vmin(wa, vmin(wb, wc)) >= 0) ^ (vmax(wa, vmax(wb, wc)) <= 0);
        if (!any(found))
            continue;
        vmask is_left = passes_left(wa, b, c);
        found &= (is_left == passes_left(wb, c, a)) & (is_left == passes_left(wc, a, b));

        // From the triangle's plane, and kept between its corners for one that is seen edge on.
        V3 normal = cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]));
        V3 depths = {dot(corners[0], frame.z), dot(corners[1], frame.z), dot(corners[2], frame.z)};
        vfloat t = vclamp(dot(normal, corners[0]) / dot(normal, frame.z), -largest(negate(depths)),
                          largest(depths));
        found &= (t > 0) & (t <= rays->t_max) & (t < nearest.t) &
                 ((t > crossed->t) | ((t == crossed->t) & (number > crossed->primitive)));
        vfloat unit = 1 / (wa + wb + wc);
        nearest.t = vselect(found, t, nearest.t);
        nearest.u = vselect(found, wb * unit, nearest.u);
        nearest.v = vselect(found, wc * unit, nearest.v);
        nearest.primitive = vselect_int(found, number, nearest.primitive);
    }
    return nearest;
}
