// A volley: photons that are shot together, on all threads, and what they leave.
#pragma once

#include <stdatomic.h>

#include "render/photons/aim.h"

enum { PHOTONS_IN_A_BATCH = 1024 };

// What one batch left. Batches lie in memory in the order in which they finished, so only by going
// through them in turn does one get an order that does not depend on threads.
typedef struct {
    uint32_t first, count;
    PhotonFindings found;
    bool is_done;
} PhotonRun;

typedef struct {
    // The caller sets these.
    uint32_t key;   // Volleys with different keys are independent.
    uint32_t count; // Of photons to shoot.
    float radiance_limit;
    bool skips_environment; // As in PhotonBatch.
    PhotonChecks checks;

    LIST(Photon) photons;
    LIST(PhotonRun) runs; // One for each batch.
} Volley;

// Forgets the photons, and keeps their memory.
void volley_clear(Volley *volley);

// Shoots the batches that are still to do, so another call goes on from a cancellation.
// `is_cancelled` may be NULL.
WorkOutcome volley_shoot(Engine *engine, const Kernel *kernel, const Job *job, const Aim *aim,
                         const atomic_bool *is_cancelled, Volley *volley);

void volley_free(Volley *volley);

#define FOR_RUN(photon, volley, run)                                                               \
    for (const Photon *photon = (volley)->photons.items + (run)->first;                            \
         (photon) < (volley)->photons.items + (run)->first + (run)->count; (photon)++)
