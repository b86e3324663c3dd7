// One thread's wavefront: a batch of paths that all take each step together.
//
// A path keeps one slot in each array for its whole life. Stages work through queues of slot
// numbers, LANES at a time, loading what they need into lanes and storing it back.
#pragma once

#include "kernel/kernel.h"
#include "kernel/light/direct.h"
#include "kernel/sampling/sampler.h"
#include "kernel/surface/solids.h"
#include "kernel/tracing.h"

enum {
    BOUNCE_COUNT = NO_BOUNCE_LIMIT, // The low bits of a path's history.
    HAS_SCATTERED = 1 << 24,        // It has taken a lobe that is not a delta.
    SEES_INDIRECTLY = 1 << 25,      // It has bounced again since.
    IS_BLURRED = 1 << 26,   // It has taken a lobe so wide that it cannot show sharp reflections.
    IS_IN_GROOVE = 1 << 27, // A shading normal has just reflected it into its own face.
    IS_DIVERTED = 1 << 28,  // It can no longer see the backdrop; see backdrop.h.
    IS_MIRRORED = 1 << 29,  // Glass has reflected it an odd number of times.
};

typedef struct {
    float throughput[CHANNELS];
    float last_pdf; // Of its direction. 0 where no light sample could have taken the same way.
#if SPECTRAL
    int32_t wavelengths[3];
#endif
    float last_point[3];
    float eta_squared; // Undoes what refraction did to the throughput, for roulette.
    float last_normal[3];
    int32_t history;
    uint32_t reversed_number, pixel_seed; // Its Sampler.
    uint32_t part, material;              // Of its hit.
    SolidKeys solids;
} Path;

// What is to be added to a sample.
#if SPECTRAL
typedef struct {
    float color[CHANNELS];
} Gain;
#else
typedef Sample Gain;
#endif

typedef struct {
    uint32_t count;
    uint32_t slots[LARGEST_BATCH + 2 * LANES];
} SlotQueue;

// A path's walk under a surface. In RGB, the last of each four numbers is spare.
typedef struct {
    float scattering[4], extinction[4];
    float side;
    int32_t depth;
    uint32_t stream, spare;
} Walk;

// Hits are sorted by the type of their material, with two more classes.
enum { CLASS_GROUND = MATERIAL_TYPE_COUNT, CLASS_MISS, CLASS_COUNT };

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): it is grouped by use.
    TracerSpace tracer;
    HitFilter filter;
    const World *world;
    const Job *job;
    uint32_t count;
    uint32_t first_slot; // The sampler's, for the current segment.
    AlphaRule alpha_rule;
    bool is_guiding;  // Its paths find the denoiser's guides, and so leave nothing to chance.
    bool dims_evenly; // Shadow rays take no tint from what they pass.
    Tally tally;

    SlotQueue alive, shadowed, classes[CLASS_COUNT];
    SlotQueue hit, missed, aside, bright; // For a stage's own use.
    Sample *samples;
    _Alignas(64) Path paths[LARGEST_BATCH];
    Ray rays[LARGEST_BATCH], shadow_rays[LARGEST_BATCH];
    Hit hits[LARGEST_BATCH];
    Gain pending[LARGEST_BATCH]; // What the shadow ray adds if it gets through.
#if SPECTRAL
    Gain gathered[LARGEST_BATCH]; // What the path has found. It joins its sample at the end.
#endif
    Gain revealed[LARGEST_BATCH];          // The share of the backdrop that the path has seen.
    float views[LARGEST_BATCH][4];         // The camera ray's direction, where there is glass.
    uint32_t shadow_solids[LARGEST_BATCH]; // The key of what it is in, where any solid absorbs.
    uint32_t chosen[LARGEST_BATCH];        // The material that was chosen from a mix.

    // Only scenes with clear solids, media or subsurface scattering touch the rest.
    SlotQueue scattered, diving, on_legs, at_boundary;
    _Alignas(64) SolidKeys surroundings[LARGEST_BATCH], shadow_surroundings[LARGEST_BATCH];
    Ray leg_rays[LARGEST_BATCH];
    Hit leg_hits[LARGEST_BATCH], crossed[LARGEST_BATCH]; // The next boundary, and the last.
    float leg_ends[LARGEST_BATCH];
    Walk walks[LARGEST_BATCH];
    Hit entries[LARGEST_BATCH]; // Where the walks began.
} Wave;

