// The library keeps a render from replacing its own scene's files. This does so across a batch, and
// for the file of --camera.
#pragma once

#include "series/series.h"

// Refuses a command in which any output would replace one of those. The scenes are read for this
// only when a file would be replaced.
Outcome batch_check_inputs(const Arguments *arguments, const Series *series, ir_context *context);
