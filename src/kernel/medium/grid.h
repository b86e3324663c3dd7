// Flight through a grid of voxels, by null collisions.
//
// Each brick of voxels is topped up with imaginary matter until it is as dense all through as at
// its densest. Collisions are then easy to place. One with real matter scatters the light, and one
// with the rest lets it go on (Woodcock et al. 1965). A ray that may not scatter is dimmed at each
// by the real share instead (Novak et al. 2014).
#pragma once

#include "kernel/lanes/matrix.h"
#include "kernel/medium/flight.h"
#include "kernel/sampling/sampler.h"
#include "kernel/trace/ray_lanes.h"
#include "world/media.h"

#define FAINT_RAY 0.1f // A ray that is dimmed below this plays roulette.

// A ray on its way from brick to brick. Its coordinates are in voxels, and its distances the
// world's.
typedef struct {
    const float *densities;
    V3 size, bricks;
    vint first_voxel, first_brick;
    V3 origin, direction; // From where it enters the box,
    vfloat entry, length; // which is this far along the given ray.
    V3 brick;
} GridRay;

INLINE void clip_to_slab(vfloat origin, vfloat direction, vfloat size, vfloat *near, vfloat *far) {
    vfloat a = -origin / direction, b = (size - origin) / direction;
    *near = vmax(vmin(a, b), *near);
    *far = vmin(vmax(a, b), *far);
}

INLINE V3 whole_part_within(V3 p, V3 highest) {
    return (V3){vclamp(vfloor(p.x), 0, highest.x), vclamp(vfloor(p.y), 0, highest.y),
                vclamp(vfloor(p.z), 0, highest.z)};
}

typedef struct {
    AffineLanes to_voxels;
    V3 size;
    vint first_voxel;
    V3 bricks;
    vint first_brick;
} VoxelGridLanes;
LANES_OF(VoxelGridLanes, VoxelGrid, to_voxels, size, first_voxel, bricks, first_brick);

INLINE GridRay grid_enter(const Media *media, vint number, const Rays *rays) {
    VoxelGridLanes grid = load_lanes(VoxelGridLanes, media->grids.items, number);
    Matrix to_voxels = matrix_of(grid.to_voxels);
    V3 origin = matrix_point(&to_voxels, rays->origin);
    V3 direction = matrix_vector(&to_voxels, rays->direction);
    vfloat near = {0}, far = rays->t_max;
    clip_to_slab(origin.x, direction.x, grid.size.x, &near, &far);
    clip_to_slab(origin.y, direction.y, grid.size.y, &near, &far);
    clip_to_slab(origin.z, direction.z, grid.size.z, &near, &far);
    origin = add_scaled(origin, direction, near);
    return (GridRay){.densities = media->densities.items,
                     .size = grid.size,
                     .bricks = grid.bricks,
                     .first_voxel = grid.first_voxel,
                     .first_brick = grid.first_brick,
                     .origin = origin,
                     .direction = direction,
                     .entry = near,
                     .length = far - near,
                     .brick = whole_part_within(scale(origin, splat(1.f / BRICK_SIDE)),
                                                sub(grid.bricks, v3(1, 1, 1)))};
}

INLINE vfloat density_along_x(const GridRay *ray, vint first, vfloat fraction) {
    Quad voxels = load_quad(ray->densities, first);
    return vlerp(voxels.at[0], voxels.at[1], fraction);
}

// Blends the eight voxels around a point.
INLINE vfloat grid_density(const GridRay *ray, V3 point) {
    // The border shifts voxels by 1, and their centres are half a voxel in.
    point = add(point, v3(0.5f, 0.5f, 0.5f));
    V3 low = whole_part_within(point, ray->size), f = sub(point, low);
    vint row = to_int(ray->size.x) + 2, layer = row * (to_int(ray->size.y) + 2);
    vint first = ray->first_voxel + to_int(low.x) + to_int(low.y) * row + to_int(low.z) * layer;
    vfloat front =
        vlerp(density_along_x(ray, first, f.x), density_along_x(ray, first + row, f.x), f.y);
    first += layer;
    vfloat back =
        vlerp(density_along_x(ray, first, f.x), density_along_x(ray, first + row, f.x), f.y);
    return vlerp(front, back, f.z);
}