INLINE void queue_add(SlotQueue *queue, vint slots, vmask mask) {
    queue->count = append_lanes(queue->slots, queue->count, slots, mask);
}

INLINE void queue_move(SlotQueue *to, SlotQueue *from) {
    memcpy(to->slots + to->count, from->slots, from->count * sizeof *from->slots);
    to->count += from->count;
    from->count = 0;
}

// Repeats the last slot past the end, so that idle lanes do a real path's work over again. They
// then store what it stores, and need masking only where they would join a queue.
INLINE uint32_t queue_seal(SlotQueue *queue) {
    if (queue->count > 0)
        store_ints(queue->slots + queue->count, splat_int((int32_t)queue->slots[queue->count - 1]));
    return queue->count;
}

// The slots that lanes are working on.
typedef struct {
    vint slot;
    vmask is_real; // Not a repeat.
} Lanes;

INLINE Lanes queue_lanes(const SlotQueue *queue, uint32_t at) {
    return (Lanes){load_ints(queue->slots + at), lane_numbers() < (int32_t)(queue->count - at)};
}

// The same for all of a wave's paths, in order.
INLINE vint wave_slots(const Wave *wave, uint32_t at) {
    vint slot = (int32_t)at + lane_numbers(), last = splat_int((int32_t)wave->count - 1);
    return vselect_int(slot < last, slot, last);
}

// Calls `stage(wave, lanes, ...)` over a whole queue.
#define RUN_STAGE(stage, wave, queue, ...)                                                         \
    for (uint32_t at = 0, end = queue_seal(queue); at < end; at += LANES)                          \
    stage(wave, queue_lanes(queue, at), ##__VA_ARGS__)

// Counted from 0, which leaves the camera. All of a wave's paths are on the same one.
INLINE uint32_t wave_segment(const Wave *wave) {
    return (wave->first_slot - CAMERA_SLOTS) / SLOTS_PER_SEGMENT;
}

INLINE bool world_has(const Wave *wave, int32_t material_flags) {
    return wave->world->materials.all_flags & material_flags;
}

// Hides surfaces with these material flags, or their backs. From underneath, the shadow's ground
// is hidden from all rays: it has no shadow to show there, and would leave the model's base black.
static void wave_hide(Wave *wave, int32_t hidden_backs, int32_t hidden) {
    hidden |= wave->world->camera.is_underneath && world_has(wave, IS_GROUND) ? IS_GROUND : 0;
    wave->filter = (HitFilter){wave->world, hidden_backs, hidden, wave->alpha_rule};
}

static Wave *wave_begin(void *workspace, const Job *job, uint32_t count, AlphaRule alpha_rule) {
    Wave *wave = workspace;
    wave->job = job;
    wave->world = job->world;
    wave->alpha_rule = alpha_rule;
    wave->is_guiding = wave->dims_evenly = false;
    wave_hide(wave, 0, 0);
    TRACING.begin(&wave->tracer, &wave->filter);
    wave->count = wave->alive.count = count;
    wave->shadowed.count = wave->scattered.count = wave->diving.count = wave->on_legs.count = 0;
    wave->first_slot = CAMERA_SLOTS;
    wave->tally = (Tally){0};
    for (uint32_t i = 0; i < count; i++)
        wave->alive.slots[i] = i;
    return wave;
}

// Traces the queue's rays into `hits` with one of Tracing's functions.
#define TRACE_QUEUE(trace, wave, from, queue)                                                      \
    ((wave)->tally.rays += queue_seal(queue),                                                      \
     TRACING.trace(&(wave)->tracer, from, (queue)->slots, (queue)->count, (wave)->hits))

// Deals a queue's slots to two others, by whether their rays hit. `hit` may be the queue itself.
static void queue_split(const Hit *found, const SlotQueue *queue, SlotQueue *hit,
                        SlotQueue *missed) {
    uint32_t count = queue->count, hits = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = queue->slots[i];
        hit->slots[hits] = missed->slots[i - hits] = slot;
        hits += found[slot].primitive != NO_PRIMITIVE;
    }
    hit->count = hits;
    missed->count = count - hits;
}

