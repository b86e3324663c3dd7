// The Stanford polygon format, as text or in either byte order.
#pragma once

#include "formats/import.h"

Reader ply_read;

// A `mesh` with only what the file holds: no material, and no normals unless it has them. `path`
// is for messages and must live as long as the scene. NULL after a report.
Object *ply_read_mesh(Import *import, const char *path, Bytes bytes);
