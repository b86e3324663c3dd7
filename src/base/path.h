// Paths as text. Nothing here follows a link.
#pragma once

#include <limits.h>

#include "base/list.h"

// False, with errno set, if it is too long or the current folder has gone.
bool path_make_absolute(const char *path, char absolute[PATH_MAX]);

// Moves `place` by the first step of `path`, and returns the other steps. In a place each step
// follows a slash, so the root is "". It needs room for the step and a slash.
const char *path_take_step(char *place, const char *path);

// The place that an absolute path leads to. It is never longer than the path.
void path_find_place(const char *absolute, char *place);

// Takes out each "." and each step that a ".." undoes, so that ".." is left only at the start.
void path_collapse(char *path);

// Paths end to end, each with its NUL.
typedef LIST(char) PathList;

// Adds the path as an absolute one, so that it outlasts a change of folder. False when memory is
// out.
bool path_list_add(PathList *list, const char *path);

// The first for a NULL `previous`, and NULL after the last.
const char *path_list_next(const PathList *list, const char *previous);
