#include "output/json_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/outputs.h"

static Outcome cannot_write(const char *path, int error) {
    return stop(FAILED, "%s: cannot write the file: %s", path, strerror(error));
}

// Pipes, devices and links such as /dev/stdout are written through, since a rename would replace
// them.
static bool is_special_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

// `irradia --stats a.yaml b.yaml` must not destroy a.yaml.
static bool holds_something_else(const char *path) {
    struct stat status;
    const char *extension = strrchr(path, '.');
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        (extension && strcmp(extension, ".json") == 0) || is_same_file(path, "/dev/stdout"))
        return false;
    json_t *earlier = json_load_file(path, 0, NULL);
    bool is_stats = json_object_get(earlier, "render_seconds");
    json_decref(earlier);
    return !is_stats;
}

Outcome json_file_check(const Rig *rig, const char *option, const char *path) {
    if (!path)
        return DONE;
    if (outcome_of(rig->context, ir_render_check_output(rig->render, path)) != DONE)
        return FAILED;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return cannot_write(path, EISDIR);
    if (holds_something_else(path))
        return stop(FAILED, "%s: %s would overwrite this file; name a .json file", path, option);
    char *folder = folder_of(path);
    int error = access(is_special_file(path) ? path : folder, W_OK) == 0 ? 0 : errno;
    free(folder);
    return error ? cannot_write(path, error) : DONE;
}

// Closes the stream, which may be NULL.
static bool write_line(FILE *stream, const json_t *json) {
    if (!stream)
        return false;
    bool ok = json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 &&
              fputc('\n', stream) != EOF;
    return fclose(stream) == 0 && ok;
}

Outcome json_file_write(const char *path, const json_t *json) {
    if (is_special_file(path))
        return write_line(fopen(path, "w"), json) ? DONE : cannot_write(path, errno);
    char *temporary = formatted("%s.%ld.tmp", path, (long)getpid());
    FILE *stream = fopen(temporary, "w");
    struct stat old;
    if (stream && stat(path, &old) == 0) { // Not every user or file system can do these.
        (void)!fchown(fileno(stream), (uid_t)-1, old.st_gid);
        fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
    }
    Outcome outcome = DONE;
    if (!write_line(stream, json) || rename(temporary, path) != 0) {
        outcome = cannot_write(path, errno);
        unlink(temporary);
    }
    free(temporary);
    return outcome;
}
