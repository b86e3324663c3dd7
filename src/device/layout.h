// What the host and a GPU's kernels agree on. Both have 64-bit pointers and the same alignments.
#pragma once

#include "device/order.h"

typedef enum {
#define KERNEL(name, registers) KERNEL_##name,
#include "device/kernel_list.h"
    FIRST_SHADING_KERNEL, // Add a MaterialType.
    KERNEL_COUNT = FIRST_SHADING_KERNEL + MATERIAL_TYPE_COUNT
} KernelName;

// A *track* holds the state of one path at a time, and takes a new sample when that has ended.
// Queues list tracks by number. The first are one for each type of material.
typedef enum {
    QUEUE_GROUND = MATERIAL_TYPE_COUNT,
    QUEUE_MISSED,
    QUEUE_SCATTERED,
    QUEUE_SHADOWED,
    QUEUE_SHADED, // All that have been shaded, whether or not they have a shadow ray.
    // These four are filled for the next step.
    QUEUE_ALIVE,
    QUEUE_ENTERING, // To walk under a surface.
    QUEUE_RESUMED,  // To take another branch.
    QUEUE_FREE,
    QUEUE_COUNT
} QueueName;

// An odd number of a GPU's cache lines, so that tracks spread over the cache.
enum { TRACK_BYTES = 11 * 128 };

// What a sample comes to.
typedef union {
    struct {
        _Alignas(16) Sample sample;
        SampleColor excess, transmitted;
    };
    Guide guide;
} SampleResult;

// The host reads this only now and then. Kernels take their counts from it.
typedef struct {
    uint32_t counts[QUEUE_COUNT], next_counts[QUEUE_COUNT];
    uint32_t rays_taken[2]; // By tracing threads: of the living paths', and of the shadow rays.
    // The paths that start in this step have these samples, and are the last in QUEUE_ALIVE.
    uint32_t first_fresh_sample, fresh_count;
    Tally tally;
    _Alignas(16) int32_t camera_solids[4], camera_media[4]; // If camera_is_one_point.
} Counters;

// In a GPU's constant memory. All pointers are the device's own.
typedef struct {
    World world; // Its tree is a compact one.
    PhotonMap photons;
    Learned learned;
    const AlbedoTables *albedo;
    float clamp, white;
    bool has_photons, has_learned, has_excess, has_transmitted, notes_finish;
    DeviceTask task;

    PixelOrder *orders;
    uint32_t order_count, sample_count;
    SampleResult *results; // For each sample, in the orders' order.
    void *tracks;
    uint32_t track_count;
    uint32_t *queues; // Each has room for every track.
    Counters *counters;
} Constants;

// One of a launch's threads.
typedef struct {
    const Constants *constants;
    uint32_t index;
    uint32_t argument; // The same for all of them.
} Thread;

// The argument of the kernel `locate`.
enum { LOCATE_EACH_PATH, LOCATE_CAMERA };

// Whether the task's paths must know which solids and media they are in.
static inline bool needs_locating(const World *world, DeviceTask task) {
    return (task == TASK_LIGHT || task == TASK_DENOISER_GUIDES) &&
           world_has(world, IS_SOLID | HAS_MEDIUM);
}

// If so, shadow rays may take more than one trace, which is left to the kernel `attenuate`.
static inline bool attenuates_shadows(const World *world) {
    return world_has(world, MAY_BE_CLEAR | HAS_MEDIUM);
}
