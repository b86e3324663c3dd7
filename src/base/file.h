// Whole files in and out, and their names.
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/confinement.h"

typedef struct {
    char *data;
    size_t size;
} Bytes;

// Reads a file, unpacking it if it is gzipped. A NUL follows the data, which the caller frees.
// `named_at` is where the user named the file, for the error.
bool file_read_confined(const Confinement *confinement, const char *path, Location named_at,
                        Bytes *bytes, Report *report);

// The same from anywhere. Never for a path that a scene names: that takes scene_read_file.
bool file_read(const char *path, Location named_at, Bytes *bytes, Report *report);

// Whether the path leads to a plain file inside the confinement. Reports why not.
bool file_check(const Confinement *confinement, const char *path, Location named_at,
                Report *report);

// False for any path that leads outside the confinement, so that reading it is tried and refused.
bool file_is_missing(const Confinement *confinement, const char *path);

// Writes to the stream and returns false after reporting why it could not. Failures of the stream
// itself need no report: file_write finds them.
typedef bool FileWriter(FILE *stream, void *context);

// Writes under a temporary name and then renames, so a failure leaves an existing file as it was.
// The new one has its mode and group.
bool file_write(const char *path, FileWriter *writer, void *context, Report *report);

// `name` as seen from the folder of the file `beside`, which may be NULL. NULL when memory is out.
char *path_beside(Arena *arena, const char *beside, const char *name);

// Whether the path ends in `extension` (such as ".obj"), in any letter case.
bool path_has_extension(const char *path, const char *extension);
