#include "formats/boundary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"

static bool is_under(const char *folder, const char *place) {
    size_t length = strlen(folder);
    return strncmp(place, folder, length) == 0 && place[length] == '/';
}

static bool is_within(const char *absolute_folder, const char *place) {
    static const char textures[] = "/textures/";
    char folder[PATH_MAX];
    path_find_place(absolute_folder, folder);
    if (is_under(folder, place) || strcmp(folder, place) == 0)
        return true;
    path_take_step(folder, "..");
    return is_under(folder, place) &&
           strncasecmp(place + strlen(folder), textures, strlen(textures)) == 0;
}

bool boundary_contains(const char *named_file, const char *path) {
    const char *slash = strrchr(named_file, '/');
    int length = slash ? (int)(slash + 1 - named_file) : 0;
    bool starts_in_folder = slash ? strncmp(path, named_file, (size_t)length) == 0 : *path != '/';
    if (starts_in_folder && !strstr(path + length, ".."))
        return true;

    char folder[PATH_MAX], real[PATH_MAX], given[PATH_MAX];
    char absolute[2 * PATH_MAX], place[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", length, named_file);
    if (!realpath(folder, real) || !path_make_absolute(folder, given))
        return false;
    // Where the folder is a link, the system climbs from its target.
    snprintf(absolute, sizeof absolute, "%s/%s", starts_in_folder ? real : "",
             starts_in_folder ? path + length : path);
    path_find_place(absolute, place);
    return is_within(real, place) || (!starts_in_folder && is_within(given, place));
}
