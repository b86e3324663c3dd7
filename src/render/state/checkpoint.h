// The state of a render's share of tiles, as chunks (chunks.h):
//   extent   an Extent
//   identity, files, maker
//            the Fingerprint
//   rules    a SavedRules
//   sums, counts, efforts, gauges, excess, transmitted
//            that part of each Tile, or its item in that layer of the Film, for the share's tiles
//            in order. One that is left out is all zeros.
#pragma once

#include "render/render.h"
#include "render/state/chunks.h"
#include "render/state/fingerprint.h"

typedef struct {
    uint32_t width, height;
    Share share;
} Extent;

typedef struct {
    StoppingRules stop; // With the defaults filled in.
    uint32_t are_defaults;
    uint32_t denoise; // The DenoiseChoice that defaults were chosen for.
} SavedRules;

enum { TILE_LAYERS = 6 };

// A state that has been found whole.
typedef struct {
    const char *path; // NULL for one in memory.
    Span bytes;
    char *owned; // The bytes of a file.
    Extent extent;
    SavedRules rules;
    Fingerprint fingerprint;
    size_t tile_count;
    const char *layers[TILE_LAYERS]; // Where those chunks start, or NULL.
} Checkpoint;

// checkpoint_free is due even after a failure.
bool checkpoint_read(const char *path, Checkpoint *checkpoint, Report *report);
void checkpoint_free(Checkpoint *checkpoint);

// Replaces those tiles that it holds, in a film of its size. False when memory is out.
bool checkpoint_fill(const Checkpoint *checkpoint, Film *film);

// Lists how it differs from the render that `extent` and `print` describe. False after a report.
bool checkpoint_compare(const Checkpoint *checkpoint, Extent extent, const Fingerprint *print,
                        Differences *differences, Report *report);

// The least that the render's checkpoint comes to.
uint64_t checkpoint_size(const Render *render);

void checkpoint_write(ChunkWriter *writer, const Render *render);

// A state that is refused leaves the render as it was. A file must hold the render's own share.
bool checkpoint_save(Render *render, const char *path);
bool checkpoint_resume(Render *render, const char *path);

// The same in memory: into render->packed, and from the bytes of any share.
bool checkpoint_pack(Render *render);
bool checkpoint_unpack(Render *render, Span bytes);
