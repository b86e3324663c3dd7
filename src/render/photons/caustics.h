// A render's photons: whether it needs any, how many, and the map for each round of its samples.
//
// Each round of a few samples has photons of its own, with a smaller radius than the last, so the
// picture converges in bounded memory (Knaus and Zwicker 2011). They depend on the world, its seed
// and the round alone, so a resumed render or a part of one shoots the very same.
#pragma once

#include "render/photons/grids.h"

// The samples of a pixel from `first` up to `end`, and their photons.
typedef struct {
    uint32_t first, end;
    uint32_t key, photon_count;
} PhotonRound;

typedef struct {
    bool is_planned, has_photons;
    double white; // Roughly the radiance of a white surface, in the scene's typical light.
    double photons_for_a_sample, most_photons;
    Importance importance;
    Aim aim;

    Volley volley;
    PhotonGrids grids;
    bool has_map; // Of that volley.
} Caustics;

// Looks for caustics that paths would not find well, and learns where to aim at them. Most worlds
// are told to have none at no cost. The engine must have started, and `caustics` must not move
// afterwards. False when memory is out.
bool caustics_plan(Engine *engine, const Kernel *kernel, const Job *job, Caustics *caustics);

// These two are for a plan that has photons.
PhotonRound caustics_round_at(const Caustics *caustics, uint32_t sample);

// A round that is no sample's, for the pilot and for a caller's own rays.
PhotonRound caustics_round_apart(uint32_t photon_count);

// Sets `job->photons` to the round's map, or to NULL if the plan has no photons. It lasts until
// another round is asked for.
WorkOutcome caustics_shoot(Engine *engine, const Kernel *kernel, PhotonRound round,
                           const atomic_bool *is_cancelled, Caustics *caustics, Job *job);

// Frees the photons, which are most of the memory, and keeps the plan.
void caustics_drop_photons(Caustics *caustics);

// Leaves it zeroed, and so not planned.
void caustics_free(Caustics *caustics);