INLINE void queue_split_hits(const Wave *wave, const SlotQueue *queue, SlotQueue *hit,
                             SlotQueue *missed) {
    queue_split(wave->hits, queue, hit, missed);
}

// A path's record in lanes.
typedef struct {
    Spectrum throughput;
    Wavelengths wavelengths;
    vfloat last_pdf, eta_squared;
    Receiver last; // Where it last scattered.
    vint history;
    Sampler sampler;
    vint part, material;
} Paths;

INLINE Wavelengths load_wavelengths(const Wave *wave, vint slot) {
    if (!SPECTRAL)
        return (Wavelengths){0};
    Row row = gather_row(wave->paths, slot, last_pdf);
    return (Wavelengths){&wave->world->spectra, (vint)row.y, (vint)row.z, (vint)row.w};
}

INLINE Paths load_paths(const Wave *wave, vint slot) {
    Row weight = gather_row(wave->paths, slot, throughput);
    Row point = gather_row(wave->paths, slot, last_point);
    Row normal = gather_row(wave->paths, slot, last_normal);
    Row numbers = gather_row(wave->paths, slot, reversed_number);
    return (Paths){.throughput = spectrum_of_row(weight),
                   .wavelengths = load_wavelengths(wave, slot),
                   .last_pdf = SPECTRAL ? gather_row(wave->paths, slot, last_pdf).x : weight.w,
                   .eta_squared = point.w,
                   .last = {row_xyz(point), row_xyz(normal)},
                   .history = (vint)normal.w,
                   .sampler = {(vuint)numbers.x, (vuint)numbers.y},
                   .part = (vint)numbers.z,
                   .material = (vint)numbers.w};
}

// All but the sampler and the hit, which shading does not change.
INLINE void store_paths(Wave *wave, vint slot, const Paths *path) {
    scatter_row(wave->paths, slot, throughput, spectrum_to_row(path->throughput, path->last_pdf));
    if (SPECTRAL) {
        const Wavelengths *own = &path->wavelengths;
        scatter_row(
            wave->paths, slot, last_pdf,
            (Row){path->last_pdf, (vfloat)own->set, (vfloat)own->hero, (vfloat)own->is_alone});
    }
    scatter_row(wave->paths, slot, last_point, row_of(path->last.point, path->eta_squared));
    scatter_row(wave->paths, slot, last_normal, row_of(path->last.normal, (vfloat)path->history));
}

INLINE Solids load_solids(const Wave *wave, vint slot) {
    return load_member(Solids, wave->paths, slot, solids);
}

INLINE void store_solids(Wave *wave, vint slot, Solids solids) {
    store_member(Solids, wave->paths, slot, solids, solids);
}

INLINE void store_shadow_solids(Wave *wave, vint slot, vint key) {
    FOR_LANES (lane)
        wave->shadow_solids[slot[lane]] = (uint32_t)key[lane];
}

// The paths' rays, and the surfaces that they hit.
INLINE void load_contacts(const Wave *wave, vint slot, const Paths *path, Rays *rays, Hits *hits,
                          Contact *contact) {
    *rays = load_rays(wave->rays, slot);
    *hits = load_hits(wave->hits, slot);
    contact_at(wave->world, rays, hits, path->part, path->material, contact);
    contact->is_in_groove = has_flag(path->history, IS_IN_GROOVE);
}

// The material to shade with: the contact's own, or the one chosen from its mix.
INLINE MaterialLanes load_chosen_materials(const Wave *wave, vint slot, const Paths *path,
                                           const Contact *contact) {
    vmask is_mix = contact->material.type == MATERIAL_MIX;
    if (!any(is_mix))
        return contact->material;
    return load_materials(wave->world,
                          vselect_int(is_mix, gather_int(wave->chosen, slot), path->material));
}
