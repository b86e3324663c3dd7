// A render: a world and its film. sweep.h fills the film, and passes.h reads it.
#pragma once

#include <stdatomic.h>

#include "base/file.h"
#include "compile/settings.h"
#include "render/engine.h"
#include "render/film.h"
#include "render/learning/learning.h"
#include "render/photons/caustics.h"
#include "render/prepare/pilot.h"
#include "scene/identity.h"

typedef void ProgressFunction(void *user, double fraction, uint64_t samples);

typedef struct Glare Glare;

// What is traced after the samples are taken. All that is not there is empty.
typedef struct {
    Image passes[PASS_COUNT];
    Guide *guides; // These two are the denoiser's.
    Glare *glare;
} Traced;

void traced_free(Traced *traced);

enum { DENOISING_ERROR_SIZE = 256 };

typedef struct {
    Engine *engine;
    Report *report;
    World world;
    const Kernel *kernel;
    Job job;
    Film film;
    Share share;                                // The tiles that are sampled and saved as state.
    Image denoised;                             // Of the film as it is, or empty.
    char denoising_error[DENOISING_ERROR_SIZE]; // Why the last picture kept its noise, or empty.
    Identity identity;                          // Left for the caller to take.
    Bytes packed;                               // The last state that was asked for in memory.
    Traced *merged; // Stands in for the scene, in a render that was merged from parts. Else NULL.
    World *previous, *next; // The states that the flow passes lead to. Either may be NULL.

    // Set by render_meter.
    Caustics caustics;
    Training training;
    Pilot pilot;
    bool is_metered;             // Whether job.clamp and the pilot have been measured.
    bool has_been_blank;         // The user has been told so, and no other view is checked.
    PilotSamples *pilot_samples; // Of a pilot that was cancelled. Else NULL.

    // Set by render_prepare.
    StoppingRules stop; // With the defaults filled in.
    bool stops_by_default, denoises;

    // For offload.h.
    bool is_weighed, repays_gpu;
    bool has_left_device; // After a failure there.
    uint8_t run_doublings;

    // For exposure.h.
    bool has_incident_stops;
    float incident_stops;
    double reflectance; // Of a merged render, from its parts.

    StoppingRules earlier_defaults; // A loaded state's, which go before this machine's. Or zeros.

    // These, and samples_taken, are of the share.
    uint32_t samples; // That every pixel has, but those that met the noise target sooner.
    uint64_t samples_loaded;

    ProgressFunction *on_progress;
    void *user;
    atomic_bool is_cancelled;
    bool was_interrupted; // The film is as a cancelled run left it.
    bool has_other_maker; // Another build or instruction set took some of its samples.
    _Atomic uint64_t samples_taken;
    double prepare_seconds, render_seconds, denoise_seconds;
} Render;

// It holds the world, which must have its trees. The render must not move afterwards. After a
// failure there is nothing to free.
bool render_create(Render *render, const World *world, Engine *engine, Report *report);
void render_free(Render *render);

// Takes only the scene's settings, and leaves the rest for parts_join. render_free is due even
// after a failure.
bool render_create_for_merge(Render *render, const Scene *scene, Engine *engine);

// It holds the worlds, which may be NULL, in place of any that it had. False after a report.
bool render_set_neighbors(Render *render, const World *previous, const World *next);

// Whether its work is for the engine's device, if that has one.
bool render_wants_device(const Render *render);

// The open device that takes its samples, or NULL for the CPU.
const Device *render_device(const Render *render);

// False, after a report, for a merged render.
bool render_has_scene(const Render *render);

// Forgets all that was measured too, as after a change to the compiled camera or lights. What
// follows has the bits of a new render of that scene.
void render_restart(Render *render);

// What samples need, but a caller's own rays do not.
bool render_prepare(Render *render);

// Plans the photons if that is still to do, and gives `job` those of the round. It needs its albedo
// tables. False after a report, which may be of a cancellation.
bool render_shoot_photons(Render *render, PhotonRound round, Job *job);

// Does the next round of training. False after a report, which may be of a cancellation.
bool render_train(Render *render);

// Prepares the render, and runs its pilot if that is still to do. That may take seconds, so it
// fails as cancelled if the render is. The caller takes the cancellation back.
bool render_meter(Render *render);
