// Finds where a grid's light comes from, for paths to measure it and for light sampling to aim at
// it.
#pragma once

#include "compile/medium/bricks.h"

// In voxels, and for an emission of 1 at the hottest temperature.
typedef struct {
    Glow record;      // Its planes, heat and cells, as if the grid's words came first.
    bool is_cool;     // It has temperatures, and none is that of a flame.
    double luminance; // Of the hottest, by the medium's law. 1 if it has no temperatures.
    int cell_side;
    Box box;       // Of the cells.
    double total;  // Over its volume.
    double volume; // That an even glow would take, if it were as bright as this typically is.
} GlowSurvey;

// Also gives the bricks their glow rates. False after a report.
bool glow_survey(const VoxelSources *sources, GridDraft *draft, GlowSurvey *survey);
