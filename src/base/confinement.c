#include "base/confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"

// The kernel asks for another try when anything on the machine is renamed while it follows "..".
static int open_beneath(int folder, const char *path, int flags) {
    enum { TRIES = 1000 };
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    for (int tries = 1;; tries++) {
        int file = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
        if (file >= 0 || errno != EAGAIN || tries == TRIES)
            return file;
    }
}

static char *new_place(const char *absolute) {
    char *place = malloc(strlen(absolute) + 1);
    if (place)
        path_find_place(absolute, place);
    return place;
}

// What is left of a path once it has reached the folder, or NULL if it never does.
static const char *part_inside(const Confinement *confinement, const char *absolute) {
    char place[PATH_MAX] = "";
    while (strcmp(place, confinement->spellings[0]) != 0 &&
           strcmp(place, confinement->spellings[1]) != 0) {
        if (!*absolute)
            return NULL;
        absolute = path_take_step(place, absolute);
    }
    absolute += strspn(absolute, "/");
    return *absolute ? absolute : ".";
}

int confined_open(const Confinement *confinement, const char *path, int flags) {
    if (!confinement_is_set(confinement))
        return open(path, flags | O_CLOEXEC);
    char absolute[PATH_MAX];
    if (!path_make_absolute(path, absolute))
        return -1;
    const char *inside = part_inside(confinement, absolute);
    if (inside)
        return open_beneath(confinement->folder, inside, flags);
    errno = EXDEV;
    return -1;
}

int confined_stat(const Confinement *confinement, const char *path, struct stat *status) {
    int file = confined_open(confinement, path, O_PATH);
    if (file < 0)
        return -1;
    int result = fstat(file, status);
    close(file);
    return result;
}

// The second opening finds out early whether the kernel can confine.
static int open_folder(const char *path) {
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    int again = open_beneath(folder, ".", O_PATH);
    close(folder);
    return again;
}

bool confinement_set(Confinement *confinement, const char *folder, Report *report) {
    char real[PATH_MAX], given[PATH_MAX];
    int opened =
        realpath(folder, real) && path_make_absolute(folder, given) ? open_folder(real) : -1;
    if (opened < 0)
        return report_error(report, NOWHERE, "cannot confine reading to '%s': %s", folder,
                            errno == ENOSYS ? "that needs Linux 5.6 or later" : strerror(errno));
    Confinement made = {{new_place(real), new_place(given)}, opened};
    if (!made.spellings[0] || !made.spellings[1]) {
        free(made.spellings[0]);
        free(made.spellings[1]);
        close(opened);
        return report_no_memory(report);
    }
    confinement_free(confinement);
    *confinement = made;
    return true;
}

void confinement_free(Confinement *confinement) {
    if (confinement->spellings[0])
        close(confinement->folder);
    free(confinement->spellings[0]);
    free(confinement->spellings[1]);
    *confinement = (Confinement){0};
}

Digest confined_stamp(const Confinement *confinement, const char *path) {
    struct stat status;
    if (confined_stat(confinement, path, &status) != 0)
        return 0;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    return digest_bytes(0, facts, sizeof facts);
}
