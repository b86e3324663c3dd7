// Finding slivers: long, thin things that lie askew, so that their boxes are nearly empty. Where
// many such boxes overlap, no tree of boxes can part them, and they get oriented nodes.
#pragma once

#include "bvh/builder.h"

// A sliver's box has this many times the area of an oriented one. No plump triangle's has.
#define SLIVER_RATIO 4
// Nothing beyond this is one. Items' boxes are cut off at 1e14, and squares must stay finite.
#define FARTHEST_SLIVER 1e13f

// Whether a split by boxes has left its two sides nearly as large as the whole.
bool split_has_stalled(const Run *run, const Run sides[2]);

// How many slivers' boxes a ray must meet in a run of that tree, for them to be sifted out. It goes
// by the geometry, and so is the same in an update as in a first build.
float tangle_depth_for(const Builder *builder, uint32_t tree);

// If a run's slivers are that deep, moves them to its end and makes segments of them (see
// bundle.h). The sides are then the rest, which may be empty, and the slivers.
bool sift_slivers(const Builder *builder, const Run *run, float depth, Run sides[2]);

// Whether the boxes of a plain node's leaves cover each other deeply.
bool leaves_overlap(const Node *node);
// Whether they do, and slivers are the reason. `bounds` are the node's.
bool has_tangled_leaves(const char *lines, const Node *node, Bounds bounds);

// Whether a graft is small and, like one rod, a sliver as a whole.
bool is_slender_graft(const char *lines, const Graft *graft);

// Gives a prototype's tree its `box`. Its run must have been measured.
void fit_prototype_box(const Geometry *geometry, const Prototype *prototype, Tree *tree);
