// Everything that gives light, compiled for sampling: lamps, punctual lights, and the environment.
#pragma once

#include "base/pool.h"
#include "bvh/geometry.h"
#include "compile/spectrum/curves.h"
#include "scene/material_types.h"
#include "scene/scene.h"
#include "world/lights.h"

// A triangle or sphere of the world itself whose material gives off light.
typedef struct {
    uint32_t primitive;
    Sides sides;
    bool is_textured;  // Then `radiance` is only an estimate, for choosing among lamps.
    float radiance[3]; // An emitter of no power is never sampled, and its density is 0.
    int32_t curve;
} Emitter;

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
    const Object *environment; // May be NULL.
    Transform stage;           // Turns the environment's frame, where y is up, into the world's.
    Box bounds;                // Of the shapes, without planes.
    bool catches_shadow;       // Whether there is a ground that shows only its shadow.
    bool choose_by_power;      // In place of the light tree, to measure what the tree gains.
} LightSources;

typedef struct {
    Arena arena;
    bool is_empty;          // There is nothing to sample.
    uint32_t distant_count; // The environment and the suns: what a ray that escapes can see.

    Lamp *lamps; // In the order of the tree's leaves.
    uint32_t lamp_count;
    int32_t *lamp_of_emitter; // -1 for one that is never sampled.
    LampNode *nodes;
    LampCluster all_lamps;
    float all_lamps_slack, all_lamps_peak;
    Distribution by_power; // Empty, unless it takes the place of the tree.

    Environment environment;
    bool follows_camera; // The environment turns with the camera's azimuth,
    Vec3 front_axes[3];  // from these axes, which it has for a camera in front.
    Sun *suns;           // Disks, then parallel lights.
    uint32_t sun_count;
    float least_lamp_share; // Of samples, wherever lamps and distant lights both reach.
} Lights;

// `lights` keeps no pointer into the sources, but for the geometry's arrays.
bool lights_build(const LightSources *sources, Pool *pool, Lights *lights);
// Safe on a zeroed one.
void lights_free(Lights *lights);
