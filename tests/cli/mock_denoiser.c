// Stands in for Open Image Denoise. It paints every picture grey, until the run of a filter that
// one of these variables names, counting from 1:
//
//   MOCK_FAILS_AT       It runs out of memory, that time and every later one.
//   MOCK_INTERRUPTS_AT  It sends its own process SIGINT, and goes on until it is cancelled.
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

enum { ERROR_OUT_OF_MEMORY = 4, ERROR_CANCELLED = 6 };

static int handle, error, runs;
static char *output;
static size_t output_count, output_stride;
static bool (*monitor)(void *user, double fraction);
static void *monitor_user;

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

void *oidnNewDevice(int type) {
    return &handle;
}

void *oidnNewFilter(void *device, const char *type) {
    return &handle;
}

int oidnGetDeviceInt(void *device, const char *name) {
    return 0;
}

int oidnGetDeviceError(void *device, const char **message) {
    int last = error;
    *message = error == ERROR_CANCELLED ? "execution was cancelled" : "the mock is out of memory";
    error = 0;
    return last;
}

void oidnSetSharedFilterImage(void *filter, const char *name, void *pixels, int format,
                              size_t width, size_t height, size_t offset, size_t pixel_stride,
                              size_t row_stride) {
    if (strcmp(name, "output") == 0) {
        output = pixels;
        output_count = width * height;
        output_stride = pixel_stride;
    }
}

void oidnSetFilterProgressMonitorFunction(void *filter, bool (*function)(void *, double),
                                          void *user) {
    monitor = function;
    monitor_user = user;
}

void oidnExecuteFilter(void *filter) {
    const float grey[3] = {0.25f, 0.25f, 0.25f};
    for (size_t i = 0; i < output_count; i++)
        memcpy(output + i * output_stride, grey, sizeof grey);
    runs++;
    if (number_in("MOCK_FAILS_AT") > 0 && runs >= number_in("MOCK_FAILS_AT"))
        error = ERROR_OUT_OF_MEMORY;
    if (runs == number_in("MOCK_INTERRUPTS_AT")) {
        kill(getpid(), SIGINT);
        while (!monitor || monitor(monitor_user, 0))
            usleep(1000);
        error = ERROR_CANCELLED;
    }
}

void oidnSetDeviceInt(void *device, const char *name, int value) {}
void oidnCommitDevice(void *device) {}
void oidnReleaseDevice(void *device) {}
void oidnSetFilterInt(void *filter, const char *name, int value) {}
void oidnSetFilterFloat(void *filter, const char *name, float value) {}
void oidnCommitFilter(void *filter) {}
void oidnReleaseFilter(void *filter) {}
// NOLINTEND(misc-unused-parameters)
