// The steps of a bounce that are the same at a surface and in a medium.
#pragma once

#include "kernel/bsdf/scattering.h"
#include "kernel/integrator/stage/caustic.h"
#include "kernel/integrator/stage/learned.h"
#include "kernel/integrator/stage/weights.h"

typedef struct {
    int32_t first_bounce;      // That plays.
    float survivor_throughput; // A path that is dimmer than this may end.
    int32_t long_path;         // In bounces.
} Roulette;

// The first two numbers gave the least time to equal error over the scenes of bench/equal_error.py.
// Light in milk or cloud often scatters hundreds of times before it comes out.
#define ROULETTE_AT_SURFACE ((Roulette){3, 0.5f, 64})
#define ROULETTE_IN_MEDIUM ((Roulette){3, 0.5f, 1024})
#define ROULETTE_IN_HAIR ((Roulette){2, 0.7f, 1024})

#define WIDE_LOBE_PDF 1.f // A lobe that covers about a steradian, or more.

// There is one candidate. Resampling from two or four takes 1.1 to 2 times as long to equal error,
// since a candidate costs about as much as its shadow ray.
INLINE LightSample choose_light(const Batch *batch, const Paths *path, const Receiver *receiver,
                                vmask active) {
    uint32_t dimension = vertex_dimension(batch, DIMENSION_LIGHT);
    V2 u = sample_2d(path->sampler, dimension);
    const Lights *lights = &batch->world->lights;
    vfloat u_choice =
        has_choice_of_light(lights) ? sample_choice(path->sampler, dimension) : splat(0.5f);
    return sample_light(batch->world, lights, receiver, u_choice, u, active);
}

// Due for every shadow ray. `light` is NULL for one whose pending light is final.
INLINE void note_glow_target(const World *world, vint slot, const LightSample *light,
                             ShadowState *shadows) {
    if (!has_glowing_media(world))
        return;
    store_field(shadows->targets, slot, glow, light ? light->primitive : splat_int(0));
    store_field(shadows->targets, slot, scale, light ? light->glow_scale : splat(0));
}

// Queues a shadow ray, with the light that it will add if nothing is in its way.
INLINE void send_shadow_ray(const Batch *batch, Lanes lanes, const Paths *path,
                            const Learning *learning, const LightSample *light, BsdfValue scattered,
                            Rays rays, vmask active, ShadowState *shadows) {
    vfloat weight = light_sample_weight(batch->world->settings.estimator, light, scattered.pdf);
    Spectrum radiance = unbounded_spectrum(&path->wavelengths, light->radiance);
    Spectrum pending = spectrum_mul(spectrum_mul(path->throughput, scattered.value),
                                    spectrum_scale(radiance, weight / light->pdf));
    active &= (light->pdf > 0) & (spectrum_max(pending) > 0);
    store_rays(shadows->rays, lanes.slot, rays);
    store_radiance(shadows->pending, lanes.slot, pending);
    note_glow_target(batch->world, lanes.slot, light, shadows);
    queue_add(&shadows->queue, lanes.slot, active & lanes.is_real);
    if (batch->job->log)
        log_light_sample(batch, learning->entry, light, weight,
                         spectrum_only_where(active, pending));
}

// By the throughput alone.
INLINE vfloat survival_chance(const Paths *path, Roulette rules) {
    vfloat chance =
        vmin(spectrum_max(path->throughput) * path->eta_squared / rules.survivor_throughput, 1);
    return vselect(((path->history & BOUNCE_COUNT) >= rules.first_bounce) | ~(chance > 0), chance,
                   1);
}

// Ends paths by chance, and brightens the survivors to make up for them. Returns those.
//
// Where nothing absorbs, a path never dims. So after `long_path` bounces, the chance of reaching
// the nth falls as 1 / n^2. That bounds the mean length, and unlike a fixed chance for each
// vertex, it lets the survivors' weight grow only slowly.
INLINE vmask play_roulette(const Batch *batch, Paths *path, vfloat chance, Roulette rules) {
    vint bounces = path->history & BOUNCE_COUNT;
    chance = vmin(chance, vselect(bounces > rules.long_path, 1 - 2 / to_float(bounces), 1));
    chance = only_where(spectrum_max(path->throughput) > 0, chance);
    if (!any((chance > 0) & (chance < 1)))
        return chance > 0;
    path->throughput = spectrum_scale(path->throughput, 1 / chance);
    return sample_1d(path->sampler, vertex_dimension(batch, DIMENSION_ROULETTE)) < chance;
}

// Updates the path's memory of how it came, which decides the weight of the next light it meets.
// Shadow rays go `straight` through clear sheets and panes too, so they compete with the path
// beyond it.
INLINE void remember_bounce(const Batch *batch, vint slot, const Receiver *receiver,
                            const BsdfSample *sample, vfloat pdf, vmask is_straight, vmask counts,
                            Paths *path, PathState *paths) {
    if (batch->job->learned)
        store_field(paths->records, slot, last_cell,
                    vselect_int(is_straight, path->last.cell, receiver->cell));
    path->last_pdf = vselect(is_straight, path->last_pdf, only_where(~sample->is_delta, pdf));
    path->last.point = v3_select(is_straight, path->last.point, receiver->point);
    path->last.normal = v3_select(is_straight, path->last.normal, receiver->normal);
    path->history &= is_straight | ~(IS_IN_PANE | IS_BEHIND_PANE);
    path->history |= (has_flag(path->history, HAS_SCATTERED) & SEES_INDIRECTLY) |
                     (~sample->is_delta & HAS_SCATTERED);
    path->history |= ~sample->is_delta & (sample->pdf < WIDE_LOBE_PDF) & IS_BLURRED;
    path->history = (path->history & ~(IS_IN_GROOVE | IS_BRANCH)) + (counts & 1);
}
