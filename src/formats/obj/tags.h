// The `t` lines that OpenSubdiv's own OBJ files have, after RenderMan's tags. Each gives a name,
// then how many integers, numbers and words follow, and then those:
//
//     t crease 2/1/0 4 5 2.5
//
// Unlike all else in the file, they count vertices and faces from 0.
#pragma once

#include "formats/polygons/builder.h"
#include "formats/polygons/scanner.h"

// Reads the rest of the line. False after a report.
bool tags_read(Scanner *scanner, CageTags *tags);

// Once the counts are known. False after a report.
bool tags_check(Scene *scene, const CageTags *tags, size_t vertex_count, size_t face_count);
