// The arrays of shapes that have `centers`: spheres and splats.
#pragma once

#include "scene/scene.h"

// Gives NULL for an array that is not set. False, after a report, unless it has one element for
// each centre.
static inline bool view_for_centers(const Object *shape, const char *name, const float **values) {
    Array array = object_array(shape, name);
    size_t wanted = object_array(shape, "centers").count;
    *values = array.count > 0 ? array.data : NULL;
    return array.count == 0 || array.count == wanted ||
           report_error(shape->scene->report, shape->location, "there are %zu %s for %zu centers",
                        array.count, name, wanted);
}
