#include "render/engine.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/system.h"

enum { USUAL_BATCH = 1024, MOST_THREADS = 4096, MOST_KERNELS = 4 };

// Those that this processor can run, fastest first. Returns how many.
static int list_kernels(const Kernel *kernels[MOST_KERNELS]) {
    int count = 0;
#ifdef HAS_avx512
    // VBMI2 comes with all the parts that are used, and marks processors from Ice Lake and Zen 4
    // on. Earlier ones slow their clocks for vectors this wide.
    if (__builtin_cpu_supports("avx512vbmi2"))
        kernels[count++] = &kernel_avx512;
#endif
#ifdef HAS_avx2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        kernels[count++] = &kernel_avx2;
#endif
#ifdef HAS_sse41
    if (__builtin_cpu_supports("sse4.1"))
        kernels[count++] = &kernel_sse41;
#endif
#ifdef HAS_neon
    kernels[count++] = &kernel_neon;
#endif
    kernels[count++] = &kernel_scalar;
    return count;
}

const Kernel *engine_kernel(const Engine *engine) {
    const Kernel *kernels[MOST_KERNELS];
    list_kernels(kernels);
    return engine->kernel ? engine->kernel : kernels[0];
}

int engine_threads(const Engine *engine) {
    return engine->threads ? engine->threads : system_cpu_count();
}

uint32_t engine_batch(const Engine *engine) {
    return engine->batch ? engine->batch : USUAL_BATCH;
}

static bool choose_kernel(Engine *engine, const char *name, Report *report) {
    const Kernel *kernels[MOST_KERNELS], *chosen = NULL;
    char names[64] = "auto";
    for (int i = 0, count = list_kernels(kernels); i < count; i++) {
        chosen = strcmp(name, kernels[i]->name) == 0 ? kernels[i] : chosen;
        snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", kernels[i]->name);
    }
    if (!chosen && strcmp(name, "auto") != 0)
        return report_error(report, NOWHERE,
                            "this processor has no instruction set '%s'; use one of %s", name,
                            names);
    engine->kernel = chosen;
    return true;
}

static void close_device(Engine *engine) {
    denoiser_stop(engine->gpu_denoiser);
    engine->gpu_denoiser = NULL;
    engine->has_tried_gpu_denoiser = false;
    choice_close(&engine->device);
}

static void stop(Engine *engine) {
    for (int i = 0; engine->workspaces && i < pool_threads(engine->pool); i++)
        free(engine->workspaces[i]);
    free(engine->workspaces);
    close_device(engine);
    pool_destroy(engine->pool);
    denoiser_stop(engine->denoiser);
    engine->denoiser = NULL;
    engine->workspaces = NULL;
    engine->pool = NULL;
}

static bool parse_count(const char *name, const char *text, int low, int high, int *count,
                        Report *report) {
    int64_t value;
    const char *end = parse_integer(text, &value);
    if (!end || *end || value < low || value > high)
        return report_error(report, NOWHERE, "'%s' must be a whole number from %d to %d, not '%s'",
                            name, low, high, text);
    *count = (int)value;
    return true;
}

bool engine_set(Engine *engine, const char *name, const char *value, Report *report) {
    int count;
    if (strcmp(name, "isa") == 0)
        return choose_kernel(engine, value, report);
    if (strcmp(name, "device") == 0) {
        close_device(engine);
        return choice_set(&engine->device, value, report);
    }
    if (strcmp(name, "local_rank") == 0) {
        close_device(engine);
        return parse_count(name, value, 0, INT_MAX, &engine->device.local_rank, report);
    }
    if (strcmp(name, "batch") == 0) {
        if (!parse_count(name, value, 1, LARGEST_BATCH, &count, report))
            return false;
        engine->batch = (uint32_t)count;
        return true;
    }
    if (strcmp(name, "threads") != 0)
        return report_error(report, NOWHERE,
                            "a context has no option '%s'; it has threads, device, local_rank, "
                            "isa, batch, strict and confine",
                            name);
    if (!parse_count(name, value, 0, MOST_THREADS, &count, report))
        return false;
    stop(engine);
    engine->threads = count;
    return true;
}

bool engine_start(Engine *engine, Report *report) {
    if (engine->pool)
        return true;
    const Kernel *kernels[MOST_KERNELS];
    size_t size = 0;
    for (int i = 0, count = list_kernels(kernels); i < count; i++)
        size = kernels[i]->spectral->workspace_size > size ? kernels[i]->spectral->workspace_size
                                                           : size;

    engine->pool = pool_create(engine_threads(engine));
    engine->workspaces = calloc((size_t)pool_threads(engine->pool), sizeof(Workspace *));
    bool ok = engine->pool && engine->workspaces;
    for (int i = 0; ok && i < pool_threads(engine->pool); i++) {
        engine->workspaces[i] = system_alloc_large(sizeof(Workspace) + size);
        ok = engine->workspaces[i];
    }
    if (!ok)
        report_set_no_memory(report);
    else if (engine->device.kind == DEVICE_CUDA) // So that its lack shows before a scene is read.
        ok = choice_device(&engine->device, false, engine->pool, report);
    if (!ok)
        stop(engine);
    return ok;
}

const AlbedoTables *engine_albedo(Engine *engine, const Kernel *kernel, int32_t flags,
                                  Report *report) {
    if (!engine->albedo && !(engine->albedo = system_alloc_large(kernel->albedo_size))) {
        report_set_no_memory(report);
        return NULL;
    }
    if (engine->albedo_kernel != kernel) {
        memset(engine->albedo, 0, kernel->albedo_size); // Idle lanes may read any of them.
        engine->albedo_flags = 0;
    }
    if (!(flags & NEEDS_ALBEDO)) // Then nothing reads the tables that the other flags ask for.
        flags = 0;
    kernel->fill_albedo(engine->albedo, flags & ~engine->albedo_flags);
    engine->albedo_flags |= flags;
    engine->albedo_kernel = kernel;
    return engine->albedo;
}

bool engine_has_denoiser(Engine *engine) {
    if (!engine->denoiser && !engine->denoiser_problem[0])
        engine->denoiser =
            denoiser_start(DENOISER_ON_CPU, pool_threads(engine->pool), engine->denoiser_problem,
                           sizeof engine->denoiser_problem);
    return engine->denoiser;
}

// Few builds of the library have code for GPUs, so nothing is said where it has none.
static Denoiser *gpu_denoiser(Engine *engine) {
    char problem[sizeof engine->denoiser_problem];
    if (!engine->has_tried_gpu_denoiser && engine->device.gpu != EMULATED_DEVICE)
        engine->gpu_denoiser = denoiser_start(engine->device.gpu, 0, problem, sizeof problem);
    engine->has_tried_gpu_denoiser = true;
    return engine->gpu_denoiser;
}

bool engine_denoise(Engine *engine, bool on_device, const Denoising *work, Report *report) {
    if (on_device && gpu_denoiser(engine)) {
        if (denoiser_run(engine->gpu_denoiser, work, report) ||
            report->failure == FAILURE_CANCELLED)
            return report_ok(report);
        char why[sizeof engine->denoiser_problem];
        snprintf(why, sizeof why, "%.200s", report->message);
        report_clear(report);
        report_notice(report, NOWHERE, "denoising failed on the GPU (%s); the CPU takes over", why);
        denoiser_stop(engine->gpu_denoiser);
        engine->gpu_denoiser = NULL;
    }
    return denoiser_run(engine->denoiser, work, report);
}

void engine_free(Engine *engine) {
    stop(engine);
    free(engine->albedo);
}
