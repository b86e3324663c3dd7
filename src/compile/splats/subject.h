// Tells what a capture is of from the floaters and the far background around it. Splats are placed
// where the photographs have detail, so it goes by their number, and not by their size.
#pragma once

#include "compile/splats/gaussians.h"

typedef struct {
    Box whole;       // Around all splats.
    Box box;         // Around the subject's splats. Empty if none shows.
    Vec3 middle;     // The median of their centres,
    double distance; // and of their distances from it.
    bool is_a_place; // Seen from the middle, they fill much of the view beyond that distance too.
} Subject;

// It looks at a few thousand splats. False when memory is out.
bool subject_find(const Gaussians *gaussians, Subject *subject);
