#include "render/develop/denoiser.h"

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "base/system.h"
#include "image/color.h"

#define LIBRARY_NAME "libOpenImageDenoise.so.2"

// The library's own constants.
enum { DEVICE_CPU = 1, FORMAT_FLOAT3 = 3, QUALITY_FAST = 4, FIRST_VERSION_WITH_FAST = 20300 };

// The library keeps within this by working in tiles. They overlap, so smaller ones take longer.
enum { MOST_MEGABYTES = 512 };

// Its functions, under their own names. Devices, filters and buffers are opaque.
typedef struct {
    void *(*oidnNewDevice)(int type);
    void (*oidnSetDeviceInt)(void *device, const char *name, int value);
    int (*oidnGetDeviceInt)(void *device, const char *name);
    void (*oidnCommitDevice)(void *device);
    int (*oidnGetDeviceError)(void *device, const char **message);
    void (*oidnReleaseDevice)(void *device);
    void *(*oidnNewFilter)(void *device, const char *type);
    void (*oidnSetFilterInt)(void *filter, const char *name, int value);
    void (*oidnSetFilterFloat)(void *filter, const char *name, float value);
    void (*oidnSetFilterProgressMonitorFunction)(void *filter, bool (*goes_on)(void *, double),
                                                 void *user);
    void (*oidnSetSharedFilterImage)(void *filter, const char *name, const void *pixels, int format,
                                     size_t width, size_t height, size_t offset,
                                     size_t pixel_stride, size_t row_stride);
    void (*oidnCommitFilter)(void *filter);
    void (*oidnExecuteFilter)(void *filter);
    void (*oidnReleaseFilter)(void *filter);

    // Only a GPU needs these.
    void *(*oidnNewCUDADevice)(const int *indices, void *const *streams, int count);
    void *(*oidnNewBuffer)(void *device, size_t bytes);
    void (*oidnWriteBuffer)(void *buffer, size_t offset, size_t bytes, const void *from);
    void (*oidnReadBuffer)(void *buffer, size_t offset, size_t bytes, void *to);
    void (*oidnReleaseBuffer)(void *buffer);
    void (*oidnSetFilterImage)(void *filter, const char *name, void *buffer, int format,
                               size_t width, size_t height, size_t offset, size_t pixel_stride,
                               size_t row_stride);
} Functions;

struct Denoiser {
    Functions call;
    pid_t process; // The one that has the device's threads. A child of fork has none of them.
    int gpu, threads;
    void *device;
    void *filters[SIGNAL_COUNT]; // They are kept, since one of the same size is ready at once.
};

// It is never closed, because its threads outlive its devices.
static void *open_library(void) {
    const char *named = secure_getenv("IRRADIA_DENOISER");
    if (named && *named)
        return dlopen(named, RTLD_NOW);
    return system_open_own_library("irradia-denoiser/" LIBRARY_NAME, LIBRARY_NAME);
}

static bool find_functions(void *library, bool for_gpu, Functions *call) {
#define FIND(name) (*(void **)&call->name = dlsym(library, #name))
    return FIND(oidnNewDevice) && FIND(oidnSetDeviceInt) && FIND(oidnGetDeviceInt) &&
           FIND(oidnCommitDevice) && FIND(oidnGetDeviceError) && FIND(oidnReleaseDevice) &&
           FIND(oidnNewFilter) && FIND(oidnSetFilterInt) && FIND(oidnSetFilterFloat) &&
           FIND(oidnSetFilterProgressMonitorFunction) && FIND(oidnSetSharedFilterImage) &&
           FIND(oidnCommitFilter) && FIND(oidnExecuteFilter) && FIND(oidnReleaseFilter) &&
           (!for_gpu ||
            (FIND(oidnNewCUDADevice) && FIND(oidnNewBuffer) && FIND(oidnWriteBuffer) &&
             FIND(oidnReadBuffer) && FIND(oidnReleaseBuffer) && FIND(oidnSetFilterImage)));
#undef FIND
}

