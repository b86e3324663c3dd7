// Builds the tree that kernel/light/tree.h descends.
#pragma once

#include "compile/light/lights.h"

// What the tree needs to know of a lamp.
typedef struct {
    float low[3], high[3];
    float axis[3], angle; // It shines within this many radians of the axis.
    float radius;         // Of a ball about the middle of the box that holds it.
    float power;
    bool is_two_sided; // It shines about the opposite axis too.
    bool is_spot;      // As bright at its edge as on its axis, unlike a surface.
    uint32_t source;
} LampOutline;

// Sorts the outlines, of which there is at least one, into the order of the leaves. Fills in
// the nodes, and the cluster of them all. False when memory is out.
bool lamp_tree_build(LampOutline *outlines, uint32_t count, Pool *pool, Lamps *lamps);
