// pbrt's `curve`. A head of hair is a million such statements, so each is taken in as it is parsed,
// and those that differ in nothing but their points and widths share one placement.
#pragma once

#include "formats/hair/strand_list.h"
#include "formats/pbrt/description.h"

// Cubic Bézier strands.
struct CurveBatch {
    CurveBatch *next; // Of all the file's.
    const char *type;
    StrandList strands;
    FloatList normals; // A ribbon's, at the start and the end of each segment.
};

// Adds the curve that `placement` describes to the batch of an earlier one, or else gives it a new
// batch, and perhaps another transform. `object` is the one that it is in, or NULL.
bool pbrt_gather_curve(Placement *placement, const Definition *object);

// A `curves`, or for ribbons a `mesh`, with no material or transform. NULL for a batch that is left
// out, and after an error.
Object *pbrt_make_curves(const Statement *shape, CurveBatch *batch);

void pbrt_free_curves(Pbrt *pbrt);

// In ribbons.c.
Object *pbrt_make_ribbons(const Statement *shape, const CurveBatch *batch);
