// The surfaces that may focus light, cut into patches. Photons start on them.
#pragma once

#include "base/list.h"
#include "world/photons.h"
#include "world/world.h"

// A run of primitives of like size, or a rectangle of one primitive's unit square: see PhotonStart.
typedef struct {
    uint32_t instance, first_primitive, count;
    uint32_t crowd; // If not 0, it is instead all of this many instances, from `instance` on.
    float corner[2], size[2];
    float center[3], radius, area; // Roughly, in the world. They only guide the photons.
    float normal[3]; // The mean, in its prototype. It tells the two faces of a thin shape apart.
} Patch;

typedef LIST(Patch) PatchList;

// Adds some thousands of patches, or one for each shape of the world itself if that is more. False
// when memory is out.
bool patches_find(const World *world, PatchList *patches);

// False if it is too small to be cut.
bool patch_halve(const World *world, const Patch *whole, Patch halves[2]);

// `along` is from 0 to 1 over the patch. The start's weight is that for a chance of 1.
PhotonStart patch_start(const World *world, const Patch *patch, double along);
