// From a hit to the surface there: whose it is, where exactly, and which way it faces.
//
// Every lane must hold a real hit.
#pragma once

#include "kernel/lanes/matrix.h"
#include "kernel/surface/clearance.h"
#include "kernel/surface/geometry_lanes.h"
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
    vmask is_sphere, is_instanced;
    V2 weights;       // Of the second and third corners.
    vint vertices[3]; // 0 for a sphere.
    V3 corner, edges[2], corner_normals[3];
    V2 uv_edges[2];
    V3 on_unit_sphere; // In the prototype.
    vfloat radius;
    Matrix to_world, for_normals; // Where is_instanced.
    vfloat determinant;
} Surface;

// Normalises `a`, however long or short it is. Where it has no direction, gives `otherwise`.
INLINE V3 direction_or(V3 a, V3 otherwise) {
    vfloat size = largest(v3_abs(a));
    return v3_select((size > 0x1p-120f) & is_finite(size), normalize(scale(a, 1 / size)),
                     otherwise);
}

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

// The ray's own point is only used for its direction from the centre.
INLINE void surface_of_spheres(const Geometry *geometry, V3 on_ray, V3 toward_ray, Surface *s) {
    vint number = (s->primitive - (int32_t)geometry->triangles.count) & s->is_sphere;
    SphereLanes sphere = load_lanes(SphereLanes, geometry->spheres.items, number);
    V3 center = sphere.center;
    bool has_instances = any(s->is_instanced);
    if (has_instances) {
        const Frame inverse = {s->for_normals.x, s->for_normals.y, s->for_normals.z};
        on_ray =
            v3_select(s->is_instanced, to_local(&inverse, sub(on_ray, s->to_world.origin)), on_ray);
    }
    s->radius = sphere.radius;
    s->on_unit_sphere = direction_or(sub(on_ray, center), toward_ray);
    V3 normal = s->on_unit_sphere, point = add_scaled(center, normal, s->radius);
    vfloat clearance = sphere_clearance(center, s->radius);
    if (has_instances) {
        V3 reach = add(v3_abs(center), v3(s->radius, s->radius, s->radius));
        clearance = vselect(s->is_instanced, 3 * instance_clearance(s, reach), clearance);
        point = v3_select(s->is_instanced, matrix_point(&s->to_world, point), point);
        normal =
            v3_select(s->is_instanced,
                      direction_or(matrix_vector(&s->for_normals, normal), toward_ray), normal);
    }
    s->point = v3_select(s->is_sphere, point, s->point);
    s->face_normal = v3_select(s->is_sphere, normal, s->face_normal);
    s->normal = v3_select(s->is_sphere, normal, s->normal);
    s->clearance = vselect(s->is_sphere, clearance, s->clearance);
}

static void surface_at(const World *world, const Rays *rays, const Hits *hits, vint part,
                       Surface *surface) {
    const Geometry *geometry = &world->geometry;
    surface->primitive = hits->primitive;
    surface->part = part;
    surface->is_sphere = hits->primitive >= (int32_t)geometry->triangles.count;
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
    if (any(surface->is_sphere))
        surface_of_spheres(geometry, add_scaled(rays->origin, rays->direction, hits->t), toward_ray,
                           surface);
}

// A sphere's UVs cost two arctangents, so they wait until they are wanted.
INLINE V2 surface_uv(const Surface *surface) {
    if (!any(surface->is_sphere))
        return surface->uv;
    V3 n = surface->on_unit_sphere;
    vfloat u = 0.5f + vatan2(n.x, n.z) * (0.5f * INV_PI);
    vfloat v = vatan2(vsqrt(square(n.x) + square(n.z)), -n.y) * INV_PI;
    return (V2){vselect(surface->is_sphere, u, surface->uv.x),
                vselect(surface->is_sphere, v, surface->uv.y)};
}

// Where a ray starts that leaves by the side that `side` has the sign of; positive is the front.
INLINE V3 surface_exit(const Surface *surface, vfloat side) {
    return add_scaled(surface->point, surface->face_normal, times_sign(surface->clearance, side));
}
