// Numbers a layout's pieces: each becomes a Part, with its share of the world's arrays. The numbers
// depend on the layout alone, so an edited scene gets those that a new one would.
#pragma once

#include "compile/geometry/layout.h"

// What a part's primitives were made from. It tells the next compile what has changed.
typedef struct {
    Digest topology; // Of all that its triangles' corners depend on.
    Digest contents; // As ShapeData has it.
    Digest placing;  // Of its transform into its prototype.
    Digest doubled;  // Of which of its faces are.
    uint32_t first_vertex, prototype;
    int32_t flatness; // Of that transform, in coarse steps. A tree suits only the same flatness.
    bool is_mirrored, has_tangents_from_uv2;
} PartSource;

typedef BUFFER(PartSource) PartSources;

// How long the arrays of primitives must be.
typedef struct {
    size_t vertices, triangles, spheres, extras, tangents;
    size_t knots, splats; // Among the spheres.
} Totals;

// The world's pieces come last, so that its planes are the last parts and vertices of all.
typedef struct {
    const Piece **pieces; // For each part. In the layout's arena.
    PartSources sources;
    Totals totals;
} Numbering;

// Fills in the world's parts, prototypes and their counts, and all of each source but what
// piece_describe adds. False after a report.
bool parts_number(Layout *layout, Report *report, Numbering *numbering, World *world);
