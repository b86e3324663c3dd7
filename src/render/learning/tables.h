// What is learned from the steps in each cell. Each file beside this fills one part of the tables.
#pragma once

#include "render/learning/cells.h"

// The radiance that leaves a node's points.
typedef struct {
    float count;
    float direct, indirect;              // The means,
    float all_squares, indirect_squares; // and the mean squares.
} NodeLight;

// A Learned, and the memory that it points to.
typedef struct {
    Learned learned;
    Cells cells;
    LearnedCell *records;
    DirectionTable *bounces, *skies;
    float *visibilities;
} Tables;

// What those files go by. Light is in units of the picture's mean, so that floats hold its squares.
typedef struct {
    const World *world;
    const TrainingPaths *paths;
    const NodeLight *light;  // For each node.
    float to_unit;           // Multiplies the steps' light.
    uint32_t round;          // The latest.
    Portals earlier_portals; // The last round's.
    bool is_last; // Otherwise the tables are for more training, and must leave room to explore.
} Evidence;

// Of the samples that met a surface or scattered in a medium.
double mean_light(const TrainingPaths *paths);

// The effective sample size: how many equal paths would tell as much about the light as these do.
double effective_paths(const TrainingPaths *paths);

// For each node. The caller frees it. NULL when memory is out.
NodeLight *measure_light(const TrainingPaths *paths, const Cells *cells, float to_unit);

// Of the latest round's samples that start on a matte surface or in a medium, relative to their
// pixels' likely values.
typedef struct {
    double variance;
    double common_variance; // With that of a few lucky paths held to a limit.
    double medium_variance; // The part of that which starts in a medium.
    double lucky_share;     // Of the light, that those paths found from a surface.
    double bounced_share;   // Of the light, that came by another vertex.
} Noise;

Noise measure_noise(const Evidence *evidence);

void learn_branching(const Evidence *evidence, Noise noise, Tables *tables);

void learn_portals(const Evidence *evidence, Pool *pool, Tables *tables);

// In solid angle, of a direction toward a random point of the portal.
static inline double portal_density(const Portal *portal, Vec3 origin, Vec3 direction) {
    Vec3 start = vec3_sub(origin, vec3_load(portal->center)), normal = vec3_load(portal->normal);
    double cosine = vec3_dot(direction, normal), t = -vec3_dot(start, normal) / cosine;
    Vec3 crossing = vec3_add(start, vec3_scale(direction, t));
    bool is_inside = t > 0 && fabs(vec3_dot(crossing, vec3_load(portal->duals[0]))) <= 1 &&
                     fabs(vec3_dot(crossing, vec3_load(portal->duals[1]))) <= 1;
    return is_inside ? t * t / (portal->area * fabs(cosine)) : 0;
}

// Each of these is false when memory is out. The first two need the portals.
bool learn_bounces(const Evidence *evidence, Tables *tables);
bool learn_sky(const Evidence *evidence, Tables *tables);
bool learn_light_kinds(const Evidence *evidence, Tables *tables);
bool learn_lamps(const Evidence *evidence, Tables *tables);

// The step after one, or NULL.
static inline const Step *next_step(const Step *step) {
    return step->next == NO_STEP ? NULL : step + step->next;
}

// What a step's bounce brought to the part of it that is matte. What the path found after the next
// step is far noisier than that step's cell's mean, which is used instead.
static inline float bounce_light(const Evidence *evidence, const Step *step) {
    const Step *next = next_step(step);
    float beyond =
        next ? next->direct * evidence->to_unit + evidence->light[next->node].indirect : 0;
    float reflected = next ? next->throughput / step->throughput * beyond : 0;
    return (step->emitted * evidence->to_unit + reflected) * step->matte;
}
