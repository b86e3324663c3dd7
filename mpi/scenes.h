// Shares a command's work among the ranks, in the largest pieces of which there are enough.
#pragma once

#include "options/arguments.h"

// As run_render, on every rank.
Outcome scenes_share(const Arguments *arguments, ir_context *context);
