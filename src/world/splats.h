// Gaussian splats, as the kernel reads them. Rays find them in trees of their own, which are in the
// captures' own coordinates. For numbering and framing, each splat is also one of the geometry's
// spheres, in a prototype whose tree is empty.
#pragma once

#include "bvh/bvh.h"

// These three are the usual splatting's (Kerbl et al. 2023, "3D Gaussian splatting for real-time
// radiance field rendering").
#define LEAST_SPLAT_ALPHA (1.f / 255)
#define MOST_SPLAT_ALPHA 0.99f
enum { MOST_HARMONICS = 16 };

// Unused lanes have NaN for a reach.
typedef struct {
    _Alignas(BVH_LINE) uint32_t numbers[BVH_WIDTH]; // Within the capture.
    float centers[3][BVH_WIDTH];
    float to_unit[3][3][BVH_WIDTH]; // Takes the splat to one with a deviation of 1 all round.
    float reach_squared[BVH_WIDTH]; // There, where its alpha falls to the least.
} SplatLeaf;

// One term of a splat's colour: red, green and blue, in steps of 1 / HARMONIC_STEPS. The first is
// the constant colour, and any others multiply the spherical harmonics.
typedef struct {
    _Alignas(8) int16_t channels[4];
} Harmonic;

enum { HARMONIC_STEPS = 4096 };

// The splats of one shape.
typedef struct {
    Link root;
    uint32_t first_harmonic, harmonic_count; // The count is for each splat.
} Capture;

// An instance of one.
typedef struct {
    Capture capture;
    uint32_t instance, first_primitive;
    float shift[3]; // Of the capture's zero, in the prototype.
    float strength;
} PlacedCapture;

typedef struct {
    BUFFER(char) lines; // Of every capture's tree.
    BUFFER(Harmonic) harmonics;
    BUFFER(Capture) captures;
    uint64_t contents; // A digest of what those three were made from.

    BUFFER(PlacedCapture) placed;
    BUFFER(char) top_lines; // A tree over those, whose leaves hold only their numbers.
    Link top;
} Splats;
