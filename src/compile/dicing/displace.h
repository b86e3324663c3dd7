// Moves the vertices of a diced surface by a texture, and keeps it whole.
#pragma once

#include "compile/dicing/heights.h"
#include "compile/dicing/stitch.h"

// Along a hard edge, faces that each went their own way would part, or pass through each other. So
// a vertex goes where all of its faces then meet, as at a mitre, and the faces' directions slant
// evenly between those of their corners.
//
// Takes a normal for each corner of the cage's near faces, and replaces it with its slant. False
// when memory is out.
bool displace_find_slants(const Cage *cage, float *normals);

// The mesh must have directions. False after a report.
bool displace(const Object *shape, const HeightMap *map, Pool *pool, Stitched *mesh);
