// The surface over one face of a cage: its limit surface, or else the flat triangle itself.
#pragma once

#include "compile/dicing/cage.h"

typedef enum {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV,
    ATTRIBUTE_UV2,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_ALPHA,
    ATTRIBUTE_DIRECTION, // Where a displacement of 1 takes the point.
    ATTRIBUTE_COUNT
} Attribute;

// What it does not have is 0.
typedef union {
    struct {
        float position[3], normal[3], uv[3], uv2[3], color[3], alpha[3], direction[3];
    };
    float attributes[ATTRIBUTE_COUNT][3];
} SurfacePoint;

// A place on a face. On a triangle or quad, s runs from the first corner to the second, and t to
// the last. Catmull-Clark's other faces are fans of sectors around their centre. Sector i has
// corner i at (1, 0), the next at (0, 1), and the centre at (0, 0).
typedef struct {
    double s, t;
    uint32_t sector;
} Site;

// Both must be in the same sector.
static inline Site site_between(Site a, Site b, double fraction) {
    return (Site){a.s + (b.s - a.s) * fraction, a.t + (b.t - a.t) * fraction, a.sector};
}

typedef struct {
    const Cage *cage;
    // For each of the cage's corners, what is added to its normal to make its direction. May be
    // NULL, and then there are no directions.
    const float *slants;
    LimitFace *limit;
    uint32_t first_corner, size;
} Patch;

// Start from one with only its first two members. False when memory is out.
bool patch_choose(Patch *patch, uint32_t face);
void patch_free(Patch *patch);

static inline bool patch_is_fan(const Patch *patch) {
    return patch->cage->scheme == SUBDIVISION_CATMULL_CLARK && patch->size != 4;
}

// Part of the way from a corner of the face to the next.
Site patch_edge_site(const Patch *patch, uint32_t corner, double fraction);

SurfacePoint patch_evaluate(const Patch *patch, Site site);
