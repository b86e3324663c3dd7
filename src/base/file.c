#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/limits.h"
#include "base/list.h"
#include "base/system.h"

typedef struct {
    const char *path;
    Location named_at;
    Report *report;
} Reading;

static bool cannot_read(const Reading *reading, const char *why) {
    if (reading->named_at.file)
        return report_error(reading->report, reading->named_at, "cannot read %s: %s", reading->path,
                            why);
    return report_error(reading->report, (Location){reading->path, 0}, "cannot read the file: %s",
                        why);
}

static bool system_refused(const Reading *reading) {
    return cannot_read(reading, errno == EXDEV
                                    ? "its path or a link leads outside the folder that reading is "
                                      "confined to"
                                    : strerror(errno));
}

static bool check_plain(const Reading *reading, const struct stat *status) {
    return S_ISREG(status->st_mode) ||
           cannot_read(reading, S_ISDIR(status->st_mode)
                                    ? "it is a folder"
                                    : "it is not a plain file, but a pipe, device or socket");
}

// No more is read than the file was said to hold, since some under /proc never end.
static bool read_whole(const Reading *reading, int file, Bytes *bytes) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return system_refused(reading);
    if (!check_plain(reading, &status))
        return false;
    size_t size = (size_t)status.st_size;
    if (!(bytes->data = system_alloc_large(size + 1)))
        return report_no_memory(reading->report);
    for (ssize_t got = -1; got != 0 && bytes->size < size;) {
        got = read(file, bytes->data + bytes->size, size - bytes->size);
        if (got < 0 && errno != EINTR)
            return system_refused(reading);
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    bytes->data[bytes->size] = '\0';
    return true;
}

// With the only method that there is, since a file with no header may start with any two bytes.
static bool is_gzip(const void *data, size_t size) {
    return size >= 3 && memcmp(data, "\x1f\x8b\x08", 3) == 0;
}

typedef LIST(char) Unpacked;

// The limit applies to what has been read so far, so padding a bomb does not put off its refusal.
static bool inflate_all(const Reading *reading, z_stream *stream, Bytes packed, Unpacked *out) {
    enum { STEP = 1 << 20 };
    for (size_t used = 0;;) {
        if (!list_reserve(out, STEP + 1))
            return report_no_memory(reading->report);
        stream->next_in = (Bytef *)packed.data + used;
        stream->avail_in = packed.size - used < STEP ? (uInt)(packed.size - used) : STEP;
        stream->next_out = (Bytef *)out->items + out->count;
        stream->avail_out = STEP;
        int status = inflate(stream, Z_NO_FLUSH);
        used = (size_t)((char *)stream->next_in - packed.data);
        out->count += STEP - stream->avail_out;
        out->items[out->count] = '\0';
        if (status == Z_MEM_ERROR)
            return report_no_memory(reading->report);
        if (status != Z_OK && status != Z_STREAM_END)
            return cannot_read(reading, "its gzip data is damaged or cut short");
        if ((double)out->count > most_expanded((double)used, GZIP_ALLOWANCE))
            return report_error(reading->report, (Location){reading->path, 0},
                                "the gzip data unpacks to too much; the limit is " EXPANSION_LIMIT,
                                GZIP_ALLOWANCE >> 20, MOST_EXPANSION);
        if (status == Z_STREAM_END && !is_gzip(packed.data + used, packed.size - used))
            return true;
        if (status == Z_STREAM_END) // Another member follows.
            inflateReset(stream);
    }
}

static bool unpack(const Reading *reading, Bytes *bytes) {
    enum { WITH_GZIP_HEADER = 16 };
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        return report_no_memory(reading->report);
    Unpacked out = {0};
    bool ok = inflate_all(reading, &stream, *bytes, &out);
    inflateEnd(&stream);
    free(bytes->data);
    *bytes = (Bytes){out.items, out.count};
    return ok;
}

bool file_check(const Confinement *confinement, const char *path, Location named_at,
                Report *report) {
    Reading reading = {path, named_at, report};
    struct stat status;
    return confined_stat(confinement, path, &status) == 0 ? check_plain(&reading, &status)
                                                          : system_refused(&reading);
}

// Merely opening a device can act on it, so the file is looked at first.
bool file_read_confined(const Confinement *confinement, const char *path, Location named_at,
                        Bytes *bytes, Report *report) {
    Reading reading = {path, named_at, report};
    *bytes = (Bytes){0};
    if (!file_check(confinement, path, named_at, report))
        return false;
    int file = confined_open(confinement, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return system_refused(&reading);
    bool ok = read_whole(&reading, file, bytes) &&
              (!is_gzip(bytes->data, bytes->size) || unpack(&reading, bytes));
    close(file);
    if (!ok) {
        free(bytes->data);
        *bytes = (Bytes){0};
    }
    return ok;
}

bool file_read(const char *path, Location named_at, Bytes *bytes, Report *report) {
    return file_read_confined(NULL, path, named_at, bytes, report);
}

bool file_is_missing(const Confinement *confinement, const char *path) {
    struct stat status;
    return confined_stat(confinement, path, &status) != 0 && errno != EXDEV;
}

// Unlike mkstemp, this gives the file the permissions that the user's umask asks for.
static FILE *create_beside(const char *path, char temporary[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.irradia-%ld-%u.tmp", folder_length, path,
                     (long)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        FILE *stream = fopen(temporary, "w+bxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

static bool cannot_write(const char *path, int error, Report *report) {
    return error == ENOMEM ? report_no_memory(report)
                           : report_error(report, (Location){path, 0}, "cannot write the file: %s",
                                          strerror(error));
}

bool file_write(const char *path, FileWriter *writer, void *context, Report *report) {
    Location where = {path, 0};
    struct stat status;
    bool replaces = stat(path, &status) == 0;
    if (replaces && !S_ISREG(status.st_mode))
        return report_error(report, where, "cannot write the file: it is not a plain file");
    char temporary[PATH_MAX];
    FILE *stream = create_beside(path, temporary);
    if (!stream)
        return cannot_write(path, errno, report);
    if (replaces) { // Not every user or file system can do these, and the file matters more.
        (void)!fchown(fileno(stream), (uid_t)-1, status.st_gid);
        fchmod(fileno(stream), status.st_mode & ACCESSPERMS);
    }

    errno = 0;
    bool ok = writer(stream, context) && !ferror(stream) && fflush(stream) == 0 &&
              fsync(fileno(stream)) == 0;
    ok = fclose(stream) == 0 && ok && rename(temporary, path) == 0;
    if (ok)
        return true;
    int error = errno ? errno : EIO;
    unlink(temporary);
    return cannot_write(path, error, report);
}

char *path_beside(Arena *arena, const char *beside, const char *name) {
    const char *slash = beside && name[0] != '/' ? strrchr(beside, '/') : NULL;
    int folder_length = slash ? (int)(slash + 1 - beside) : 0;
    size_t size = (size_t)folder_length + strlen(name) + 1;
    char *path = arena_alloc(arena, size, 1);
    if (path)
        snprintf(path, size, "%.*s%s", folder_length, slash ? beside : "", name);
    return path;
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
