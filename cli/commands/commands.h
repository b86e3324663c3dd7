// The program's commands.
#pragma once

#include "options/arguments.h"

Outcome run_render(const Arguments *arguments, ir_context *context);
// Returns only where the viewer cannot be started. `words` are those of main.
Outcome run_view(const Arguments *arguments, char **words);
Outcome run_info(const Arguments *arguments, ir_context *context);
Outcome run_compare(const Arguments *arguments, ir_context *context);
Outcome run_merge(const Arguments *arguments, ir_context *context);
