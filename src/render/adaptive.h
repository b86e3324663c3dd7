// Adaptive sampling: each block of pixels takes samples until its noise is below a target.
//
// A block that stopped because it had not yet met a rare, bright path, or went on because it had,
// would come out too dark: only the lucky blocks' light would be watered down. So no block is
// judged by its own luck. Its noise is that of the other blocks of its tile, unless several of its
// own pixels show far more. Light too rare even for a tile is found by the pilot (pilot.h).
//
// Blocks are measured whenever their count reaches a power of two, and from their tile alone, so
// where they stop does not depend on threads, sweeps, interruptions or parts.
#pragma once

#include "render/film.h"

// The count at which the block is due to stop, if its noise falls as usual. It is `least` or more
// unless the block has met nothing but the backdrop. UINT32_MAX where that is not known yet.
uint32_t adaptive_goal(const NoiseEstimate *estimate, int block, float target, uint32_t least);

// The count at which a block that has `samples` is next measured.
uint32_t adaptive_next_measure(uint32_t samples);

// Call it with a bit in `blocks` for each whose count has just come to that. `white` is the
// radiance of white.
void adaptive_measure(Film *film, size_t tile, uint32_t blocks, float white);
