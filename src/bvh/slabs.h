// Fitting the slabs of an oriented node around its children.
#pragma once

#include "bvh/builder.h"

// The node's boxes and everything below it must be finished. `builder` knows the instances' shapes,
// and may be NULL if there are none.
void fit_slabs(const Builder *builder, const char *lines, OrientedNode *oriented);
