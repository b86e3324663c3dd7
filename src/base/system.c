#include "base/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

enum { LINE_SIZE = 512 };

// The rest of the file's first line that starts with `prefix`, or "".
static void read_line(const char *path, const char *prefix, char rest[LINE_SIZE]) {
    rest[0] = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    for (char line[LINE_SIZE]; !rest[0] && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            snprintf(rest, LINE_SIZE, "%s", line + strlen(prefix));
    }
    fclose(file);
}

static size_t status_bytes(const char *name) {
    char kilobytes[LINE_SIZE];
    read_line("/proc/self/status", name, kilobytes);
    return strtoul(kilobytes, NULL, 10) * 1024;
}

// getrusage would count the peak of the process that started this one too.
size_t system_peak_bytes(void) {
    return status_bytes("VmHWM:");
}

size_t system_mapped_bytes(void) {
    return status_bytes("VmSize:");
}

// A quota is CPU time for each period; "max" or -1 stands for none.
static long limit_by_quota(long cpus, long quota, long period) {
    long allowed = quota > 0 && period > 0 ? (quota + period - 1) / period : cpus;
    return allowed < cpus ? allowed : cpus;
}

static long limit_by_control_groups(long cpus) {
    // Version 2: the process's group, and each one above it, may have a quota.
    char group[LINE_SIZE], quota[LINE_SIZE], period[LINE_SIZE];
    read_line("/proc/self/cgroup", "0::", group);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], *rest;
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group);
        read_line(path, "", quota);
        long microseconds = strtol(quota, &rest, 10);
        cpus = limit_by_quota(cpus, microseconds, strtol(rest, NULL, 10));
    }
    // Version 1, as a container sees it.
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", quota);
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", period);
    return limit_by_quota(cpus, strtol(quota, NULL, 10), strtol(period, NULL, 10));
}

int system_cpu_count(void) {
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
    return cpus > 1 ? (int)limit_by_control_groups(cpus) : 1;
}

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

// The advice covers whole pages. If it split malloc's mapping, realloc would have to copy.
void system_prefer_huge_pages(void *memory, size_t bytes) {
    if (bytes < HUGE_PAGE)
        return;
    size_t lead = (size_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - lead, lead + bytes, MADV_HUGEPAGE);
}

void *system_alloc_large(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes ? bytes : 1))
        return NULL;
    system_prefer_huge_pages(memory, bytes);
    return memory;
}

// The folder of the program or shared library that holds this code, or NULL. The caller frees it.
static char *own_folder(void) {
    Dl_info info;
    struct link_map *self;
    if (!dladdr1(IRRADIA_BIN_TO_LIB, &info, (void **)&self, RTLD_DL_LINKMAP))
        return NULL;
    char *path = realpath(*self->l_name ? self->l_name : "/proc/self/exe", NULL);
    if (path)
        *strrchr(path, '/') = '\0';
    return path;
}

// No path is compiled in, so an installation can be moved.
void *system_open_own_library(const char *own_path, const char *name) {
    const char *const places[] = {".", IRRADIA_BIN_TO_LIB};
    char *folder = own_folder(), path[PATH_MAX];
    void *library = NULL;
    for (size_t i = 0; folder && !library && i < sizeof places / sizeof *places; i++)
        if (snprintf(path, sizeof path, "%s/%s/%s", folder, places[i], own_path) < PATH_MAX)
            library = dlopen(path, RTLD_NOW);
    free(folder);
    return library ? library : dlopen(name, RTLD_NOW);
}
