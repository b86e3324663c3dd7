// Finds outputs of one command that would overwrite each other.
#pragma once

#include "output/outputs.h"

// Refuses a command line that would write one file twice, however the names come to agree.
Outcome clashes_check(const Arguments *arguments, const Series *series, ir_context *context);
