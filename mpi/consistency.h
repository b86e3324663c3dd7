// Makes sure, before any work, that the ranks would all give the same bits. Every rank calls these,
// and gets the same outcome. The first rank that differs from rank 0 says how.
#pragma once

#include "series/series.h"
#include "series/variants.h"

// Only the options that say how a rank does its work may differ.
Outcome check_same_options(const Arguments *arguments);

// Its length, and the file of cameras.
Outcome check_same_series(const Arguments *arguments, const Series *series);

// How many there are to render.
Outcome check_same_variants(const char *path, const SceneVariants *variants);

// The scene, its settings, the instruction set and the build. Where each rank is to finish pictures
// by itself, whether they are denoised too. The render is left as part 0 of 1.
Outcome check_same_render(ir_context *context, ir_render *render, bool ranks_save);

// For a batch, where no rank reads every scene: the size and first bytes of each file, and a render
// of a small scene of our own.
Outcome check_same_batch(const Arguments *arguments, ir_context *context);

// The render's statistics, which the caller releases.
json_t *stats_of(ir_render *render);
