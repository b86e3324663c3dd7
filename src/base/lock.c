#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// A name that is too long is cut, so such files may share a lock.
static void name_lock(const char *path, char lock_path[PATH_MAX]) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    snprintf(lock_path, PATH_MAX, "%.*s.%.*s.lock", (int)(name - path), path,
             NAME_MAX - (int)strlen("..lock"), name);
}

static bool is_at(int file, const char *path) {
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

// -1, with errno set, where it cannot be had.
static int open_locked(const char *path) {
    for (;;) {
        const int flags = O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
        int file = open(path, O_RDWR | flags, 0666); // NFS locks only what is open for writing.
        if (file < 0 && errno == EACCES)             // Another user may have left it.
            file = open(path, O_RDONLY | flags, 0666);
        if (file < 0)
            return -1;
        // Any other error is of a file system with no locks, which must still take checkpoints.
        bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!is_held && is_at(file, path)) // Or else its last holder has just removed it.
            return file;
        close(file);
        errno = EWOULDBLOCK;
        if (is_held)
            return -1;
    }
}

static size_t find(const Locks *locks, const char *lock_path) {
    size_t i = 0;
    while (i < locks->count && !is_at(locks->items[i].file, lock_path))
        i++;
    return i;
}

bool locks_take(Locks *locks, const char *path, Report *report) {
    char lock_path[PATH_MAX];
    name_lock(path, lock_path);
    Lock lock = {list_reserve(locks, 1) ? strdup(lock_path) : NULL};
    if (!lock.path)
        return report_no_memory(report);
    size_t held = find(locks, lock_path);
    lock.file = held < locks->count ? fcntl(locks->items[held].file, F_DUPFD_CLOEXEC, 0)
                                    : open_locked(lock_path);
    if (lock.file >= 0) {
        locks->items[locks->count++] = lock;
        return true;
    }
    int error = errno;
    free(lock.path);
    if (error == EWOULDBLOCK)
        return report_error(report, (Location){path, 0},
                            "another render is writing this checkpoint; stop that one, or name "
                            "another file");
    return report_error(report, (Location){path, 0}, "cannot write in its folder: %s",
                        strerror(error));
}

// One with bytes in it is somebody's own, under a lock's name.
static bool is_empty(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && status.st_size == 0;
}

// The file goes while it is still locked, so nobody can lock it and then lose it.
static void release(Locks *locks, size_t position) {
    Lock lock = locks->items[position];
    memmove(&locks->items[position], &locks->items[position + 1],
            (--locks->count - position) * sizeof lock);
    if (find(locks, lock.path) == locks->count && is_at(lock.file, lock.path) &&
        is_empty(lock.file))
        unlink(lock.path);
    close(lock.file);
    free(lock.path);
}

void locks_give_back(Locks *locks, const char *path) {
    char lock_path[PATH_MAX];
    name_lock(path, lock_path);
    for (size_t i = locks->count; i-- > 0;) {
        if (strcmp(locks->items[i].path, lock_path) == 0) {
            release(locks, i);
            return;
        }
    }
}

void locks_free(Locks *locks) {
    while (locks->count > 0)
        release(locks, locks->count - 1);
    list_free(locks);
}
