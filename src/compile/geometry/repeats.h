// Finds the shapes that are identical though nobody made them instances, such as the bolts of a CAD
// model, and turns them into instances where copies would take much memory.
#pragma once

#include "compile/geometry/layout.h"

// False when memory is out.
bool repeats_instance(Layout *layout);
