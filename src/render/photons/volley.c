#include "render/photons/volley.h"

#include <string.h>

_Static_assert(sizeof(((Workspace *)NULL)->photons) >= 4 * PHOTONS_IN_A_BATCH * sizeof(Photon),
               "A photon's path may leave several.");

typedef struct {
    Engine *engine;
    const Kernel *kernel;
    const Job *job;
    const Aim *aim;
    const atomic_bool *is_cancelled;
    Volley *volley;
    atomic_size_t used; // Of the room for photons. It may pass the end.
    atomic_size_t kept; // How far those that fitted reach.
} Shooting;

static void shoot_batch(void *context, size_t number, int worker) {
    Shooting *shooting = context;
    Volley *volley = shooting->volley;
    PhotonRun *run = &volley->runs.items[number];
    if (run->is_done || shooting->used > volley->photons.capacity ||
        (shooting->is_cancelled && *shooting->is_cancelled))
        return;
    Workspace *space = shooting->engine->workspaces[worker];
    uint32_t first = (uint32_t)number * PHOTONS_IN_A_BATCH, left = volley->count - first;
    PhotonBatch batch = {space->ids,
                         space->photon_starts,
                         left < PHOTONS_IN_A_BATCH ? left : PHOTONS_IN_A_BATCH,
                         volley->radiance_limit,
                         volley->skips_environment,
                         volley->checks,
                         .left = {space->photons, 0, COUNT_OF(space->photons) - 1}};
    // No pixel has a row this far down, so the photons' numbers are unrelated to any path's.
    for (uint32_t i = 0; i < batch.count; i++)
        space->ids[i] = (SampleId){~volley->key, first + i};
    aim_photons(shooting->aim, volley->key, first, batch.count, volley->count,
                space->photon_starts);
    Job job = {shooting->job->world, shooting->job->albedo, INFINITY};
    shooting->kernel->shoot(space->kernel, &job, &batch);

    size_t place = atomic_fetch_add(&shooting->used, batch.left.count);
    if (place + batch.left.count > volley->photons.capacity)
        return;
    shooting->kept += batch.left.count;
    for (uint32_t i = 0; i < batch.left.count; i++) {
        volley->photons.items[place + i] = space->photons[i];
        volley->photons.items[place + i].start += first;
    }
    *run = (PhotonRun){(uint32_t)place, batch.left.count, batch.found, true};
}

void volley_clear(Volley *volley) {
    volley->photons.count = volley->runs.count = 0;
}

WorkOutcome volley_shoot(Engine *engine, const Kernel *kernel, const Job *job, const Aim *aim,
                         const atomic_bool *is_cancelled, Volley *volley) {
    size_t batch_count = (volley->count + PHOTONS_IN_A_BATCH - 1) / PHOTONS_IN_A_BATCH;
    if (volley->runs.count == 0) {
        if (!list_reserve(&volley->runs, batch_count) ||
            !list_reserve(&volley->photons, volley->count))
            return WORK_OUT_OF_MEMORY;
        volley->runs.count = batch_count;
        memset(volley->runs.items, 0, batch_count * sizeof(PhotonRun));
    }
    for (;;) {
        size_t so_far = volley->photons.count;
        Shooting shooting = {engine, kernel, job, aim, is_cancelled, volley, so_far, so_far};
        pool_for(engine->pool, batch_count, shoot_batch, &shooting);
        volley->photons.count = shooting.kept;
        if (is_cancelled && *is_cancelled)
            return WORK_CANCELLED;
        if (shooting.used == shooting.kept)
            return WORK_DONE;
        if (!list_reserve(&volley->photons, shooting.used - shooting.kept))
            return WORK_OUT_OF_MEMORY;
    }
}

void volley_free(Volley *volley) {
    list_free(&volley->photons);
    list_free(&volley->runs);
}
