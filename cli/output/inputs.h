// The library keeps a render from replacing its own scene's files. This also protects those of the
// other scenes of a batch, and the file of --camera.
#pragma once

#include "series/series.h"

// Refuses a command in which any output would replace one of those. The scenes are read for this
// only when a file would be replaced.
Outcome inputs_check_none_replaced(const Arguments *arguments, const Series *series,
                                   ir_context *context);
