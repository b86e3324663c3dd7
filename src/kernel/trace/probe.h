// Rays in the form that the tests against boxes and primitives want.
#pragma once

#include <float.h>

#include "kernel/lanes/vector.h"
#include "kernel/trace/ray.h"
#include "kernel/trace/wide.h"

// Primitives are tested in the ray's own axes, which are the scene's, turned so that z is the one
// that the ray runs most along. There its direction is (slope x, slope y, 1) / t_per_z.
typedef struct {
    _Alignas(16) float inverse[3]; // 1 / direction
    float t_max;
    float entry_offset[3]; // A plane is met at plane * inverse + offset, erring early,
    uint8_t entry_plane[3], octant;
    float exit_offset[3]; // or late.
    uint8_t exit_plane[3], is_valid;
    float origin[3], t_per_z;
    float slope[2], inverse_square; // 1 / |(slope x, slope y, 1)|^2
    uint8_t axes[4];
} Probe;

// A Probe names a plane by its offset in a node, and an axis by that in a SphereLeaf's centres.
enum { PLANE_BYTES = sizeof(float) * BVH_WIDTH };
#define THREE_PLANES(x, y, z) (((x) | (y) << 8 | (z) << 16) * PLANE_BYTES)

// A direction's components count as at least this share of the largest, so that box tests meet no
// infinities. The ray strays far less than BVH_PADDING.
#define SMALLEST_SLOPE 0x1p-40f

typedef struct {
    V3 origin, direction;
    vfloat t_max, time;
} RayLanes;

INLINE RayLanes gather_rays(const Ray *rays, vint index) {
    Row origin = gather_row(rays, index, origin), direction = gather_row(rays, index, direction);
    return (RayLanes){row_xyz(origin), row_xyz(direction), origin.w, direction.w};
}

// The rows of a Probe for each lane.
typedef struct {
    Row inverse, entry, exit, origin, slope;
    vmask is_valid;
} ProbeLanes;

INLINE vfloat inverse_of_at_least(vfloat x, vfloat least) {
    return times_sign(1 / vmax(least, vabs(x)), x);
}

INLINE V3 turn_axes(V3 a, vmask along_x, vmask along_y) {
    return v3_select(along_x, (V3){a.y, a.z, a.x}, v3_select(along_y, (V3){a.z, a.x, a.y}, a));
}

// A Probe's entry offset if `side` is -1, and its exit offset if 1.
INLINE V3 plane_offsets(V3 origin, V3 inverse, float side) {
    V3 margin = scale(v3_abs(inverse), largest(v3_abs(origin)) * (side * BVH_PADDING));
    return sub(margin, (V3){origin.x * inverse.x, origin.y * inverse.y, origin.z * inverse.z});
}

INLINE ProbeLanes make_probes(const RayLanes *ray) {
    V3 o = ray->origin, d = ray->direction, size = v3_abs(d);
    vfloat longest = largest(size), least = longest * SMALLEST_SLOPE;
    V3 inverse = {inverse_of_at_least(d.x, least), inverse_of_at_least(d.y, least),
                  inverse_of_at_least(d.z, least)};
    V3 entry = plane_offsets(o, inverse, -1), exit = plane_offsets(o, inverse, 1);
    // NaNs, infinities and a zero direction all end up in this sum.
    vfloat total = vabs(entry.x + entry.y + entry.z) + vabs(exit.x + exit.y + exit.z);
    vmask is_valid = (total + longest < INFINITY) & (ray->t_max > 0);

    vint back_x = (inverse.x < 0) & 1, back_y = (inverse.y < 0) & 1, back_z = (inverse.z < 0) & 1;
    vint backwards = (back_x | back_y << 8 | back_z << 16) * PLANE_BYTES;
    vint entry_planes = (backwards + THREE_PLANES(0, 2, 4)) | (back_x | back_y << 1 | back_z << 2)
                                                                  << 24;
    vint exit_planes = (THREE_PLANES(1, 3, 5) - backwards) | (is_valid & 1 << 24);

    vmask along_x = size.x == longest, along_y = size.y == longest;
    vint axes = vselect_int(along_x, THREE_PLANES(1, 2, 0),
                            vselect_int(along_y, THREE_PLANES(2, 0, 1), THREE_PLANES(0, 1, 2)));
    V3 turned = turn_axes(d, along_x, along_y);
    vfloat t_per_z = turn_axes(inverse, along_x, along_y).z;
    vfloat slope_x = turned.x * t_per_z, slope_y = turned.y * t_per_z;
    vfloat square = vfma(slope_x, slope_x, vfma(slope_y, slope_y, 1.0f));
    return (ProbeLanes){row_of(inverse, vmin(ray->t_max, FLT_MAX)),
                        row_of(entry, (vfloat)entry_planes),
                        row_of(exit, (vfloat)exit_planes),
                        row_of(turn_axes(o, along_x, along_y), t_per_z),
                        {slope_x, slope_y, 1 / square, (vfloat)axes},
                        is_valid};
}

