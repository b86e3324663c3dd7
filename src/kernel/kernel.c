// All of the kernel but traversal as one translation unit, compiled for each instruction set in RGB
// and spectrally.
#include "kernel/kernel.h"

#include "kernel/integrator/path.h"
#include "kernel/integrator/photons.h"
#include "kernel/lanes/float_mode.h"
#if !SPECTRAL
#include "kernel/bsdf/albedo.h"
#include "kernel/integrator/guides.h"
#include "kernel/integrator/in_view.h"
#include "kernel/integrator/query.h"
#endif
#if LANES == 1
#include "kernel/integrator/reference.h"
#endif

static Tally render(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                    Sample *samples) {
    FloatMode callers_mode = float_mode_enter();
    Wave *wave = wave_begin(workspace, job, ids, count, ALPHA_BY_CHANCE, samples);
    switch (job->world->settings.integrator) {
#if LANES == 1
    case INTEGRATOR_REFERENCE:
        for (uint32_t i = 0; i < count; i++)
            reference_sample(wave, ids[i], (int32_t)i);
        break;
#endif
    case INTEGRATOR_SIMPLE:
        trace_previews(wave);
        break;
    default:
        trace_paths(wave);
    }
    float_mode_leave(callers_mode);
    wave->tally.rays = wave->caster.ray_count;
    return wave->tally;
}

static void shoot(void *workspace, const Job *job, PhotonBatch *batch) {
    FloatMode callers_mode = float_mode_enter();
    trace_photons(wave_begin(workspace, job, batch->ids, batch->count, ALPHA_BY_CHANCE, NULL),
                  batch);
    float_mode_leave(callers_mode);
}

#if SPECTRAL
const SpectralKernel SPECTRAL_TABLE = {sizeof(Wave), render, shoot};
#else
static Tally render_either(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                           Sample *samples) {
    const Settings *settings = &job->world->settings;
    bool is_spectral = settings->is_spectral && settings->integrator != INTEGRATOR_SIMPLE;
    return (is_spectral ? SPECTRAL_TABLE.render : render)(workspace, job, ids, count, samples);
}

static void shoot_either(void *workspace, const Job *job, PhotonBatch *batch) {
    (job->world->settings.is_spectral ? SPECTRAL_TABLE.shoot : shoot)(workspace, job, batch);
}

static void fill_albedo(AlbedoTables *tables, int32_t flags) {
    FloatMode callers_mode = float_mode_enter();
    albedo_tables_fill(tables, flags);
    float_mode_leave(callers_mode);
}

static void query(void *workspace, const Job *job, const Ray *rays, uint32_t count, bool any_hit,
                  Answer *answers) {
    FloatMode callers_mode = float_mode_enter();
    answer_rays(wave_begin(workspace, job, NULL, count, ALPHA_BY_CHANCE, NULL), rays, any_hit,
                answers);
    float_mode_leave(callers_mode);
}

static void survey(void *workspace, const Job *job, const uint32_t *pixels, uint32_t count,
                   Survey *surveys) {
    FloatMode callers_mode = float_mode_enter();
    Wave *wave = wave_begin(workspace, job, NULL, count, ALPHA_ROUNDED, NULL);
    survey_pixels(pixels, &wave->caster, &wave->alive, wave->paths.rays, wave->hits, surveys);
    float_mode_leave(callers_mode);
}

static void guide(void *workspace, const Job *job, const SampleId *ids, uint32_t count,
                  bool for_denoiser, Guide *guides) {
    FloatMode callers_mode = float_mode_enter();
    AlphaRule alpha_rule = for_denoiser ? ALPHA_STRATIFIED : ALPHA_ROUNDED;
    trace_guides(wave_begin(workspace, job, ids, count, alpha_rule, NULL), for_denoiser, guides);
    float_mode_leave(callers_mode);
}

static bool sees_any(void *workspace, const Job *job, const SampleId *ids, uint32_t count) {
    FloatMode callers_mode = float_mode_enter();
    bool has_hit = camera_sees_any(wave_begin(workspace, job, ids, count, ALPHA_BY_CHANCE, NULL));
    float_mode_leave(callers_mode);
    return has_hit;
}

const Kernel KERNEL_TABLE = {KERNEL_NAME,  sizeof(AlbedoTables),
                             fill_albedo,  render_either,
                             shoot_either, query,
                             survey,       guide,
                             sees_any,     &SPECTRAL_TABLE};
#endif
