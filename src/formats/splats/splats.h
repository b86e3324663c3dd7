// Captures of Gaussian splats, each of which becomes one `splats` shape.
#pragma once

#include "formats/import.h"
#include "formats/ply/header.h"

Reader splat_read, spz_read;

// Whether a PLY file's vertices are splats, and not a mesh's or a point cloud's.
bool ply_holds_splats(const PlyHeader *header);

// For such a file. The scanner is at its first row.
bool ply_read_splats(Import *import, Scanner *scanner, const PlyHeader *header);
