// A sparse grid of voxels, as world/media.h lays it out: its values, and a ray's way through its
// bricks.
#pragma once

#include "kernel/lanes/matrix.h"
#include "kernel/lanes/records.h"
#include "kernel/trace/ray_lanes.h"
#include "world/media.h"

typedef struct {
    AffineLanes to_voxels;
    V3 low;
    vint first_word;
    V3 high;
    vint table;
} VoxelGridLanes;
LANES_OF(VoxelGridLanes, VoxelGrid, to_voxels, low, first_word, high, table);

typedef struct {
    V3 bricks;
} BrickCountLanes;
LANES_OF(BrickCountLanes, VoxelGrid, bricks);

typedef struct {
    vfloat peak, glow_rate;
    vint first_voxel;
} BrickLanes;
LANES_OF(BrickLanes, Brick, peak, glow_rate, first_voxel);

// A ray on its way from brick to brick. Its coordinates are in voxels, and its distances the
// world's.
typedef struct {
    const float *words;
    vint first_word, table;
    vint x_stride, y_stride; // In the table.
    V3 last_brick;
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

INLINE V3 brick_around(const GridRay *ray, V3 point) {
    return whole_part_within(scale(point, splat(1.f / BRICK_SIDE)), ray->last_brick);
}

// A ray with no length gets a length of 0 if it is in the box, and else less.
INLINE GridRay grid_enter(const Media *media, vint number, const Rays *rays) {
    VoxelGridLanes grid = load_lanes(VoxelGridLanes, media->grids.items, number);
    V3 last = sub(load_lanes(BrickCountLanes, media->grids.items, number).bricks, v3(1, 1, 1));
    Matrix to_voxels = matrix_of(grid.to_voxels);
    V3 origin = matrix_point(&to_voxels, rays->origin);
    V3 direction = matrix_vector(&to_voxels, rays->direction);
    V3 from_low = sub(origin, grid.low), size = sub(grid.high, grid.low);
    vfloat near = {0}, far = rays->t_max;
    clip_to_slab(from_low.x, direction.x, size.x, &near, &far);
    clip_to_slab(from_low.y, direction.y, size.y, &near, &far);
    clip_to_slab(from_low.z, direction.z, size.z, &near, &far);
    vint y_stride = (to_int(last.z) >> 3) + 1;
    GridRay ray = {.words = media->words.items,
                   .first_word = grid.first_word,
                   .table = grid.table,
                   .x_stride = y_stride * ((to_int(last.y) >> 3) + 1),
                   .y_stride = y_stride,
                   .last_brick = last,
                   .origin = add_scaled(origin, direction, near),
                   .direction = direction,
                   .entry = near,
                   .length = far - near};
    ray.brick = brick_around(&ray, ray.origin);
    return ray;
}

// A ray that stands at the point.
INLINE GridRay grid_locate(const Media *media, vint number, V3 point) {
    return grid_enter(media, number, &(Rays){point, splat(0), v3(1, 1, 1)});
}

// The brick that the ray is in. `is_void` says that its whole block is empty.
INLINE BrickLanes load_brick(const GridRay *ray, vmask *is_void) {
    _Static_assert(BRICKS_ACROSS == 1 << 3, "the shifts are for blocks of eight");
    vint x = to_int(ray->brick.x), y = to_int(ray->brick.y), z = to_int(ray->brick.z);
    vint block = gather_int(ray->words, ray->table + (x >> 3) * ray->x_stride +
                                            (y >> 3) * ray->y_stride + (z >> 3));
    *is_void = block == 0;
    vint within = ((x & 7) << 6 | (y & 7) << 3 | (z & 7)) & ~*is_void;
    return load_lanes(BrickLanes, (const Brick *)ray->words,
                      (ray->first_word >> 2) + block + within);
}

// A point among eight voxels of a brick.
typedef struct {
    const float *words;
    vint first; // The lowest of them, in the plane of densities.
    V3 fraction;
} VoxelPoint;

INLINE VoxelPoint voxel_point(const GridRay *ray, const BrickLanes *brick, vfloat t) {
    const float last = BRICK_SIDE - 1;
    V3 point = add_scaled(add_scaled(ray->origin, ray->direction, t), ray->brick,
                          splat(-(float)BRICK_SIDE));
    V3 low = whole_part_within(point, v3(last, last, last)), f = sub(point, low);
    vfloat place = vfma(vfma(low.x, (float)PLANE_SIDE, low.y), (float)PLANE_SIDE, low.z);
    return (VoxelPoint){ray->words,
                        ray->first_word + brick->first_voxel + to_int(place),
                        {vclamp(f.x, 0, 1), vclamp(f.y, 0, 1), vclamp(f.z, 0, 1)}};
}

// The same anywhere along a ray, whichever brick it has come to.
INLINE VoxelPoint find_voxel_point(GridRay ray, vfloat t) {
    vmask is_void;
    ray.brick = brick_around(&ray, add_scaled(ray.origin, ray.direction, t));
    BrickLanes brick = load_brick(&ray, &is_void);
    return voxel_point(&ray, &brick, t);
}

INLINE vfloat blend_along_z(const VoxelPoint *at, vint first) {
    Quad voxels = load_quad(at->words, first);
    return vlerp(voxels.at[0], voxels.at[1], at->fraction.z);
}

// `plane` is how far it is from that of the densities.
INLINE vfloat blend_voxels(const VoxelPoint *at, vint plane) {
    vint first = at->first + plane;
    vfloat near =
        vlerp(blend_along_z(at, first), blend_along_z(at, first + PLANE_SIDE), at->fraction.y);
    first += PLANE_SIDE * PLANE_SIDE;
    vfloat far =
        vlerp(blend_along_z(at, first), blend_along_z(at, first + PLANE_SIDE), at->fraction.y);
    return vlerp(near, far, at->fraction.x);
}

INLINE vfloat density_at(const VoxelPoint *at) {
    return blend_voxels(at, splat_int(0));
}

// From brick to brick.

// How far a ray goes for a brick's width along each axis. It is finite, and has the ray's sign.
INLINE V3 brick_paces(const GridRay *ray) {
    const float slowest = 1e-25f;
    V3 d = ray->direction;
    return (V3){times_sign((float)BRICK_SIDE / vmax(vabs(d.x), slowest), d.x),
                times_sign((float)BRICK_SIDE / vmax(vabs(d.y), slowest), d.y),
                times_sign((float)BRICK_SIDE / vmax(vabs(d.z), slowest), d.z)};
}

// The way out of a brick, or of an empty block, along one axis.
typedef struct {
    vfloat low, span; // In bricks.
    vfloat t;
} Wall;

INLINE Wall next_wall(vfloat origin, vfloat pace, vfloat brick, vmask is_void) {
    vfloat low =
        vselect(is_void, vfloor(brick * (1.f / BRICKS_ACROSS)) * (float)BRICKS_ACROSS, brick);
    vfloat span = vselect(is_void, (float)BRICKS_ACROSS, 1);
    return (Wall){low, span,
                  vfma(origin, -1.f / BRICK_SIDE, low + only_where(pace > 0, span)) * pace};
}

// The brick along one axis, for a ray that has come to `t`. It may be outside the grid.
INLINE vfloat brick_after(const Wall *wall, vfloat pace, vfloat coordinate, vfloat last, vfloat t) {
    vfloat within = vclamp(vfloor(coordinate * (1.f / BRICK_SIDE)), wall->low,
                           vmin(wall->low + wall->span - 1, last));
    return vselect(wall->t <= t, wall->low + vselect(pace > 0, wall->span, -1), within);
}

// Returns the lanes that are still in the grid.
INLINE vmask cross_walls(GridRay *ray, const Wall walls[3], V3 paces, vfloat t, vmask active) {
    V3 point = add_scaled(ray->origin, ray->direction, t), last = ray->last_brick;
    V3 next = {brick_after(&walls[0], paces.x, point.x, last.x, t),
               brick_after(&walls[1], paces.y, point.y, last.y, t),
               brick_after(&walls[2], paces.z, point.z, last.z, t)};
    active &= (vmin(vmin(next.x, next.y), next.z) >= 0) & (largest(sub(next, last)) <= 0);
    ray->brick = v3_select(active, next, ray->brick);
    return active;
}
