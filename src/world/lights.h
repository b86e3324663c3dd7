// Lights, as the kernel reads them. Those that lanes gather are made of 16-byte
// rows.
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

enum {
    LAMP_TRIANGLE = 1 << 0,
    LAMP_SPHERE = 1 << 1,
    LAMP_PUNCTUAL = 1 << 2,
    LAMP_FRONT = 1 << 3, // The sides of a triangle that shine.
    LAMP_BACK = 1 << 4,
    LAMP_TEXTURED = 1 << 5,
    LAMP_SQUARED_FADE = 1 << 6,
    LAMP_PROFILED = 1 << 7,
    LAMP_GLOWING = 1 << 8, // A medium. Its `primitive` is the number of its Glow.
    LAMP_CURVE_SHIFT = 9,  // The bits from here up are the number of its Curve.
};

typedef struct {
    float normal[3], area;
    float edge1[3], near_squared; // Nearer than this, it is sampled by solid angle.
    float edge2[3], unused;
} TriangleLamp;

typedef struct {
    float axis[3], inverse_range; // 0 where it has no range.
    float edge_depth, fade_rate;  // In 1 - cosine, which stays exact in a narrow beam.
    float radius;
    int32_t profile;
} SpotLamp;

// A light that has a place. A point light is a spot whose fade never starts.
typedef struct {
    float position[3]; // A triangle's first corner.
    int32_t flags;
    float radiance[3]; // A punctual light's intensity.
    uint32_t primitive;
    union {
        TriangleLamp triangle;
        struct {
            float radius;
        } sphere;
        SpotLamp spot;
    };
} Lamp;

// A table that multiplies a punctual lamp's intensity. A direction (x, y, z) along its three axes
// has the place (x / z, y / z) if it is projected, and else its turns about the beam and half turns
// from it.
typedef struct {
    float right[3];
    int32_t first; // Of its texels.
    float up[3];
    int32_t width;
    float beam[3];
    int32_t height;
    float scale[2], offset[2]; // From a place to a column and a row.
    float margin;              // It is dark this far past the middles of its outer texels.
    int32_t is_projected, unused[2];
} LampProfile;

typedef struct {
    float color[3], unused;
} ProfileTexel;

typedef struct {
    BUFFER(LampProfile) records;
    BUFFER(ProfileTexel) texels;
} Profiles;

// Where some lamps are, and which way they shine: toward the unit direction w, with about
// clamp(beam . w + glow, 0, 1) of their peak intensity. A negative radius marks lamps that shine
// both ways, by |beam . w|.
typedef struct {
    float center[3], radius;
    float beam[3], glow;
} LampCluster;

// A cluster's distance is taken as sqrt(d^2 + (CLUSTER_SOFTENING * radius)^2), d being to its
// centre, so that it stays finite inside.
#define CLUSTER_SOFTENING 0.4f

// Four children take no more arithmetic than two levels of two, and half as many dependent loads.
enum { LAMP_NODE_WIDTH = 4 };

// A node divides a run of lamps among its children. Those that it does not need have no peak.
typedef struct {
    LampCluster child[LAMP_NODE_WIDTH];
    float slack[LAMP_NODE_WIDTH];  // A length that allows, in the beam, for lamps off the centre.
    float peak[LAMP_NODE_WIDTH];   // Intensity, relative to the greatest of them.
    int32_t link[LAMP_NODE_WIDTH]; // A node, or the complement of a lamp.
    int32_t first_lamp[LAMP_NODE_WIDTH]; // INT32_MAX for a child that is not needed.
} LampNode;

// Rows of `count` weights each, ready for drawing from. A row's sums rise from 0 to 1; guide[i] is
// the item in which i / count falls (Chen and Asau 1974).
typedef struct {
    BUFFER(float) sums;    // count + SUMS_PADDING to a row
    BUFFER(int32_t) guide; // count to a row
    int32_t count;
} Distribution;

enum { SUMS_PADDING = 3 }; // So that four sums can be loaded from any item.

// The lights that have a place.
typedef struct {
    BUFFER(Lamp) records;       // In the order of the tree's leaves.
    BUFFER(int32_t) of_emitter; // And then of each Glow. -1 for one that is never sampled.
    BUFFER(LampNode) nodes;
    LampCluster cluster; // Of them all, with its slack and peak as a LampNode has them.
    float slack, peak;
    Distribution by_power; // Empty, unless it takes the place of the tree.
} Lamps;

// A disk in the sky or, with no depth, parallel light.
typedef struct {
    float direction[3];
    float depth; // 1 - the cosine of its angular radius
    float sine;
    float radiance[3]; // Of parallel light, its irradiance.
    float weight;      // Its share of samples, among the distant lights.
    int32_t curve;
} Sun;

typedef enum { MAPPING_EQUIRECTANGULAR, MAPPING_EQUAL_AREA } Mapping;

typedef struct {
    float radiance[3];
    float density; // Of samples, over the unit square. It is filtered as the radiance is.
} PanoramaTexel;

// Draws a row of cells, and then a cell in that row.
typedef struct {
    Distribution rows, columns;
} CellTable;

// Leaves room for a path's weights within the range of floats.
#define MOST_RADIANCE 1e24f

// A picture of all directions. It is sampled in cells of 2^cell_shift texels a side.
typedef struct {
    Mapping mapping;
    int32_t width, height, cell_shift;
    int32_t curve;
    float scale; // Multiplies the texels' radiance.
    float peak;  // Of any channel of any texel.
    BUFFER(PanoramaTexel)
    texels; // With a border of one texel, which continues it across its edges.
    CellTable by_brightness;
    CellTable on_ground; // By what each cell gives to level ground. May be empty.
} Panorama;

typedef enum { ENVIRONMENT_NONE, ENVIRONMENT_GRADIENT, ENVIRONMENT_PANORAMA } EnvironmentForm;

typedef struct {
    EnvironmentForm form;
    float axes[3][3]; // Its x, y and z in the world.
    float bottom[3], top[3];
    int32_t curve;
    Panorama panorama;
    bool is_even;            // It has no bright spots.
    float weight;            // Its share of samples, among the distant lights.
    float ground_irradiance; // 0 unless it can be sampled exactly for the stage's ground.
} Environment;

typedef struct {
    bool is_empty;          // There is nothing to sample.
    uint32_t distant_count; // The environment and the suns: what a ray that escapes can see.
    Lamps lamps;
    Profiles profiles;
    Environment environment;
    bool follows_camera;    // The environment turns with the camera's azimuth,
    Vec3 front_axes[3];     // from these axes, which it has for a camera in front.
    BUFFER(Sun) suns;       // Disks, then parallel lights.
    float least_lamp_share; // Of samples, wherever lamps and distant lights both reach.
    float sky_beside_sun;   // Multiplies the environment's weight at a surface that faces a sun.
} Lights;

static inline bool has_only_lamps(const Lights *lights) {
    return lights->environment.weight == 0 && lights->suns.count == 0;
}