INLINE vfloat brick_density(const GridRay *ray) {
    V3 at = ray->brick;
    vint row = to_int(at.z) * to_int(ray->bricks.y) + to_int(at.y);
    return gather_float(ray->densities,
                        ray->first_brick + row * to_int(ray->bricks.x) + to_int(at.x));
}

// The distance to the next brick along one axis. Infinite if there is none.
INLINE vfloat next_wall(vfloat origin, vfloat direction, vfloat brick, vfloat count) {
    vfloat wall = brick + only_where(direction > 0, splat(1));
    return vselect((direction != 0) & (wall > 0) & (wall < count),
                   (wall * (float)BRICK_SIDE - origin) / direction, INFINITY);
}

INLINE V3 next_walls(const GridRay *ray) {
    return (V3){next_wall(ray->origin.x, ray->direction.x, ray->brick.x, ray->bricks.x),
                next_wall(ray->origin.y, ray->direction.y, ray->brick.y, ray->bricks.y),
                next_wall(ray->origin.z, ray->direction.z, ray->brick.z, ray->bricks.z)};
}

INLINE void cross_walls(GridRay *ray, V3 walls, vfloat t, vmask active) {
    ray->brick.x += only_where(active & (walls.x <= t), times_sign(splat(1), ray->direction.x));
    ray->brick.y += only_where(active & (walls.y <= t), times_sign(splat(1), ray->direction.y));
    ray->brick.z += only_where(active & (walls.z <= t), times_sign(splat(1), ray->direction.z));
}

// `share` turns the coefficients into parts of all that could have been met there.
INLINE void collide(Flight *flight, const Coefficients *sigma, vfloat share, Spectrum throughput,
                    vmask may_scatter, vfloat u, vmask active) {
    Spectrum real = spectrum_scale(sigma->extinction, share), null;
    FOR_CHANNELS (i)
        null.c[i] = vmax(1 - real.c[i], 0);
    vfloat real_chance = only_where(
        may_scatter, spectrum_dot(channel_chances(spectrum_mul(throughput, flight->weight)), real));
    vfloat survival = vmin(spectrum_max(spectrum_mul(flight->weight, null)) / FAINT_RAY, 1);
    vfloat null_chance = vselect(may_scatter, 1 - real_chance, survival);

    vmask scatters = u < real_chance;
    Spectrum weight = spectrum_select(
        scatters, spectrum_scale(sigma->scattering, share / real_chance),
        spectrum_only_where(may_scatter | (u < survival), spectrum_scale(null, 1 / null_chance)));
    flight->weight = spectrum_select(active, spectrum_mul(flight->weight, weight), flight->weight);
    flight->scatters |= active & scatters;
}

// `u` places the first collision.
static Flight grid_flight(const Media *media, vint number, const Coefficients *sigma,
                          const Rays *rays, Spectrum throughput, vmask may_scatter, vfloat u,
                          Stream stream, vmask active) {
    // Rounding can stall a ray in a very dense brick of a very long grid.
    enum { MOST_STEPS = 1 << 20 };
    GridRay ray = grid_enter(media, number, rays);
    Flight flight = {WHITE};
    vfloat t = {0}, depth = sample_depth(u), strongest = spectrum_max(sigma->extinction);
    active &= ray.length > 0;
    for (int step = 0; step < MOST_STEPS && any(active); step++) {
        V3 walls = next_walls(&ray);
        vfloat exit = vmax(vmin(vmin(walls.x, walls.y), vmin(walls.z, ray.length)), t);
        vfloat rate = strongest * brick_density(&ray), room = rate * (exit - t);
        vmask collides = active & (depth < room), moves_on = active & ~collides;
        t = vselect(collides, t + depth / rate, vselect(moves_on, exit, t));
        depth -= room;
        moves_on &= exit < ray.length;
        cross_walls(&ray, walls, exit, moves_on);
        if (any(collides)) {
            vfloat density = grid_density(&ray, add_scaled(ray.origin, ray.direction, t));
            V2 next = stream_next(&stream, collides);
            collide(&flight, sigma, vclamp(density / rate, 0, 1 / strongest), throughput,
                    may_scatter, next.x, collides);
            depth = vselect(collides, sample_depth(next.y), depth);
        }
        active = moves_on | (collides & ~flight.scatters & (spectrum_max(flight.weight) > 0));
    }
    flight.distance = ray.entry + t;
    return flight;
}
