// The chance that a photon starts on each patch, learned from what earlier photons were worth.
//
// Any chances give the right picture, so long as none is 0. Good ones put the photons where the
// light falls, and of those places, where its caustic lands in view.
#pragma once

#include "render/photons/importance.h"
#include "render/photons/patches.h"

typedef struct {
    Patch patch;
    float near_view, near_lamps; // Two guesses at its worth, made before any photon is shot,
    double prior; // and their blend. It adds to 1 over the targets, as the next does.
    float near_anchors;
    double learned; // Its chance, but for the share that goes by `near_anchors`.
    double chance;
    double chances_before; // The sum of those of the targets before it.

    // What its photons were worth, since the chances last changed.
    uint32_t shot;
    double values, squares;
    double wanted; // The chance that those call for, in some unit.
} PatchTarget;

enum { ANCHORS = 16 };

typedef struct {
    const World *world;
    const Importance *importance;
    LIST(PatchTarget) targets;
    Patch
        anchors[ANCHORS]; // Some that have proved useful. Before any learning, they have no radius.
} Aim;

// These two are false when memory is out. An aim may have no targets, and is then of no use.
bool aim_create(const World *world, const Importance *importance, Aim *aim);

// `values` has the worth of what each of `count` photons left.
bool aim_learn(Aim *aim, const double *values, uint32_t count, uint32_t key);

void aim_free(Aim *aim);

// Fills `count` starts, from photon number `first` of `all`. They are spread evenly over the
// chances, from a place that `key` chooses.
void aim_photons(const Aim *aim, uint32_t key, uint32_t first, uint32_t count, uint32_t all,
                 PhotonStart *starts);
