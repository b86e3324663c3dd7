#include "base/path.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool path_make_absolute(const char *path, char absolute[PATH_MAX]) {
    absolute[0] = '\0';
    if (path[0] != '/' && !getcwd(absolute, PATH_MAX))
        return false;
    size_t length = strlen(absolute), room = PATH_MAX - length;
    if ((size_t)snprintf(absolute + length, room, "%s%s", length ? "/" : "", path) < room)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

const char *path_take_step(char *place, const char *path) {
    path += strspn(path, "/");
    size_t length = strcspn(path, "/");
    if (length == 2 && path[0] == '.' && path[1] == '.') {
        char *slash = strrchr(place, '/');
        *(slash ? slash : place) = '\0';
    } else if (length > 1 || (length == 1 && path[0] != '.')) {
        snprintf(place + strlen(place), length + 2, "/%s", path);
    }
    return path + length;
}

void path_find_place(const char *absolute, char *place) {
    *place = '\0';
    while (*absolute)
        absolute = path_take_step(place, absolute);
}

void path_collapse(char *path) {
    bool is_absolute = *path == '/';
    char *start = path + is_absolute, *end = start;
    size_t depth = 0; // Of the steps that a ".." can undo.
    for (const char *step = start; *(step += strspn(step, "/"));) {
        size_t length = strcspn(step, "/");
        bool climbs = length == 2 && step[0] == '.' && step[1] == '.';
        if (climbs && depth > 0) {
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash ? slash : start;
            depth--;
        } else if (climbs ? !is_absolute : length > 1 || *step != '.') {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, step, length) + length;
            depth += !climbs;
        }
        step += length;
    }
    *end = '\0';
}

bool path_list_add(PathList *list, const char *path) {
    char absolute[PATH_MAX];
    path = path_make_absolute(path, absolute) ? absolute : path;
    size_t size = strlen(path) + 1;
    if (!list_reserve(list, size))
        return false;
    memcpy(list->items + list->count, path, size);
    list->count += size;
    return true;
}

const char *path_list_next(const PathList *list, const char *previous) {
    size_t start = previous ? (size_t)(previous - list->items) + strlen(previous) + 1 : 0;
    return start < list->count ? list->items + start : NULL;
}
