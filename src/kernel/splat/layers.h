// The splats that a ray passes through, as layers in the order of their depth.
//
// A layer's alpha is the Gaussian's greatest along the ray (Moenne-Loccoz et al. 2024, "3D Gaussian
// ray tracing"), which for a small splat is what projecting it onto the picture gives.
#pragma once

#include "kernel/splat/walk.h"
#include "kernel/surface/clearance.h"
#include "kernel/surface/geometry_lanes.h"

// Any number gives the same picture. A ray with more layers than this takes several walks.
#if defined(ISA_GPU)
enum { MOST_LAYERS = 24 };
#else
enum { MOST_LAYERS = 192 };
#endif

typedef struct {
    uint64_t order; // The bits of its depth, above its primitive's number.
    float alpha, t;
    uint32_t placed;
} Layer;

// The nearest layers that come after `after`: as many as there is room for, and as can be seen.
typedef struct {
    uint64_t after, last; // Layers later than `last` have been ruled out.
    float clear;          // What those that are held let through, roughly.
    float least_clear;    // Nothing is seen past this. It leaves room for that roughness.
    int count;
    Layer items[MOST_LAYERS];
} Layers;

INLINE float depth_in(uint64_t order) {
    return order == UINT64_MAX ? INFINITY : ((vfloat)splat_uint((uint32_t)(order >> 32)))[0];
}

INLINE void add_layer(Layers *layers, Layer layer) {
    Layer *items = layers->items;
    if (layer.order <= layers->after || layer.order > layers->last)
        return;
    int at = layers->count++;
    for (; at > 0 && items[at - 1].order > layer.order; at--)
        items[at] = items[at - 1];
    items[at] = layer;
    layers->clear *= 1 - layer.alpha;
    while (layers->count == MOST_LAYERS ||
           layers->clear < layers->least_clear * (1 - items[layers->count - 1].alpha)) {
        layers->clear /= 1 - items[--layers->count].alpha;
        layers->last = items[layers->count - 1].order;
    }
    if (layers->clear < layers->least_clear)
        layers->last = items[layers->count - 1].order;
}

// Every lane holds the same ray.
typedef struct {
    Rays ray;
    V3 depth_axis;
} Sight;

// The rays of a perspective camera all take depth along its axis, as a rasteriser does, so that no
// two splats change places within a picture. Any other ray takes it along itself.
INLINE Sight sight_along(const Camera *camera, Rays ray) {
    if (camera->type != CAMERA_PERSPECTIVE)
        return (Sight){ray, ray.direction};
    Matrix pose = camera->key_count == 1
                      ? matrix_splat(camera->keys)
                      : matrix_at_time(camera->keys, splat_int(0),
                                       splat_int((int32_t)camera->key_count), ray.time);
    V3 offset = sub(ray.origin, pose.origin), moment = cross(offset, ray.direction);
    vfloat lens = camera->lens_radius * length(pose.x) +
                  4 * ROUNDING_BOUND * largest(add(v3_abs(ray.origin), v3_abs(pose.origin)));
    vmask is_from_lens = (dot(moment, moment) <= lens * lens * dot(ray.direction, ray.direction)) &
                         (dot(ray.direction, pose.z) < 0);
    return (Sight){ray, v3_select(is_from_lens, negate(pose.z), ray.direction)};
}

static inline Sight sight_in_capture(const Geometry *geometry, const PlacedCapture *placed,
                                     const Sight *sight) {
    const Rays *ray = &sight->ray;
    const Instance *instance = &geometry->instances.items[placed->instance];
    Matrix to_world =
        instance->key_count == 1
            ? matrix_splat(&geometry->keys.items[instance->first_key])
            : matrix_at_time(geometry->keys.items, splat_int((int32_t)instance->first_key),
                             splat_int((int32_t)instance->key_count), ray->time);
    vfloat determinant;
    Matrix for_normals = matrix_for_normals(&to_world, &determinant);
    const Frame inverse = {for_normals.x, for_normals.y, for_normals.z};
    const Frame transposed = {to_world.x, to_world.y, to_world.z};
    V3 origin = to_local(&inverse, sub(ray->origin, to_world.origin));
    return (Sight){{sub(origin, v3_splat(placed->shift)), ray->t_max,
                    to_local(&inverse, ray->direction), ray->time},
                   to_local(&transposed, sight->depth_axis)};
}

// Adds the splats of a leaf that the ray passes through.
INLINE void meet_leaf(const SplatLeaf *leaf, const SplatWalk *walk, const Rays *ray,
                      uint32_t first_primitive, uint32_t placed, Layers *layers) {
    for (int group = 0; group < GROUPS; group++) {
        V3 rows[3];
        FOR_AXES (row)
            rows[row] = (V3){load_group(leaf->to_unit[row][0], group),
                             load_group(leaf->to_unit[row][1], group),
                             load_group(leaf->to_unit[row][2], group)};
        const Frame to_unit = {rows[0], rows[1], rows[2]};
        V3 center = {load_group(leaf->centers[0], group), load_group(leaf->centers[1], group),
                     load_group(leaf->centers[2], group)};
        V3 toward = to_local(&to_unit, sub(center, ray->origin));
        V3 along = to_local(&to_unit, ray->direction), moment = cross(toward, along);
        vfloat inverse = 1 / dot(along, along), t = dot(toward, along) * inverse;
        vfloat inside = load_group(leaf->reach_squared, group) - dot(moment, moment) * inverse;
        unsigned met = mask_bits((inside > 0) & (t > 0) & (t < ray->t_max));
        if (!met)
            continue;
        vfloat alpha = vmin(LEAST_SPLAT_ALPHA * vexp(0.5f * inside), MOST_SPLAT_ALPHA);
        vuint depth = bits_of(vmax(depth_of(walk, center), FLT_MIN));
        for (; met; met &= met - 1) {
            int lane = __builtin_ctz(met);
            uint32_t primitive = first_primitive + leaf->numbers[group * LANES + lane];
            add_layer(layers, (Layer){(uint64_t)depth[lane] << 32 | primitive, alpha[lane], t[lane],
                                      placed});
        }
    }
}

static inline void meet_capture(const World *world, uint32_t number, const Sight *sight,
                                Layers *layers) {
    const PlacedCapture *placed = &world->splats.placed.items[number];
    Sight view = sight_in_capture(&world->geometry, placed, sight);
    SplatWalk walk;
    walk_start(world->splats.lines.items, placed->capture.root, &view.ray, view.depth_axis, &walk);
    for (const SplatLeaf *leaf; (leaf = walk_to_leaf(&walk, depth_in(layers->last)));)
        meet_leaf(leaf, &walk, &view.ray, placed->first_primitive, number, layers);
}

// `clear` is what the layers up to `after` let through, and is more
// than `least_clear`.
static inline void find_layers(const World *world, const Sight *sight, uint64_t after, float clear,
                               float least_clear, Layers *layers) {
    layers->least_clear = 0.9f * least_clear;
    layers->after = after;
    layers->last = UINT64_MAX;
    layers->clear = clear;
    layers->count = 0;
    SplatWalk walk;
    walk_start(world->splats.top_lines.items, world->splats.top, &sight->ray, sight->depth_axis,
               &walk);
    for (const uint32_t *leaf; (leaf = walk_to_leaf(&walk, depth_in(layers->last)));)
        for (int i = 0; i < BVH_WIDTH && (i == 0 || leaf[i] != leaf[0]); i++)
            meet_capture(world, leaf[i], sight, layers);
}
