// A glowing triangle. From nearby it is sampled evenly in solid angle (Arvo 1995, in the half-angle
// form of Peters 2021), and from afar, where that gains nothing, evenly in area.
#pragma once

#include "kernel/light/sample.h"
#include "kernel/surface/clearance.h"

// Floats cannot resolve a spherical triangle that is smaller than this, in steradians, or that has
// an edge whose 1 + cosine is smaller, which is nearly half a great circle.
#define LEAST_SOLID_ANGLE 2e-3f
#define LEAST_EDGE_MARGIN 1e-3f

typedef struct {
    V3 normal;
    vfloat area;
    V3 edge1;
    vfloat near_squared;
    V3 edge2;
} TriangleLampLanes;
LANES_OF(TriangleLampLanes, TriangleLamp, normal, area, edge1, near_squared, edge2);

// The triangle as a receiver sees it.
typedef struct {
    V3 corner, edge1, edge2; // The corner is relative to the receiver.
    V3 normal;               // On the receiver's side.
    vfloat area, height, clearance;
    vmask is_lit, by_solid_angle;
    V3 a, b, c;                 // Where by_solid_angle: unit directions to the vertices,
    vfloat volume, solid_angle; // their triple product, and what they enclose.
} TriangleView;

INLINE void triangle_lamp_project(TriangleView *view) {
    V3 second = add(view->corner, view->edge1), third = add(view->corner, view->edge2);
    vfloat to_a = 1 / length(view->corner), to_b = 1 / length(second), to_c = 1 / length(third);
    view->a = scale(view->corner, to_a);
    view->b = scale(second, to_b);
    view->c = scale(third, to_c);
    view->volume = (2 * view->area * to_a * to_b) * (view->height * to_c);

    // Van Oosterom and Strackee 1983.
    vfloat ab = dot(view->a, view->b), bc = dot(view->b, view->c), ca = dot(view->c, view->a);
    view->solid_angle = 2 * vatan2(view->volume, 1 + ab + bc + ca);
    view->by_solid_angle &=
        (view->solid_angle > LEAST_SOLID_ANGLE) & (1 + vmin(ab, vmin(bc, ca)) > LEAST_EDGE_MARGIN);
}

INLINE TriangleView triangle_lamp_view(const ChosenLamps *lamps, const LampLanes *lamp, V3 from,
                                       vmask mask) {
    TriangleLampLanes triangle = load_lamp_member(TriangleLampLanes, lamps, triangle);
    TriangleView view = {.corner = sub(lamp->position, from),
                         .edge1 = triangle.edge1,
                         .edge2 = triangle.edge2,
                         .area = triangle.area};
    vfloat signed_height = -dot(view.corner, triangle.normal);
    view.normal = v3_times_sign(triangle.normal, signed_height);
    view.height = vabs(signed_height);
    view.clearance = triangle_clearance(lamp->position, view.edge1, view.edge2, view.normal);

    vint side = vselect_int(signed_height > 0, LAMP_FRONT, LAMP_BACK);
    view.is_lit = mask & ((lamp->flags & side) != 0) & (view.height > 2 * view.clearance);

    V3 middle = add_scaled(view.corner, add(view.edge1, view.edge2), splat(1.f / 3));
    view.by_solid_angle = view.is_lit & (dot(middle, middle) < triangle.near_squared);
    if (any(view.by_solid_angle))
        triangle_lamp_project(&view);
    return view;
}

// For the point of the triangle that is `distance` away.
INLINE vfloat triangle_lamp_pdf(const TriangleView *view, vfloat distance) {
    vfloat pdf_by_area = (square(distance) / view->area) * (distance / view->height);
    return only_where(view->is_lit,
                      vselect(view->by_solid_angle, 1 / view->solid_angle, pdf_by_area));
}

// Barycentric weights, even in area, by a map that keeps strata compact (Heitz 2019).
INLINE V2 warp_to_triangle(V2 u) {
    vfloat shift = 0.5f * vmin(u.x, u.y);
    return (V2){u.x - shift, u.y - shift};
}

INLINE V3 warp_to_spherical_triangle(const TriangleView *view, V2 u) {
    V3 a = view->a, b = view->b, c = view->c;

    // The point on the arc from a to c that cuts off u.x of the solid angle.
    SinCos half = vsincos(0.5f * u.x * view->solid_angle);
    V3 mirror = add_scaled(scale(a, view->volume * half.cos - dot(add(a, b), c) * half.sin), c,
                           (1 + dot(a, b)) * half.sin);
    V3 cut = add_scaled(negate(a), mirror, 2 * dot(a, mirror) / dot(mirror, mirror));

    // Then a point on the arc from b to there. Depths are 1 - cosine, measured from b.
    V3 chord = sub(cut, b);
    vfloat cut_depth = 0.5f * dot(chord, chord), depth = u.y * cut_depth;
    vfloat along = safe_sqrt(u.y * (2 - depth) / (2 - cut_depth));
    return add_scaled(scale(b, 1 - depth + along * cut_depth), chord, along);
}

// The barycentric weights of where a direction meets the triangle, kept inside it.
INLINE V2 triangle_lamp_meet(const TriangleView *view, V3 direction) {
    V3 across = cross(direction, view->edge2);
    vfloat inverse = 1 / dot(view->edge1, across);
    vfloat second = vclamp(-dot(view->corner, across) * inverse, 0, 1);
    vfloat third = dot(direction, cross(view->edge1, view->corner)) * inverse;
    return (V2){second, vclamp(third, 0, 1 - second)};
}

INLINE void triangle_lamp_sample(const TriangleView *view, V3 corner, V2 u, vmask mask,
                                 LightSample *sample) {
    V2 weights = warp_to_triangle(u);
    if (any(view->by_solid_angle)) {
        V2 met = triangle_lamp_meet(view, warp_to_spherical_triangle(view, u));
        weights = (V2){vselect(view->by_solid_angle, met.x, weights.x),
                       vselect(view->by_solid_angle, met.y, weights.y)};
    }
    V3 within = add_scaled(scale(view->edge1, weights.x), view->edge2, weights.y);
    V3 offset = add(view->corner, within), point = add(corner, within);
    vfloat distance = length(offset), lift = vfma(distance, ROUNDING_BOUND, view->clearance);
    set_incoming(sample, mask, scale(offset, 1 / distance), triangle_lamp_pdf(view, distance));
    set_lamp_point(sample, mask, point, add_scaled(point, view->normal, lift));
    sample->barycentric = weights;
}
