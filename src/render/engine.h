// What does the work: threads, the kernel for an instruction set, each thread's workspace, any
// GPU, and the denoiser. All are made when first needed, and kept for later renders.
#pragma once

#include "base/pool.h"
#include "base/report.h"
#include "kernel/kernel.h"
#include "render/develop/denoiser.h"
#include "render/device_choice.h"

typedef struct {
    _Alignas(64) SampleId ids[LARGEST_BATCH];
    Sample samples[LARGEST_BATCH];
    SampleColor excess[LARGEST_BATCH], transmitted[LARGEST_BATCH];
    Ray rays[LARGEST_BATCH];
    union {
        Answer answers[LARGEST_BATCH];
        Survey surveys[LARGEST_BATCH];
        Guide guides[LARGEST_BATCH];
        TrainingVertex vertices[2 * LARGEST_BATCH];
        struct {
            PhotonStart photon_starts[LARGEST_BATCH];
            Photon photons[2 * LARGEST_BATCH];
        };
    };
    _Alignas(64) char kernel[];
} Workspace;

// A zeroed Engine has the default settings.
typedef struct {
    int threads;          // 0 for all that the process may use.
    uint32_t batch;       // 0 for the size that suits a level 2 cache.
    const Kernel *kernel; // NULL for the fastest.
    DeviceChoice device;

    Pool *pool;
    Workspace **workspaces; // One for each of the pool's threads.
    AlbedoTables *albedo;
    const Kernel *albedo_kernel; // Which one filled them,
    int32_t albedo_flags;        // for materials with which flags.
    Denoiser *denoiser;
    char denoiser_problem[320]; // Empty unless it would not start.
    Denoiser *gpu_denoiser;     // On the device's GPU. It is tried for only once.
    bool has_tried_gpu_denoiser;
    bool has_offered_denoiser; // The user has been told how to get it.
} Engine;

// How work that is shared among the threads has ended.
typedef enum { WORK_DONE, WORK_CANCELLED, WORK_OUT_OF_MEMORY } WorkOutcome;

bool engine_set(Engine *engine, const char *name, const char *value, Report *report);

// Makes the pool and the workspaces ready, and a device that was asked for by name.
bool engine_start(Engine *engine, Report *report);

const Kernel *engine_kernel(const Engine *engine);
int engine_threads(const Engine *engine);
uint32_t engine_batch(const Engine *engine);

// Those that materials with the flags need, as that kernel computes them. They last until the next
// call. NULL after a report.
const AlbedoTables *engine_albedo(Engine *engine, const Kernel *kernel, int32_t flags,
                                  Report *report);

// Starts the denoiser, or tries to, on the first call. The engine must have started.
bool engine_has_denoiser(Engine *engine);

// For an engine that has a denoiser. With `on_device`, it runs on the open device's GPU if the
// library has code for that and nothing goes wrong there. False after a report.
bool engine_denoise(Engine *engine, bool on_device, const Denoising *work, Report *report);

void engine_free(Engine *engine);
