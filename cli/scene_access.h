// Shorthands for the library's scenes and renders. After a failure, the context has the error.
#pragma once

#include "messages.h"

// ir_render_describe, parsed. NULL where it fails.
json_t *description_of(ir_render *render);

// Sets a parameter of "camera", "image" or the like.
bool set_numbers(ir_scene *scene, const char *object, const char *name, const double *values,
                 size_t count);
