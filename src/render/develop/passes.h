// The pictures that a render can give besides its colour. They are traced when they are asked for.
#pragma once

#include "render/render.h"

enum { LIGHT_PASSES = 1 << PASS_COLOR | 1 << PASS_NOISY };

// Those that need the scene, and not only the film.
enum {
    GUIDED_PASSES = 1 << PASS_ALPHA | 1 << PASS_ALBEDO | 1 << PASS_NORMAL,
    FINISH_PASSES = 1 << PASS_ROUGHNESS | 1 << PASS_METALNESS,
    FLOW_PASSES = 1 << PASS_FLOW | 1 << PASS_BACKWARD_FLOW,
    SURVEYED_PASSES = FLOW_PASSES | 1 << PASS_DEPTH | 1 << PASS_POSITION | 1 << PASS_UV |
                      1 << PASS_OBJECT | 1 << PASS_MATERIAL,
    TRACED_PASSES = GUIDED_PASSES | FINISH_PASSES | SURVEYED_PASSES
};

// As pool_for over the share's tiles, but false, after a report, if the render is cancelled.
bool passes_for_tiles(Render *render, Share share, PoolTask *task, void *context);

// Of a developed pass. Those of light have more in a film with a transmitted layer; see display.h.
int pass_channels(Pass pass, bool has_transmitted);

// Makes room for a pass of the render's size.
bool pass_create(const Render *render, Pass pass, Image *image);

// Makes images[pass], as floats, for each pass whose bit is in `wanted`, and leaves the others
// alone. Colour is denoised if the render denoises; where that fails, it keeps its noise, and the
// render's denoising_error says why. The caller frees the images, even after a failure.
//
// This and passes_trace fail as cancelled if the render is cancelled while they run. A cancellation
// from before is left for the next run.
bool passes_develop(Render *render, uint32_t wanted, Image images[PASS_COUNT]);

// The same for passes that are not traced, and with no pilot, denoising or spreading of fireflies,
// so it is quick.
bool passes_draft(Render *render, uint32_t wanted, Image images[PASS_COUNT]);

// Each pixel's mean guide, over the first of the samples that its colour took. The caller frees
// them. NULL after a report. The render must be prepared.
Guide *passes_guides(Render *render, bool for_denoiser);

// Traces those of the wanted passes that need the scene, and perhaps the denoiser's guides, for the
// render's share alone. Other pixels are left unset. traced_free is due even after a failure.
bool passes_trace(Render *render, uint32_t wanted, bool with_guides, Traced *traced);
