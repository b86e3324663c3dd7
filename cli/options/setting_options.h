// The options that the library's settings declare in their own rows, as ir_describe_settings gives
// them.
#pragma once

#include <jansson.h>

#include "options/options.h"

// They last as long as the program.
const Option *setting_options(size_t *count);

// The words that a setting takes, such as those of "image" and "passes".
const json_t *setting_words(const char *group, const char *name);
