// The state of a batch of paths, split by job. Every array has one slot for each path.
//
// A stage is handed only the parts that it uses: first those that it reads, as const, and then
// those that it writes. wave.h holds one of each part, and path.h connects the stages.
#pragma once

#include "kernel/integrator/queue.h"
#include "kernel/sampling/sampler.h"
#include "kernel/surface/solids.h"

// Declares an array with a slot for each path.
#define PER_PATH(Type, name) _Alignas(LARGEST_BATCH > 1 ? 64 : 16) Type name[LARGEST_BATCH]

// What all the paths share. No stage changes it.
typedef struct {
    const World *world;
    const Job *job;
    const SampleId *ids;
    uint32_t count;
    uint32_t depth;  // Of the vertex that the paths are heading for, from 0 for the camera's rays.
    bool is_guiding; // The paths find the denoiser's guides, and so leave nothing to chance.
    bool is_of_photons; // They go from the lights, and not from the camera.
} Batch;

// The sampler's dimension for a decision, such as DIMENSION_LIGHT, at the current vertex.
INLINE uint32_t vertex_dimension(const Batch *batch, uint32_t decision) {
    return CAMERA_DIMENSIONS + batch->depth * DIMENSIONS_PER_VERTEX + decision;
}

// A path's history.
enum {
    BOUNCE_COUNT = NO_BOUNCE_LIMIT, // The low bits.
    IS_IN_PANE = 1 << 20,           // It has entered what may be a pane: see stage/panes.h.
    IS_BEHIND_PANE = 1 << 21,       // It has crossed one since it last turned.
    IS_CAUSTIC = 1 << 22,           // Since its last receiver, it has taken sharp bounces alone.
    LEFT_GROUND = 1 << 23,          // It brings the light that glass throws on the shadow's ground.
    HAS_SCATTERED = 1 << 24,        // The path has taken a lobe that is not a delta,
    SEES_INDIRECTLY = 1 << 25,      // and has bounced again since.
    IS_BLURRED = 1 << 26,           // It has taken a lobe too wide to show sharp reflections.
    IS_IN_GROOVE = 1 << 27,         // A shading normal has just reflected it into its own face.
    IS_DIVERTED = 1 << 28,          // It can no longer see the backdrop; see backdrop.h.
    IS_MIRRORED = 1 << 29,          // Glass has reflected it an odd number of times.
    IS_BRANCH = 1 << 30,            // It starts again at a vertex where a path has split.
};

// What a path carries from one vertex to the next.
typedef struct {
    float throughput[CHANNELS];
    float last_pdf; // Of its direction. 0 where no light sample could have taken the same way.
#if SPECTRAL
    int32_t wavelength_set, hero, is_alone; // As in Wavelengths.
#endif
    float last_point[3], last_normal[3]; // Where it last scattered, as a Receiver.
    // Undoes what refraction did to the throughput. For roulette's sake, it also undoes branching
    // and learned bounces, after which a path IS_DIVERTED.
    float eta_squared;
    int32_t history;
    uint32_t reversed_number, pixel_seed; // Its Sampler.
    float narrowness;  // Of its last receiver, if there are photons: see photon/share.h.
    int32_t last_cell; // Of its last Receiver, if anything has been learned.
    SolidKeys solids;  // The clear solids that it is inside.
} Path;

typedef struct {
    float direction[3], unused;
} Direction;

typedef struct {
    PER_PATH(Path, records);
    PER_PATH(Ray, rays);
    PER_PATH(SolidKeys, surroundings); // The media that the ray is in, if the world has any.
    PER_PATH(Direction, views);        // Of the path's first ray, if the world has glass.
    PER_PATH(Direction, into_pane);    // Of the ray by which a path that IS_IN_PANE came.
} PathState;

// Hits are sorted into a queue for each type of material, and these two.
enum { CLASS_GROUND = MATERIAL_TYPE_COUNT, CLASS_MISS, CLASS_COUNT };

// Light in the path's own channels. In RGB, it can be summed in the sample itself.
#if SPECTRAL
typedef struct {
    float color[CHANNELS];
} Radiance;
#else
typedef Sample Radiance;
#endif

