#include "api/destination.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

// An old file is no help, since it stays until the new one is whole. Some file systems count no
// blocks at all.
static bool check_folder(const char *folder, uint64_t bytes, Location where, Report *report) {
    if (access(folder, W_OK | X_OK) != 0)
        return report_error(report, where, "cannot write in its folder: %s", strerror(errno));
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t room = (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    return room > bytes ||
           report_error(report, where, "its disk is full, with %llu bytes free; make room",
                        (unsigned long long)room);
}

bool destination_check(const ir_render *render, const char *path, uint64_t bytes) {
    return destination_check_among(&render->inputs, path, bytes, &render->context->report);
}

// A file is known by its device and inode, whatever links or spellings lead to it. They are looked
// up now, since an editor may have put a new file in an input's place.
static bool check_not_an_input(const PathList *inputs, const char *path, Report *report) {
    struct stat output, input;
    if (stat(path, &output) != 0)
        return true;
    for (const char *other = NULL; (other = path_list_next(inputs, other));)
        if (stat(other, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return report_error(report, (Location){path, 0},
                                "the scene reads this file, or names it; save under another name");
    return true;
}

ir_status ir_render_check_output(ir_render *render, const char *path) {
    check_not_an_input(&render->inputs, path, context_begin(render->context));
    return context_status(render->context);
}

bool destination_check_among(const PathList *inputs, const char *path, uint64_t bytes,
                             Report *report) {
    Location where = {path, 0};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return report_error(report, where, "cannot write the file: it is not a plain file");
    if (!check_not_an_input(inputs, path, report))
        return false;
    Arena arena = {0};
    const char *folder = path_beside(&arena, path, ".");
    bool ok = folder ? check_folder(folder, bytes, where, report) : report_no_memory(report);
    arena_free(&arena);
    return ok;
}