// Stores lane i at `first + stride * index[i]`.
INLINE void store_probes(Probe *first, size_t stride, vint index, const ProbeLanes *probes) {
    store_row(FIELD_OF(first, inverse), stride, index, probes->inverse);
    store_row(FIELD_OF(first, entry_offset), stride, index, probes->entry);
    store_row(FIELD_OF(first, exit_offset), stride, index, probes->exit);
    store_row(FIELD_OF(first, origin), stride, index, probes->origin);
    store_row(FIELD_OF(first, slope), stride, index, probes->slope);
}

// An InstanceLeaf's `to_prototype` for each lane.
typedef struct {
    V3 rows[3], shift;
} InverseLanes;

INLINE InverseLanes inverse_at_time(const Affine *keys, vint first_key, vint key_count,
                                    vfloat time) {
    vfloat position = vclamp(time, 0.0f, 1.0f) * to_float(key_count - 1);
    vint before = to_int(position), after = min_int(before + 1, key_count - 1);
    vfloat fraction = position - to_float(before), shift[3];
    V3 rows[3];
    FOR_AXES (axis) {
        Row a = load_row(keys->m[axis], sizeof *keys, first_key + before);
        Row b = load_row(keys->m[axis], sizeof *keys, first_key + after);
        rows[axis] = add_scaled(row_xyz(a), sub(row_xyz(b), row_xyz(a)), fraction);
        shift[axis] = vfma(b.w - a.w, fraction, a.w);
    }
    V3 x = {rows[0].x, rows[1].x, rows[2].x}, y = {rows[0].y, rows[1].y, rows[2].y},
       z = {rows[0].z, rows[1].z, rows[2].z};
    vfloat factor = 1 / dot(x, cross(y, z));
    return (InverseLanes){
        {scale(cross(y, z), factor), scale(cross(z, x), factor), scale(cross(x, y), factor)},
        {shift[0], shift[1], shift[2]}};
}

// Distances along the rays keep their meaning, as the directions are not normalised.
INLINE void move_into_prototype(RayLanes *ray, const InverseLanes *inverse) {
    const V3 *rows = inverse->rows;
    V3 o = sub(ray->origin, inverse->shift), d = ray->direction;
    ray->origin = (V3){dot(rows[0], o), dot(rows[1], o), dot(rows[2], o)};
    ray->direction = (V3){dot(rows[0], d), dot(rows[1], d), dot(rows[2], d)};
}

// Moves each lane's ray into the instance that its link leads to. Gives the leaves' last rows.
INLINE Row enter_instances(const Bvh *bvh, const Geometry *geometry, vint links, RayLanes *ray) {
    const InstanceLeaf *leaves = (const InstanceLeaf *)bvh->lines.items;
    vint line = (vint)((vuint)links >> LINK_KIND_BITS);
    Row x = gather_row(leaves, line, to_prototype.m[0]);
    Row y = gather_row(leaves, line, to_prototype.m[1]);
    Row z = gather_row(leaves, line, to_prototype.m[2]);
    Row last = gather_row(leaves, line, instance);
    InverseLanes inverse = {{row_xyz(x), row_xyz(y), row_xyz(z)}, {x.w, y.w, z.w}};
    vmask moves = (vint)last.z > 1;
    if (any(moves)) {
        InverseLanes now =
            inverse_at_time(geometry->keys.items, (vint)last.y, (vint)last.z, ray->time);
        FOR_AXES (axis)
            inverse.rows[axis] = v3_select(moves, now.rows[axis], inverse.rows[axis]);
        inverse.shift = v3_select(moves, now.shift, inverse.shift);
    }
    move_into_prototype(ray, &inverse);
    return last;
}
