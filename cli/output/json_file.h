// The JSON files that --stats and --save-cameras write.
#pragma once

#include "series/rig.h"

// Finds out before a render whether the file can and may be written.
// `path` may be NULL.
Outcome json_file_check(const Rig *rig, const char *option, const char *path);

// A reader sees the old file or the new one, never a part. The new one has the old one's mode.
Outcome json_file_write(const char *path, const json_t *json);
