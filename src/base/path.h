// Paths as text. Nothing here follows a link.
#pragma once

#include <limits.h>
#include <stdbool.h>

// False, with errno set, if it is too long or the current folder has gone.
bool path_make_absolute(const char *path, char absolute[PATH_MAX]);

// Moves `place` by the first step of `path`, and returns the other steps. In a place each step
// follows a slash, so the root is "". It needs room for the step and a slash.
const char *path_take_step(char *place, const char *path);

// The place that an absolute path leads to. It is never longer than the path.
void path_find_place(const char *absolute, char *place);

// Takes out each "." and each step that a ".." undoes, so that ".." is left only at the start.
void path_collapse(char *path);
