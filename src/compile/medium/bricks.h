// Lays sparse grids out in the bricks and blocks of world/media.h.
#pragma once

#include "compile/medium/sources.h"
#include "world/media.h"

enum { BLOCK_BRICKS = BRICKS_ACROSS * BRICKS_ACROSS * BRICKS_ACROSS, ROW_WORDS = 4 };

// One grid while it is being made. Its offsets count from its own first word.
typedef struct {
    const Object *medium;
    LIST(float) words;
    VoxelGrid grid;               // All but its matrix.
    int32_t planes[FIELD_COUNT];  // How far each is from a brick's first, or NO_PLANE.
    Vec3 origin;                  // Of its coordinates, in those of the sources.
    LIST(Brick) bricks;           // Block by block. They join the words last.
    LIST(int32_t) table;          // Until then, it counts the blocks from 1.
    LIST(int32_t) place_of_block; // In the table.
} GridDraft;

// These are false after a report. The draft must be freed even then.

// For a draft that has only its medium.
bool bricks_build(const VoxelSources *sources, GridDraft *draft);

// Adds records to the words, and gives the row of 16 bytes at which they start.
bool draft_append(GridDraft *draft, const void *records, size_t bytes, int32_t *row);

// Puts the bricks and their table among the words.
bool bricks_finish(GridDraft *draft);

// Counted in bricks, for one of the draft's.
void brick_place(const GridDraft *draft, size_t number, int32_t place[3]);

// Whether a scene may have this many words of voxels. If not, it reports.
bool check_voxel_count(const Object *medium, size_t count);

void draft_free(GridDraft *draft);
