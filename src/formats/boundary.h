// How far a model's own paths may lead where the user has set no confinement: anywhere in the
// folder of the file that the user named, or in a "textures" folder beside that one.
//
// A path is judged as it is written, so the user's own links work, and no answer depends on what
// lies outside.
#pragma once

#include <stdbool.h>

// `path` is absolute, or starts with the folder as `named_file` spells it.
bool boundary_contains(const char *named_file, const char *path);