// NULL if all went well since the last call.
static const char *complaint_of(const Denoiser *denoiser) {
    const char *message = NULL;
    if (denoiser->call.oidnGetDeviceError(denoiser->device, &message) == 0)
        return NULL;
    return message ? message : "it gave no reason";
}

// Returns NULL, or what is wrong.
static const char *start(Denoiser *denoiser, int gpu, int threads) {
    const Functions *call = &denoiser->call;
    *denoiser = (Denoiser){.process = getpid(), .gpu = gpu, .threads = threads};
    void *library = open_library();
    if (!library || !find_functions(library, gpu != DENOISER_ON_CPU, &denoiser->call))
        return dlerror();
    if (gpu != DENOISER_ON_CPU) {
        denoiser->device = call->oidnNewCUDADevice(&gpu, (void *[]){NULL}, 1);
    } else if ((denoiser->device = call->oidnNewDevice(DEVICE_CPU))) {
        call->oidnSetDeviceInt(denoiser->device, "numThreads", threads);
        call->oidnSetDeviceInt(denoiser->device, "setAffinity", false);
    }
    if (denoiser->device)
        call->oidnCommitDevice(denoiser->device);
    return complaint_of(denoiser);
}

Denoiser *denoiser_start(int gpu, int threads, char *problem, size_t problem_size) {
    Denoiser *denoiser = calloc(1, sizeof *denoiser);
    const char *why = denoiser ? start(denoiser, gpu, threads) : "out of memory";
    if (!why)
        return denoiser;
    snprintf(problem, problem_size,
             "Open Image Denoise is not available (%.200s); to get it, run scripts/setup or see "
             "docs/denoising.md",
             why);
    denoiser_stop(denoiser);
    return NULL;
}

static void release_filters(Denoiser *denoiser) {
    for (size_t i = 0; i < COUNT_OF(denoiser->filters); i++) {
        if (denoiser->filters[i])
            denoiser->call.oidnReleaseFilter(denoiser->filters[i]);
        denoiser->filters[i] = NULL;
    }
}

static void release(Denoiser *denoiser) {
    release_filters(denoiser);
    if (denoiser->device)
        denoiser->call.oidnReleaseDevice(denoiser->device);
}

void denoiser_stop(Denoiser *denoiser) {
    if (denoiser && denoiser->process == getpid())
        release(denoiser);
    free(denoiser);
}

static void *make_filter(const Denoiser *denoiser, Signal signal) {
    const Functions *call = &denoiser->call;
    void *filter = call->oidnNewFilter(denoiser->device, "RT");
    if (!filter)
        return NULL;
    call->oidnSetFilterInt(filter, "maxMemoryMB", MOST_MEGABYTES);
    // "srgb" leaves values as they are, with no transfer curve.
    call->oidnSetFilterInt(filter, signal == SIGNAL_SHARE ? "srgb" : "hdr", true);
    if (signal != SIGNAL_LIGHT &&
        call->oidnGetDeviceInt(denoiser->device, "version") >= FIRST_VERSION_WITH_FAST)
        call->oidnSetFilterInt(filter, "quality", QUALITY_FAST);
    return filter;
}

enum { BIN_SIDE = 16 };

static double mean_luminance(const Denoising *work, int left, int top) {
    double sum = 0, count = 0;
    for (int y = top; y < top + BIN_SIDE && y < work->height; y++) {
        for (int x = left; x < left + BIN_SIDE && x < work->width; x++, count++) {
            size_t place = (size_t)y * (size_t)work->width + (size_t)x;
            const float *color = work->noisy.first + place * work->noisy.stride / sizeof(float);
            sum += color_luminance(vec3_load(color));
        }
    }
    return sum / count;
}

// Over the bins that are brighter than `black`, or 0 if none is.
static double geometric_mean_luminance(const Denoising *work, double black) {
    double sum = 0, count = 0;
    for (int top = 0; top < work->height; top += BIN_SIDE) {
        for (int left = 0; left < work->width; left += BIN_SIDE) {
            double luminance = mean_luminance(work, left, top);
            if (luminance > black && isfinite(luminance)) {
                sum += log(luminance);
                count++;
            }
        }
    }
    return count > 0 ? exp(sum / count) : 0;
}

