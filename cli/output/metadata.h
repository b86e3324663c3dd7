// What a saved picture says of how it was made. PNG, JPEG and EXR hold that themselves. The other
// formats get it attached, with a checksum that ties it to their bytes.
#pragma once

#include "messages.h"

// NULL where there is none, or the file has been cut short.
json_t *metadata_of(const char *path);

// Whether the file has bytes, and no sign of having been cut short.
bool picture_is_whole(const char *path);

// ir_render_metadata, parsed. NULL where it fails, and the context says why.
json_t *metadata_of_render(ir_render *render);

// After the picture is saved, for each of its files that cannot hold metadata. It is attached as an
// extended attribute or, where that fails and it `is_draft` or `is_needed`, as a hidden file beside
// it. Without either the picture only counts as unfinished, so a failure is no error.
void metadata_attach(ir_render *render, const char *path, bool is_draft, bool is_needed);

// Removes the picture's files, and any hidden ones beside them.
void picture_remove(ir_render *render, const char *path, const char *other_passes);