typedef struct {
#if SPECTRAL
    PER_PATH(Radiance, sums); // Each joins its sample when the path has ended.
#endif
    PER_PATH(Radiance, revealed); // The share of the backdrop that was seen.
    // For paths that LEFT_GROUND: their light until then, with their count of bounces as alpha.
    PER_PATH(Sample, before_ground);
} Subtotals;

// Where the paths put what they find. The first three are the caller's arrays: see Job.
typedef struct {
    Sample *samples;
    SampleColor *excess, *transmitted;
    Subtotals *subtotals;
} RadianceState;

// The end of a shadow ray in a glowing medium, as its LightSample has it.
typedef struct {
    int32_t glow;
    float scale; // 0 for a ray to any other light.
} GlowTarget;

// Shadow rays. A path has at most one at a time.
typedef struct {
    PER_PATH(Ray, rays);
    PER_PATH(Hit, hits);
    PER_PATH(Radiance, pending);       // What the ray adds if it gets through.
    PER_PATH(SolidKeys, surroundings); // The media that it is in, if the world has any.
    PER_PATH(int32_t, solids);         // The key of the solid that it is in, if there are any.
    PER_PATH(Direction, into_pane);    // As a path has it, or zero if the ray is in no pane.
    PER_PATH(int32_t, faces);          // Of glass, that it has crossed. Only set once it has.
    PER_PATH(GlowTarget, targets);     // If any media glow.
    SlotQueue queue;                   // Of the rays that are yet to be traced.
    SlotQueue bright;                  // Those that got through with light above the clamp.
    bool is_for_backdrop; // What is pending is a grey share of the backdrop, and not light.
} ShadowState;

// Rays on their way through media, a segment at a time: see stage/segments.h.
typedef struct {
    PER_PATH(Ray, rays);          // With unit directions.
    PER_PATH(Hit, next);          // The boundary ahead,
    PER_PATH(Hit, crossed);       // and the one behind.
    PER_PATH(float, ends);        // The length of the whole ray.
    PER_PATH(SolidKeys, entered); // The shapes that it has gone into.
    SlotQueue under_way, at_boundary;
    SlotQueue in_matter; // Those under way whose segment is not empty.
} SegmentState;

// A vertex where a path has split, as it was on arrival.
typedef struct {
    Path path;
    Ray ray;
    Hit hit;
    SolidKeys surroundings;
    uint32_t depth, branches, taken;
    int32_t is_in_medium; // As a mask.
} Fork;

// Which of its fork's branches a path is.
typedef struct {
    uint32_t number, count;
    int32_t is_in_medium;
} Turn;

// A path's branches take turns in its own slot, so no other path can change how many it gets.
typedef struct {
    PER_PATH(Fork, forks[DEEPEST_FORKS]);
    PER_PATH(int32_t, fork_counts);
    PER_PATH(Turn, turns);          // For those in `resumed`.
    PER_PATH(float, pixel_scales);  // One over its pixel's expected value. 0 until that is known.
    PER_PATH(uint32_t, goes_on_at); // The latest depth for which a path in the slot was alive.
    SlotQueue forked;               // The slots that have branches still to take.
    SlotQueue resumed;              // Those that are about to take one.
} BranchState;

// What a photon carries besides its Path, whose throughput starts at 1 or less.
typedef struct {
    float flux; // For a throughput of 1.
    float path_share;
    int32_t tags, unused;
    float radiance, pdf; // These three are its CausticLight.
    int32_t is_delta, spare;
} PhotonPath;

// A random walk under a surface.
typedef struct {
    float scattering[CHANNELS], extinction[CHANNELS];
    float side;    // Of the surface, by which it went in.
    int32_t depth; // How many shapes it is inside.
    uint32_t stream, unused;
} Walk;

typedef struct {
    PER_PATH(Walk, records);
    PER_PATH(Ray, rays);
    PER_PATH(Hit, hits);
    SlotQueue entering, walking;
} WalkState;
