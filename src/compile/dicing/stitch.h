// Joins batches into one mesh. The copies of a joint become one vertex, unless a seam or a hard
// edge makes them differ.
#pragma once

#include "compile/dicing/cutter.h"

typedef struct {
    float *attributes[ATTRIBUTE_COUNT]; // NULL for those that are not kept.
    uint32_t *indices;                  // Those of the hidden triangles come last.
    size_t vertex_count, triangle_count, hidden_count;

    // For each vertex, the first that is in the same place, and the first with the same normal too.
    uint32_t *same_place, *same_normal;
} Stitched;

// Frees each batch that it is done with. False when memory is out. The result must be freed even
// then.
bool stitch(Batch *batches, size_t batch_count, const uint8_t *widths, size_t joint_count,
            Stitched *stitched);

// Moves the arrays that a mesh has into the arena. False when memory is out.
bool stitched_make_mesh(Stitched *stitched, const uint8_t *widths, Arena *arena, Mesh *mesh);

void stitched_free(Stitched *stitched);
