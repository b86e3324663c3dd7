// Materials, as the kernel reads them.
#pragma once

#include "world/material_types.h"
#include "world/textures.h"

enum {
    EMITS_FRONT = 1 << 0,
    EMITS_BACK = 1 << 1,
    IS_UNLIT = 1 << 2, // Its emission is a colour to show, so it is not sampled as a lamp.
    HAS_ALPHA = 1 << 3,
    HIDES_BACK = 1 << 4,
    HAS_TEXTURES = 1 << 5,
    HAS_NORMAL_MAP = 1 << 6,
    HAS_BUMP = 1 << 7,
    HAS_COAT_MAP = 1 << 8,
    USES_TANGENT = 1 << 9,
    TANGENT_FROM_UV2 = 1 << 10,
    IS_SOLID = 1 << 11,    // Light can enter it, and paths keep track of being inside.
    IS_UNNESTED = 1 << 12, // Its index is a ratio, whatever is around it.
    ABSORBS = 1 << 13,
    MAY_BE_CLEAR = 1 << 14,
    IS_GROUND = 1 << 15, // The camera sees only the shadow on it.
    IS_MIX = 1 << 16,
    NEEDS_ALBEDO = 1 << 17,
    HAS_CURVES = 1 << 18, // One of its inputs has a measured spectrum.
    DISPERSES = 1 << 19,
    SHARES_INDEX = 1 << 20, // A mix whose solids have different indices, and take its own instead.
    FOLLOWS_FILE = 1 << 21, // Its medium moves with its file, so each pose has its own record.
    MAY_FOCUS = 1 << 22,    // It may have a lobe sharp enough to throw a caustic.
    PARTS_MEDIA = 1 << 23,  // It names the media on both its sides.
    HAS_MEDIUM = 1 << 24,   // On either side. The scene has this flag for the stage's too.
    ENCLOSES_MEDIUM = 1 << 25, // It names no medium outside, so the shape is taken to be closed.
    IS_INVISIBLE = 1 << 26,
    HAS_SUBSURFACE = 1 << 27,
    IS_UNDERSIDE = 1 << 28, // It shades the exits of another material's subsurface walks.
    IS_ABSENT = 1 << 29,    // Its alpha leaves nothing of it, and it bounds no medium.
    EMITS_THROUGH_COAT = 1 << 30,
    EMITS = EMITS_FRONT | EMITS_BACK,
    HAS_INTERIOR = IS_SOLID | HAS_MEDIUM | HAS_SUBSURFACE // Paths must find its back to leave.
};

// A reflection that is rougher than this throws no caustic: light sampling finds its light.
#define FOCUS_ROUGHNESS 0.3f

typedef struct {
    int32_t type; // The MaterialType that shades it.
    int32_t flags;
    uint32_t first_input; // A mix has its materials' numbers as the `texture` of its first two.
    uint32_t traits;
} Material;

// What a material of any type may have. Most have none of it, and share record 0, which is also
// air.
typedef struct {
    Input emission, back_emission; // They differ only in a mix whose two sides glow unlike.
    Input alpha, normal, bump;
    float alpha_cutoff, normal_strength;
    float bump_step, bump_length; // The longest steps that resolve the bumps: in UV, and in space.
    int32_t priority;
    float absorption[3], ior;  // Absorption is for each unit of length.
    float absorption_distance; // After which what is left of white light has a smooth spectrum,
    int32_t absorption_curve;  // or this one.
    int32_t ior_curve;
    int32_t is_right_handed; // Its normal map's green runs along normal x u, and not along v.
    // The media on its sides, as in kernel/medium/surroundings.h. 0 where it names none.
    int32_t inside_key, outside_key;
    uint32_t underside;  // A material's number, where it has subsurface scattering.
    int32_t hides_front; // As well as its back.
    // The coat over its emission: what a whole one reflects head-on, and its strength.
    float coat_head_on;
    Input coat;
    int32_t has_relief_on_both_sides;
} Traits;

enum { MOST_TRAITS = 1 << 24 };

typedef struct {
    float low, high;
} Range;

typedef struct {
    BUFFER(Material) records;
    BUFFER(Input) inputs;
    BUFFER(Traits) traits;
    // For each record: its position from 1 among the scene's "materials", or else one after them.
    BUFFER(uint32_t) ids;
    Range ranges[MATERIAL_TYPE_COUNT][MOST_INPUTS]; // What textured inputs are held to.
    int32_t all_flags;
    uint32_t id_count;
    uint32_t object_count; // The records that stand for the scene's own materials.
} Materials;
