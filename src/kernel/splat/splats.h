// What Gaussian splats do to a ray that has been traced through the rest of the scene.
//
// They stop it by chance, as often as their layers hide what is behind them, and at a layer that is
// chosen by its share of that. But the colour that it gets there is the blend of all the layers.
// So only a capture's soft edges have noise, and the blend can be of encoded colours, as it was
// when the splats were fitted to photographs.
//
// A camera ray with nothing behind the splats needs no chance. It stays a miss, and takes them for
// a veil over the background: its hit has their radiance, and their alpha for a distance.
#pragma once

#include "kernel/splat/color.h"
#include "kernel/splat/layers.h"
#include "kernel/surface/hit_filter.h"

// With less than this share of the light let through, splats count as opaque.
#define LEAST_CLEAR (1.f / 512)

// The ray is stopped where the layers so far let less than this through. A ray's time is spread
// evenly over a pixel's samples, and its origin tells a path's rays apart.
INLINE float stopping_clearness(const HitFilter *filter, const Rays *ray) {
    if (filter->alpha_rule == ALPHA_ROUNDED)
        return 0.5f;
    vuint bits = hash32(hash32(bits_of(ray->origin.x)) + bits_of(ray->origin.y));
    bits += bits_of(ray->origin.z);
    if (filter->world->has_motion)
        bits += hash32(bits_of(ray->time));
    vfloat chance = unit_float(hash32(bits)) + ray->time;
    return vmax(chance - vfloor(chance), LEAST_CLEAR)[0];
}

typedef struct {
    Rgb sum;
    uint32_t placed; // That `basis` is for.
    float basis[MOST_HARMONICS];
} Blend;

INLINE const Harmonic *harmonics_of_layer(const Splats *splats, const Layer *layer) {
    const PlacedCapture *placed = &splats->placed.items[layer->placed];
    return harmonics_of(splats, &placed->capture, (uint32_t)layer->order - placed->first_primitive);
}

INLINE void prefetch_colors(const Splats *splats, const Layers *layers) {
    for (int i = 0; i < layers->count; i++) {
        __builtin_prefetch(harmonics_of_layer(splats, &layers->items[i]));
        __builtin_prefetch((const char *)harmonics_of_layer(splats, &layers->items[i]) + BVH_LINE);
    }
}

INLINE void blend_layer(const World *world, const Sight *sight, const Layer *layer, float weight,
                        Blend *blend) {
    const PlacedCapture *placed = &world->splats.placed.items[layer->placed];
    if (layer->placed != blend->placed) {
        float direction[3];
        store_first_lane(
            direction, normalize(sight_in_capture(&world->geometry, placed, sight).ray.direction));
        harmonics_toward(direction, blend->basis);
        blend->placed = layer->placed;
    }
    const Harmonic *terms = harmonics_of_layer(&world->splats, layer);
    blend->sum += weight * splat_color(terms, placed->capture.harmonic_count, blend->basis);
}

INLINE Hit hit_on_layer(const Splats *splats, const Layer *layer, Rgb encoded) {
    const PlacedCapture *placed = &splats->placed.items[layer->placed];
    V3 radiance = {decode_srgb(splat(encoded[0])), decode_srgb(splat(encoded[1])),
                   decode_srgb(splat(encoded[2]))};
    V2 packed = pack_radiance(scale(radiance, splat(placed->strength)));
    return (Hit){layer->t, packed.x[0], packed.y[0], (uint32_t)layer->order, placed->instance};
}

// Changes the ray's hit if splats stop it first. With `any_hit`, that gets no colour, and a ray
// that has a hit keeps it.
static void meet_splats(const HitFilter *filter, const Ray *one, bool any_hit, Hit *hit) {
    const World *world = filter->world;
    bool has_hit = hit->primitive != NO_PRIMITIVE;
    if (filter->only || (any_hit && has_hit))
        return;
    Rays ray = broadcast_lanes(Rays, one);
    ray.t_max = has_hit ? splat(hit->t) : ray.t_max;
    bool is_veil = filter->takes_veils && !has_hit;
    float clear = 1, stopping = is_veil ? 1 : stopping_clearness(filter, &ray);
    float least_clear = any_hit ? stopping : LEAST_CLEAR;
    Sight sight = sight_along(&world->camera, ray);
    Blend blend = {.placed = UINT32_MAX};
    Layer stopper = {0};
    Layers layers;
    for (uint64_t after = 0; after != UINT64_MAX && clear >= least_clear; after = layers.last) {
        find_layers(world, &sight, after, clear, least_clear, &layers);
        if (!any_hit)
            prefetch_colors(&world->splats, &layers);
        for (int i = 0; i < layers.count && clear >= least_clear; i++) {
            const Layer *layer = &layers.items[i];
            if (!any_hit)
                blend_layer(world, &sight, layer, clear * layer->alpha, &blend);
            if (clear >= stopping)
                stopper = *layer;
            clear *= 1 - layer->alpha;
        }
    }
    if (clear < stopping)
        *hit = hit_on_layer(&world->splats, &stopper, blend.sum / (1 - clear));
    if (is_veil) {
        hit->t = clear < least_clear ? 1 : 1 - clear;
        hit->primitive = NO_PRIMITIVE;
    }
}
