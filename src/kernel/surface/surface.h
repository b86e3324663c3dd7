// From a hit to the surface there: whose it is, where exactly, and which way it faces.
//
// Every lane must hold a real hit.
#pragma once

#include <float.h>

#include "kernel/lanes/matrix.h"
#include "kernel/surface/clearance.h"
#include "kernel/surface/curve.h"
#include "kernel/trace/ray_lanes.h"

// What a primitive belongs to.
typedef struct {
    vint part, material, object;
} Owner;

INLINE Owner owner_of(const World *world, vint primitive, vint instance) {
    const Geometry *geometry = &world->geometry;
    uint32_t parts[LANES];
    FOR_LANES (lane) {
        uint32_t number = (uint32_t)primitive[lane];
        parts[lane] = number < geometry->triangles.count
                          ? geometry->triangles.items[number].part
                          : geometry->sphere_parts.items[number - geometry->triangles.count];
    }
    PartLanes part = load_parts(world, load_ints(parts));
    Owner owner = {load_ints(parts), part.material, part.object};
    vmask is_instanced = instance >= 0;
    if (any(is_instanced)) {
        // Each instance has the placement of its number.
        PlacementLanes placement =
            load_lanes(PlacementLanes, world->placements.items, instance & is_instanced);
        owner.material = vselect_int(is_instanced & (placement.material >= 0), placement.material,
                                     owner.material);
        owner.object = vselect_int(is_instanced, placement.object, owner.object);
    }
    return owner;
}

typedef struct {
    V3 point;
    V3 face_normal;   // Unit, on the front side.
    V3 normal;        // Unit and smooth, on the same side.
    vfloat clearance; // How far along face_normal a ray must start from the point.
    V2 uv;            // Of a triangle; surface_uv knows spheres too.

    // What the point was made from, for those who need more of it.
    vint primitive, part;
    vmask is_sphere, is_instanced; // Curves and splats count as spheres.
    vmask is_curve, is_splat;
    V2 weights;       // Of the second and third corners.
    vint vertices[3]; // 0 for a sphere.
    V3 corner, edges[2], corner_normals[3];
    V2 uv_edges[2];
    V3 on_unit_sphere; // In the prototype.
    vfloat radius;
    V3 along_curve, tube_normal;  // How the point moves with u, and its normal if it were round.
    Matrix to_world, for_normals; // Where is_instanced.
    vfloat determinant;
} Surface;

INLINE V3 blend_corners(V3 a, V3 b, V3 c, V2 weights) {
    return add_scaled(add_scaled(scale(a, 1 - weights.x - weights.y), b, weights.x), c, weights.y);
}

INLINE vfloat blend_corner_numbers(vfloat a, vfloat b, vfloat c, V2 weights) {
    return a + (b - a) * weights.x + (c - a) * weights.y;
}

INLINE V3 surface_to_world(const Surface *surface, V3 vector) {
    return v3_select(surface->is_instanced, matrix_vector(&surface->to_world, vector), vector);
}

// The rounding of carrying a point with coordinates up to `reach` out of its prototype, and a ray
// back in.
INLINE vfloat instance_clearance(const Surface *surface, V3 reach) {
    const Matrix *m = &surface->to_world;
    Matrix sizes = {v3_abs(m->x), v3_abs(m->y), v3_abs(m->z), v3_abs(m->origin)};
    return only_where(surface->is_instanced, ROUNDING_BOUND * largest(matrix_point(&sizes, reach)));
}

// The point comes from the weights, not from the distance, so its error does not grow with the ray.
INLINE void surface_of_triangles(const Geometry *geometry, V3 toward_ray, Surface *s) {
    TriangleLanes triangle =
        load_lanes(TriangleLanes, geometry->triangles.items, s->primitive & ~s->is_sphere);
    V3 corners[3];
    V2 uvs[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        VertexLanes vertex = load_lanes(VertexLanes, geometry->vertices.items, triangle.vertex[i]);
        s->vertices[i] = triangle.vertex[i];
        corners[i] = vertex.position;
        s->corner_normals[i] = vertex.normal;
        uvs[i] = (V2){vertex.u, vertex.v};
    }
    s->corner = corners[0];
    for (int i = 0; i < 2; i++) {
        s->edges[i] = sub(corners[i + 1], corners[0]);
        s->uv_edges[i] = (V2){uvs[i + 1].x - uvs[0].x, uvs[i + 1].y - uvs[0].y};
    }

    vfloat extra_clearance = {0}, winding = splat(1);
    if (any(s->is_instanced)) {
        V3 reach = add(v3_abs(s->corner), add(v3_abs(s->edges[0]), v3_abs(s->edges[1])));
        extra_clearance = instance_clearance(s, reach);
        winding = vselect(s->is_instanced, s->determinant, 1);
        s->corner = v3_select(s->is_instanced, matrix_point(&s->to_world, s->corner), s->corner);
        for (int i = 0; i < 2; i++)
            s->edges[i] = surface_to_world(s, s->edges[i]);
        for (int i = 0; i < 3; i++) {
            V3 carried = matrix_vector(&s->for_normals, s->corner_normals[i]);
            s->corner_normals[i] = v3_select(s->is_instanced, direction_or(carried, v3(0, 0, 0)),
                                             s->corner_normals[i]);
        }
    }

    V2 w = s->weights;
    s->point = add(s->corner, add_scaled(scale(s->edges[0], w.x), s->edges[1], w.y));
    s->face_normal =
        direction_or(v3_times_sign(cross(s->edges[0], s->edges[1]), winding), toward_ray);
    s->clearance =
        triangle_clearance(s->corner, s->edges[0], s->edges[1], s->face_normal) + extra_clearance;
    s->uv = (V2){uvs[0].x + vfma(s->uv_edges[0].x, w.x, s->uv_edges[1].x * w.y),
                 uvs[0].y + vfma(s->uv_edges[0].y, w.x, s->uv_edges[1].y * w.y)};

    // Files have normals that are zero, or that point inward.
    V3 smooth = blend_corners(s->corner_normals[0], s->corner_normals[1], s->corner_normals[2], w);
    smooth = v3_times_sign(smooth, dot(smooth, s->face_normal));
    s->normal = v3_select(dot(smooth, smooth) > 1e-12f, normalize(smooth), s->face_normal);
}

