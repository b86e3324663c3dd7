// Divides the steps of training paths into cells, and sums what they found over the cells' tree.
//
// A cell has too few steps to learn much from alone. So each kind of sum is kept for every node,
// and a node leans on its parent as far as its own evidence is weak.
#pragma once

#include "render/learning/paths.h"

enum { NO_PARENT = -1 };

// A parent comes before its children.
typedef struct {
    LIST(CellNode) nodes;
    uint32_t count; // Of cells, with PLAIN_CELL.
} Cells;

// Also gives each step its `node`. False when memory is out.
bool cells_build(const TrainingPaths *paths, Pool *pool, Cells *cells);

// `rows` has `width` floats for each node, and only the leaves' are filled. Sums them for the
// others.
void cells_sum_up(const Cells *cells, float *rows, size_t width);

static inline int32_t parent_of(const Cells *cells, size_t node) {
    return cells->nodes.items[node].parent;
}

// Negative for a node that is no leaf.
static inline int32_t cell_of(const Cells *cells, size_t node) {
    return ~cells->nodes.items[node].link;
}

#define FLOATS_IN(Type) (sizeof(Type) / sizeof(float))
