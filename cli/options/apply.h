// What options do to a context or a scene.
#pragma once

#include "options/options.h"

Apply set_context_option;

// The option's parameter, from a word or from numbers with commas. No value means true.
Apply set_parameter;
// The same, to false.
Apply clear_flag;
// The same, for a name that may look like a number.
Apply set_text;
// The same as set_parameter, once the option's `unsets` are back at their defaults.
Apply set_in_place_of_others;

Apply prepare_for_views, normalize;

Apply set_size, set_environment, choose_camera, set_field_of_view, set_viewpoint, set_margin,
    set_orbit, set_anything;