INLINE V3 vector_to_prototype(const Surface *s, V3 vector) {
    const Frame inverse = {s->for_normals.x, s->for_normals.y, s->for_normals.z};
    return any(s->is_instanced) ? v3_select(s->is_instanced, to_local(&inverse, vector), vector)
                                : vector;
}

INLINE V3 point_to_prototype(const Surface *s, V3 point) {
    if (!any(s->is_instanced))
        return point;
    return v3_select(s->is_instanced, vector_to_prototype(s, sub(point, s->to_world.origin)),
                     point);
}

INLINE V3 normal_to_world(const Surface *s, V3 normal, V3 otherwise) {
    if (!any(s->is_instanced))
        return normal;
    return v3_select(s->is_instanced,
                     direction_or(matrix_vector(&s->for_normals, normal), otherwise), normal);
}

// Gives the lanes in `mask` their point, which is in the prototype and within `reach` of `center`.
INLINE void place_near(V3 center, vfloat reach, V3 point, vmask mask, Surface *s) {
    vfloat clearance = sphere_clearance(center, reach);
    if (any(s->is_instanced)) {
        V3 farthest = add(v3_abs(center), v3(reach, reach, reach));
        clearance = vselect(s->is_instanced, 3 * instance_clearance(s, farthest), clearance);
        point = v3_select(s->is_instanced, matrix_point(&s->to_world, point), point);
    }
    s->point = v3_select(mask, point, s->point);
    s->clearance = vselect(mask, clearance, s->clearance);
}

INLINE vint sphere_number(const Geometry *geometry, const Surface *s) {
    return (s->primitive - (int32_t)geometry->triangles.count) & s->is_sphere;
}

// The ray's own point is only used for its direction from the centre.
INLINE void surface_of_spheres(const Geometry *geometry, V3 on_ray, V3 toward_ray, Surface *s) {
    SphereLanes sphere =
        load_lanes(SphereLanes, geometry->spheres.items, sphere_number(geometry, s));
    s->radius = sphere.radius;
    s->on_unit_sphere = direction_or(sub(point_to_prototype(s, on_ray), sphere.center), toward_ray);
    place_near(sphere.center, s->radius, add_scaled(sphere.center, s->on_unit_sphere, s->radius),
               s->is_sphere, s);
    V3 normal = normal_to_world(s, s->on_unit_sphere, toward_ray);
    s->face_normal = v3_select(s->is_sphere, normal, s->face_normal);
    s->normal = v3_select(s->is_sphere, normal, s->normal);
}

// A round curve's point is on the sphere that the hit names. A flat one's is on the ray. v runs
// across either, as the ray sees it.
static inline void surface_of_curves(const Geometry *geometry, V3 on_ray, V3 toward_ray,
                                     Surface *s) {
    CurvePlace place = curve_place(geometry, sphere_number(geometry, s), s->weights.x, s->is_curve);
    V3 center = place.sphere.center, offset = sub(point_to_prototype(s, on_ray), center);
    vfloat radius = place.sphere.radius;
    V3 facing = direction_or(across_axis(vector_to_prototype(s, toward_ray), place.axis),
                             frame_around(place.axis).x);
    V3 sideways = cross(facing, place.axis), round = direction_or(offset, facing);
    vfloat across =
        vselect(place.is_flat, vclamp(dot(offset, sideways) / vmax(radius, FLT_MIN), -1, 1),
                dot(round, sideways));
    round = v3_select(place.is_flat,
                      add_scaled(scale(sideways, across), facing, safe_sqrt(1 - square(across))),
                      round);
    place_near(center, radius + place.length,
               add(center, v3_select(place.is_flat, offset, scale(round, radius))), s->is_curve, s);

    V3 face = v3_select(place.is_flat, facing, round), along = scale(place.tangent, place.pace);
    s->face_normal = v3_select(s->is_curve, normal_to_world(s, face, toward_ray), s->face_normal);
    s->tube_normal = normal_to_world(s, smoothed_normal(&place, round), toward_ray);
    s->normal =
        v3_select(s->is_curve, v3_select(place.is_flat, s->face_normal, s->tube_normal), s->normal);
    s->along_curve = any(s->is_instanced) ? surface_to_world(s, along) : along;
    s->radius = vselect(s->is_curve, radius, s->radius);
    s->uv = (V2){vselect(s->is_curve, place.along, s->uv.x),
                 vselect(s->is_curve, 0.5f + 0.5f * across, s->uv.y)};
}

