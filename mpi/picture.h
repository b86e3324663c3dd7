// All the ranks render one picture. Its tiles are handed out in parts, and gathered on rank 0.
#pragma once

#include "job/checkpoint.h"
#include "scheduler.h"

// What sharing took, as rank 0 saw it.
typedef struct {
    double seconds;
    Traffic traffic;
} Cost;

// As checkpoint_run, on every rank. Only rank 0's checkpointer may have a path, and only it learns
// that the picture was INTERRUPTED. Adds to `cost`.
Outcome picture_share(Checkpointer *checkpointer, Cost *cost);
