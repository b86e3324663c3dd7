// Lists the primitives that are sampled as lamps.
#pragma once

#include "compile/light/lights.h"

// Also gives each sampled part its `emitter_offset`, and counts the emitters. The textures must be
// decoded. NULL when memory is out.
Emitter *emitters_list(World *world, Arena *arena);
