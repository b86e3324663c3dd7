// Everything that gives light, compiled for sampling: lamps, punctual lights, and the environment.
#pragma once

#include "base/pool.h"
#include "bvh/geometry.h"
#include "compile/cache.h"
#include "compile/spectrum/curves.h"
#include "scene/scene.h"
#include "world/material_types.h"
#include "world/world.h"

// A triangle or sphere of the world itself whose material gives off light.
typedef struct {
    uint32_t primitive;
    Sides sides;
    bool is_textured;  // Then `radiance` is only an estimate, for choosing among lamps.
    float radiance[3]; // An emitter of no power is never sampled, and its density is 0.
    int32_t curve;
} Emitter;

// A medium that gives off light.
typedef struct {
    Box box;
    double radiance, power; // One of no power is never sampled.
} GlowingVolume;

typedef struct {
    const Object *light;
    Transform to_world;
} PlacedLight;

typedef struct {
    Scene *scene; // For its report and files.
    const Geometry *geometry;
    Curves *curves;
    const Emitter *emitters;
    size_t emitter_count;
    const PlacedLight *placed;
    size_t placed_count;
    const GlowingVolume *glows;
    size_t glow_count;
    const Object *environment; // May be NULL.
    Cache *cache;
    Digest emitter_digest; // Of the emitters, and of their primitives.
    Transform stage;       // Turns the environment's frame, where y is up, into the world's.
    bool catches_shadow;   // Whether there is a ground that shows only its shadow.
    bool choose_by_power;  // In place of the light tree, to measure what the tree gains.
    bool uses_mis;         // Bounces then find lights too.
} LightSources;

// `lights` keeps no pointer into the sources.
bool lights_build(const LightSources *sources, Pool *pool, Lights *lights);
// Safe on a zeroed one.
void lights_free(Lights *lights);
