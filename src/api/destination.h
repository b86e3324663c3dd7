// What can be known about a file before it is written.
#pragma once

#include "api/render.h"

// Reports why a file of at least `bytes` could not, or should not, be written there.
bool destination_check(const ir_render *render, const char *path, uint64_t bytes);

// The same, given the scene's inputs.
bool destination_check_among(const PathList *inputs, const char *path, uint64_t bytes,
                             Report *report);