// Curves may have UVs of their own.
INLINE void find_knot_uvs(const World *world, PartLanes part, Surface *s) {
    vmask has_uvs = has_flag(part.flags, PART_HAS_KNOT_UVS);
    if (!any(has_uvs))
        return;
    vint first = add_offset(s->primitive, part.extra_offset) & has_uvs;
    V2 from = load_lanes(ExtraLanes, world->extras.items, first).uv2;
    V2 to = load_lanes(ExtraLanes, world->extras.items, first + (has_uvs & 1)).uv2;
    s->uv = (V2){vselect(has_uvs, vlerp(from.x, to.x, s->weights.x), s->uv.x),
                 vselect(has_uvs, vlerp(from.y, to.y, s->weights.x), s->uv.y)};
}

// For lanes that have been taken for spheres. A splat has no surface, and faces the ray.
INLINE void surface_of_curves_and_splats(const World *world, V3 on_ray, V3 toward_ray, Surface *s) {
    PartLanes part = load_parts(world, s->part);
    s->is_curve = has_flag(part.flags, PART_IS_CURVES);
    s->is_splat = has_flag(part.flags, PART_IS_SPLATS);
    if (any(s->is_curve)) {
        surface_of_curves(&world->geometry, on_ray, toward_ray, s);
        find_knot_uvs(world, part, s);
    }
    if (any(s->is_splat)) {
        s->point = v3_select(s->is_splat, on_ray, s->point);
        s->face_normal = v3_select(s->is_splat, normalize(toward_ray), s->face_normal);
        s->normal = v3_select(s->is_splat, s->face_normal, s->normal);
        s->uv = (V2){only_where(~s->is_splat, s->uv.x), only_where(~s->is_splat, s->uv.y)};
    }
}

static void surface_at(const World *world, const Rays *rays, const Hits *hits, vint part,
                       Surface *surface) {
    const Geometry *geometry = &world->geometry;
    surface->primitive = hits->primitive;
    surface->part = part;
    surface->is_sphere = hits->primitive >= (int32_t)geometry->triangles.count;
    surface->is_curve = surface->is_splat = NO_LANES;
    surface->is_instanced = hits->instance >= 0;
    surface->weights = (V2){hits->u, hits->v};
    if (any(surface->is_instanced)) {
        InstanceLanes instance = load_lanes(InstanceLanes, geometry->instances.items,
                                            hits->instance & surface->is_instanced);
        surface->to_world = matrix_at_time(geometry->keys.items, instance.first_key,
                                           instance.key_count, rays->time);
        surface->for_normals = matrix_for_normals(&surface->to_world, &surface->determinant);
    }
    V3 toward_ray = negate(rays->direction);
    if (all(surface->is_sphere)) { // The spheres' results are blended into these.
        surface->point = surface->face_normal = surface->normal = v3(0, 0, 0);
        surface->clearance = surface->uv.x = surface->uv.y = splat(0);
        surface->vertices[0] = surface->vertices[1] = surface->vertices[2] = splat_int(0);
    } else {
        surface_of_triangles(geometry, toward_ray, surface);
    }
    if (!any(surface->is_sphere))
        return;
    V3 on_ray = add_scaled(rays->origin, rays->direction, hits->t);
    surface_of_spheres(geometry, on_ray, toward_ray, surface);
    if (geometry->knots.count > 0 || has_splats(world))
        surface_of_curves_and_splats(world, on_ray, toward_ray, surface);
}

// A sphere's UVs cost two arctangents, so they wait until they are wanted.
INLINE V2 surface_uv(const Surface *surface) {
    vmask is_ball = surface->is_sphere & ~surface->is_curve & ~surface->is_splat;
    if (!any(is_ball))
        return surface->uv;
    V3 n = surface->on_unit_sphere;
    vfloat u = 0.5f + vatan2(n.x, n.z) * (0.5f * INV_PI);
    vfloat v = vatan2(vsqrt(square(n.x) + square(n.z)), -n.y) * INV_PI;
    return (V2){vselect(is_ball, u, surface->uv.x), vselect(is_ball, v, surface->uv.y)};
}

// Where a ray starts that leaves by the side that `side` has the sign of; positive is the front.
INLINE V3 surface_exit(const Surface *surface, vfloat side) {
    return add_scaled(surface->point, surface->face_normal, times_sign(surface->clearance, side));
}
