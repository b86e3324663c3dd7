// The kernel as the rest of the library sees it: one table of functions for each instruction set.
#pragma once

#include "kernel/trace/ray.h"
#include "world/learned.h"
#include "world/photons.h"
#include "world/world.h"

#if defined(ISA_GPU) // There, each thread has a batch of its own.
enum { LARGEST_BATCH = 1 };
#else
enum { LARGEST_BATCH = 4096 };
#endif

typedef struct AlbedoTables AlbedoTables;

// Linear light, premultiplied by how much of the background is covered.
typedef struct {
    float color[3], alpha;
} Sample;

// A colour that is kept beside a sample.
typedef struct {
    float color[3], padding;
} SampleColor;

// Room for what a batch lists as it goes. What does not fit is left out. `items` has room for one
// more, which idle lanes write to.
#define BATCH_LIST(Type)                                                                           \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef BATCH_LIST(PhotonSearch) PhotonSearches;
typedef BATCH_LIST(TrainingVertex) TrainingLog;

// What stays the same through a render, and then what a batch may have of its own.
typedef struct {
    const World *world;
    const AlbedoTables *albedo; // Needed where a material has NEEDS_ALBEDO.
    float clamp;                // Indirect light above this is excess. May be infinite.
    float white; // For the denoiser's guides: the radiance of sky or lamp that is an albedo of 1.
    bool notes_finish; // Guides get the roughness and metalness, in place of the albedo.

    const PhotonMap *photons; // NULL where paths find all the light themselves.
    PhotonSearches *searches; // If not NULL, gets the places where paths look for photons.
    const Learned *learned;   // May be NULL.
    TrainingLog *log; // If not NULL, gets the vertices of the paths. They must have `learned`.

    // Each of these is NULL, or has one item for each sample.
    const Ray *given_rays; // Unit, in place of the camera's. Each path draws its own time.
    SampleColor *excess;   // Gets the part of the sample's colour that is excess.
    // Gets the share of the backdrop that shows through glass and coloured media, which then count
    // as cover in alpha. Without it, alpha is lower by the mean of that share. Only for a scene
    // that may_transmit_backdrop.
    SampleColor *transmitted;
} Job;

// A caustic on the shadow's ground shows the backdrop too, and perhaps more than all of it.
static inline bool may_transmit_backdrop(const World *world, bool has_photons) {
    return !world->settings.shows_environment && world->settings.integrator != INTEGRATOR_SIMPLE &&
           (world->materials.all_flags &
            (MAY_BE_CLEAR | HAS_MEDIUM | (has_photons ? IS_GROUND : 0)));
}

typedef struct {
    uint32_t pixel;  // x in the low half, y in the high half.
    uint32_t number; // Which of the pixel's samples.
} SampleId;

// The work that samples took.
typedef struct {
    uint64_t rays;
    uint64_t shaded, shading_lanes; // Hits, and the lanes that were run for them.
} Tally;

static inline void tally_add(Tally *sum, Tally more) {
    *sum = (Tally){sum->rays + more.rays, sum->shaded + more.shaded,
                   sum->shading_lanes + more.shading_lanes};
}

// What a caller's own ray found.
typedef struct {
    float point[3], t; // t is infinite for a miss.
    float normal[3];
    uint32_t object;
    float uv[2];
    uint32_t primitive, material;
} Answer;

// What is at a pixel's centre.
typedef struct {
    float point[3], t; // A miss has an infinite t, and for a point its ray's direction, if any.
    float uv[2];
    uint32_t object, material;
    uint32_t part, primitive, instance, padding; // The primitive counts within the part.
} Survey;

// A sample's albedo and normal, for passes and for the denoiser.
typedef struct {
    float albedo[3], cover; // Cover is 1 for a surface, and 0 for the background.
    float normal[3], clear; // The share of the backdrop that shows through, where it is glass.
} Guide;

// Each costs a photon more rays, so it is made only where training has found a need for it.
typedef struct {
    bool for_solids; // That it starts inside, as under a lamp in a pool.
    bool for_copies; // Of its face, in the very same place.
} PhotonChecks;

// How many photons those checks have mattered to.
typedef struct {
    uint32_t in_solids, copies;
} PhotonFindings;

// Photons to be traced, and those that they leave. A path may leave several, or none.
typedef struct {
    const SampleId *ids;
    const PhotonStart *starts;
    uint32_t count;
    float radiance_limit;   // As in PhotonMap.
    bool skips_environment; // None of it is above that limit.
    PhotonChecks checks;
    PhotonFindings found;
    BATCH_LIST(Photon) left; // Their `start` counts from the batch's first.
} PhotonBatch;

// The same source with four wavelengths for channels. Kernel hands spectral jobs to it.
typedef struct {
    size_t workspace_size; // The greater of the two.
    Tally (*render)(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                    Sample *samples);
    void (*shoot)(void *workspace, const Job *job, PhotonBatch *batch);
} SpectralKernel;

// `workspace` is one thread's, of `spectral->workspace_size` bytes and aligned to 64. Counts are at
// most LARGEST_BATCH. A sample depends on the job and its own id, and on nothing else.
typedef struct {
    const char *name;
    size_t albedo_size;
    void (*fill_albedo)(AlbedoTables *tables, int32_t flags); // For materials with those flags.
    Tally (*render)(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                    Sample *samples);
    void (*shoot)(void *workspace, const Job *job, PhotonBatch *batch);
    // With `any_hit`, an answer's t only tells whether something was hit, and the rest is unset.
    void (*query)(void *workspace, const Job *job, const Ray *rays, uint32_t count, bool any_hit,
                  Answer *answers);
    // What is at the very centres of pixels, which are given as SampleId has them.
    void (*survey)(void *workspace, const Job *job, const uint32_t *pixels, uint32_t count,
                   Survey *surveys);
    // The albedo and normal of the first surface. Guides for the denoiser go on through mirrors and
    // clear glass to the first rough surface, take the sky as an albedo, and count a shadow on the
    // sky as cover.
    void (*guide)(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                  bool for_denoiser, Guide *guides);
    // Whether any of the samples' camera rays meets a surface or the boundary of a medium. The
    // shadow's ground does not count.
    bool (*sees_any)(void *workspace, const Job *job, const SampleId *ids, uint32_t count);
    const SpectralKernel *spectral;
} Kernel;

// The build has those that its processor family can run. Only `scalar` has the reference
// integrator.
extern const Kernel kernel_avx512, kernel_avx2, kernel_sse41, kernel_neon, kernel_scalar;
extern const SpectralKernel spectral_avx512, spectral_avx2, spectral_sse41, spectral_neon,
    spectral_scalar;
