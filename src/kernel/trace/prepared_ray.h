// Rays in the form that the tests against boxes and primitives want.
#pragma once

#include <float.h>

#include "kernel/lanes/matrix.h"
#include "kernel/trace/ray_lanes.h"
#include "kernel/trace/wide.h"

// Primitives are tested in the ray's own axes, which are the scene's, turned so that z is the one
// that the ray runs most along. There its direction is (slope x, slope y, 1) / t_per_z.
typedef struct {
    _Alignas(16) float inverse[3]; // 1 / direction
    float t_max;
    float entry_offset[3]; // A plane is met at plane * inverse + offset, erring early.
    union {
        struct {
            uint8_t entry_plane[3], octant;
        };
        int32_t entry_bytes;
    };
    float exit_offset[3]; // The same, erring late.
    union {
        struct {
            uint8_t exit_plane[3], is_valid;
        };
        int32_t exit_bytes;
    };
    float origin[3], t_per_z;
    float slope[2], inverse_square; // 1 / |(slope x, slope y, 1)|^2
    union {
        uint8_t axes[4];
        int32_t axis_bytes;
    };
} PreparedRay;

// A plane is named by its offset in a node, and an axis by its offset in a SphereLeaf's centres.
enum { PLANE_BYTES = sizeof(float) * BVH_WIDTH };
#define THREE_PLANES(x, y, z) (((x) | (y) << 8 | (z) << 16) * PLANE_BYTES)

// A direction's components count as at least this share of the largest, so that box tests meet no
// infinities. The ray strays far less than BVH_PADDING.
#define SMALLEST_SLOPE 0x1p-40f

typedef struct {
    V3 inverse;
    vfloat t_max;
    V3 entry_offset;
    vint entry_bytes;
    V3 exit_offset;
    vint exit_bytes;
    V3 origin;
    vfloat t_per_z;
    V2 slope;
    vfloat inverse_square;
    vint axis_bytes;
} PreparedRays;
LANES_OF(PreparedRays, PreparedRay, inverse, t_max, entry_offset, entry_bytes, exit_offset,
         exit_bytes, origin, t_per_z, slope, inverse_square, axis_bytes);

// PreparedRay's `is_valid`, the last of its exit bytes.
INLINE vmask are_valid(const PreparedRays *prepared) {
    return prepared->exit_bytes >= 1 << 24;
}

INLINE void store_first_lane(float to[3], V3 a) {
    to[0] = a.x[0], to[1] = a.y[0], to[2] = a.z[0];
}

INLINE vfloat inverse_of_at_least(vfloat x, vfloat least) {
    return times_sign(1 / vmax(least, vabs(x)), x);
}

INLINE V3 turn_axes(V3 a, vmask along_x, vmask along_y) {
    return v3_select(along_x, (V3){a.y, a.z, a.x}, v3_select(along_y, (V3){a.z, a.x, a.y}, a));
}

// A PreparedRay's entry offset if `side` is -1, and its exit offset if 1.
INLINE V3 plane_offsets(V3 origin, V3 inverse, float side) {
    V3 margin = scale(v3_abs(inverse), largest(v3_abs(origin)) * (side * BVH_PADDING));
    return sub(margin, (V3){origin.x * inverse.x, origin.y * inverse.y, origin.z * inverse.z});
}

INLINE PreparedRays prepare_rays(const Rays *ray) {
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
    return (PreparedRays){.inverse = inverse,
                          .t_max = vmin(ray->t_max, FLT_MAX),
                          .entry_offset = entry,
                          .entry_bytes = entry_planes,
                          .exit_offset = exit,
                          .exit_bytes = exit_planes,
                          .origin = turn_axes(o, along_x, along_y),
                          .t_per_z = t_per_z,
                          .slope = {slope_x, slope_y},
                          .inverse_square = 1 / square,
                          .axis_bytes = axes};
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
    AffineLanes a = load_lanes(AffineLanes, keys, first_key + before);
    AffineLanes b = load_lanes(AffineLanes, keys, first_key + after);
    FOR_AXES (axis) {
        rows[axis] = v3_lerp(a.m[axis].linear, b.m[axis].linear, fraction);
        shift[axis] = vlerp(a.m[axis].shift, b.m[axis].shift, fraction);
    }
    V3 x = {rows[0].x, rows[1].x, rows[2].x}, y = {rows[0].y, rows[1].y, rows[2].y},
       z = {rows[0].z, rows[1].z, rows[2].z};
    vfloat factor = 1 / dot(x, cross(y, z));
    return (InverseLanes){
        {scale(cross(y, z), factor), scale(cross(z, x), factor), scale(cross(x, y), factor)},
        {shift[0], shift[1], shift[2]}};
}

// Distances along the rays keep their meaning, as the directions are not normalised.
INLINE void move_into_prototype(Rays *ray, const InverseLanes *inverse) {
    const V3 *rows = inverse->rows;
    V3 o = sub(ray->origin, inverse->shift), d = ray->direction;
    ray->origin = (V3){dot(rows[0], o), dot(rows[1], o), dot(rows[2], o)};
    ray->direction = (V3){dot(rows[0], d), dot(rows[1], d), dot(rows[2], d)};
}

typedef struct {
    AffineLanes to_prototype;
    vint instance, first_key, key_count, root;
} InstanceLeafLanes;
LANES_OF(InstanceLeafLanes, InstanceLeaf, to_prototype, instance, first_key, key_count, root);

// Moves each lane's ray into the instance that its link leads to. Returns the links to their roots.
INLINE vint enter_instances(const Bvh *bvh, const Geometry *geometry, vint links, Rays *ray) {
    const InstanceLeaf *leaves = (const InstanceLeaf *)bvh->lines.items;
    InstanceLeafLanes leaf =
        load_lanes(InstanceLeafLanes, leaves, (vint)((vuint)links >> LINK_KIND_BITS));
    const AffineLanes *still = &leaf.to_prototype;
    InverseLanes inverse = {{still->m[0].linear, still->m[1].linear, still->m[2].linear},
                            {still->m[0].shift, still->m[1].shift, still->m[2].shift}};
    vmask moves = leaf.key_count > 1;
    if (any(moves)) {
        InverseLanes now =
            inverse_at_time(geometry->keys.items, leaf.first_key, leaf.key_count, ray->time);
        FOR_AXES (axis)
            inverse.rows[axis] = v3_select(moves, now.rows[axis], inverse.rows[axis]);
        inverse.shift = v3_select(moves, now.shift, inverse.shift);
    }
    move_into_prototype(ray, &inverse);
    return leaf.root;
}