// The network was trained on pictures that are exposed to middle grey. The library's own meter
// takes all below a fixed level for black, so it fails in small units. Here that level is relative.
static float input_scale(const Denoising *work) {
    const double middle_grey = 0.18, black_share = 1e-6;
    double typical =
        geometric_mean_luminance(work, black_share * geometric_mean_luminance(work, 0));
    return typical > 0 ? (float)clamp(middle_grey / typical, FLT_MIN, 1 / FLT_MIN) : 1;
}

static bool goes_on(void *work, __attribute__((unused)) double fraction) {
    return !*((const Denoising *)work)->is_cancelled;
}

static size_t bytes_of(const Denoising *work, Triples image) {
    return ((size_t)work->width * (size_t)work->height - 1) * image.stride + sizeof(float[3]);
}

// A GPU cannot read the host's memory, so it gets a copy. Returns the buffer that holds that, or
// NULL.
static void *set_image(const Denoiser *denoiser, void *filter, const Denoising *work,
                       const char *name, Triples image) {
    const Functions *call = &denoiser->call;
    size_t width = (size_t)work->width, height = (size_t)work->height;
    if (denoiser->gpu == DENOISER_ON_CPU) {
        call->oidnSetSharedFilterImage(filter, name, image.first, FORMAT_FLOAT3, width, height, 0,
                                       image.stride, 0);
        return NULL;
    }
    void *buffer = call->oidnNewBuffer(denoiser->device, bytes_of(work, image));
    if (buffer) {
        call->oidnWriteBuffer(buffer, 0, bytes_of(work, image), image.first);
        call->oidnSetFilterImage(filter, name, buffer, FORMAT_FLOAT3, width, height, 0,
                                 image.stride, 0);
    }
    return buffer;
}

static void run_filter(const Denoiser *denoiser, void *filter, const Denoising *work) {
    enum { COLOR, ALBEDO, NORMAL, OUTPUT, IMAGE_COUNT };
    const Functions *call = &denoiser->call;
    const char *const names[IMAGE_COUNT] = {"color", "albedo", "normal", "output"};
    const Triples images[IMAGE_COUNT] = {work->noisy, work->albedo, work->normal, work->result};
    void *buffers[IMAGE_COUNT];
    for (int i = 0; i < IMAGE_COUNT; i++)
        buffers[i] =
            images[i].first ? set_image(denoiser, filter, work, names[i], images[i]) : NULL;
    if (work->signal != SIGNAL_SHARE)
        call->oidnSetFilterFloat(filter, "inputScale", input_scale(work));
    call->oidnSetFilterProgressMonitorFunction(filter, goes_on, (void *)work);
    call->oidnCommitFilter(filter);
    call->oidnExecuteFilter(filter);
    if (buffers[OUTPUT])
        call->oidnReadBuffer(buffers[OUTPUT], 0, bytes_of(work, work->result),
                             (float *)work->result.first);
    for (int i = 0; i < IMAGE_COUNT; i++)
        if (buffers[i])
            call->oidnReleaseBuffer(buffers[i]);
}

bool denoiser_run(Denoiser *denoiser, const Denoising *work, Report *report) {
    const char *problem =
        denoiser->process == getpid() ? NULL : start(denoiser, denoiser->gpu, denoiser->threads);
    if (problem)
        return report_error(report, NOWHERE, "it did not start again: %s", problem);
    void **filter = &denoiser->filters[work->signal];
    if (*filter || (*filter = make_filter(denoiser, work->signal)))
        run_filter(denoiser, *filter, work);
    const char *why = complaint_of(denoiser);
    if (*work->is_cancelled)
        report_set_cancelled(report);
    else if (why)
        report_set_error(report, NOWHERE, "%s", why);
    if (why) // A half-made filter is of no use, and saving the picture may need its memory.
        release_filters(denoiser);
    return report_ok(report);
}
