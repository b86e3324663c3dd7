// Compiles the light that media give off.
#pragma once

#include "compile/light/lights.h"
#include "compile/medium/voxel_pool.h"

// A Glow, until the world has its origin and its shapes.
typedef struct {
    Glow record;
    bool is_even;
    Transform from_cells; // To the scene.
    Box box;              // In cells.
    double intensity;     // With nothing absorbed. If it is even, that of a unit of volume.
    double volume;        // Of its bright part.
    double absorption;    // There.
} GlowDraft;

typedef LIST(GlowDraft) GlowDrafts;

// Both give a glow to a medium that has its coefficients, unless it turns out dark. They are false
// after a report.
bool glow_add_even(GlowDrafts *glows, Curves *curves, const Object *object, Medium *medium);
bool glow_add_grid(GlowDrafts *glows, Curves *curves, const Object *object,
                   const VoxelFacts *voxels, const Transform *placement, Medium *medium);

// Finishes the records, and describes each as a lamp. The world must have its shapes and materials.
void glows_place(GlowDrafts *glows, const Medium *media, const World *world, GlowingVolume *lamps);

// False when memory is out.
bool glows_finish(const GlowDrafts *glows, Media *media);
