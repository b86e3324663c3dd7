// Collects strands straight into the arrays that a `curves` shape takes over.
#pragma once

#include "formats/polygons/builder.h"

// A zeroed one is empty.
typedef struct {
    Vec3 offset; // Is added to the points.
    FloatList points, radii;
    IndexList counts;
    size_t strand_start; // The first point of the strand that is being added.
    bool is_flawed, has_lost_strands;
} StrandList;

// Both are false when memory is out. A strand with a number that is not finite, or a radius below
// 0, is taken back as it ends. So is one of fewer than two points.
bool strand_list_add(StrandList *list, Vec3 point, double radius);
bool strand_list_end_strand(StrandList *list);

// Of the strand that is being added.
static inline size_t strand_list_length(const StrandList *list) {
    return list->radii.count - list->strand_start;
}

// Hands the arrays over to a new `curves`, and warns of flawed strands. NULL after a report.
Object *strand_list_make_curves(StrandList *list, Scene *scene, const char *basis);

void strand_list_free(StrandList *list);
