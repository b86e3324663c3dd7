// Paths, and the surfaces that they hit, from their records into lanes and back.
#pragma once

#include "kernel/integrator/state.h"
#include "kernel/light/direct.h"

// The fields of Path that a bounce changes.
typedef struct {
    Spectrum throughput;
    vfloat last_pdf;
#if SPECTRAL
    vint wavelength_set, hero, is_alone;
#endif
    V3 last_point, last_normal;
    vfloat eta_squared;
    vint history;
} BounceLanes;
#if SPECTRAL
LANES_OF(BounceLanes, Path, throughput, last_pdf, wavelength_set, hero, is_alone, last_point,
         last_normal, eta_squared, history);
#else
LANES_OF(BounceLanes, Path, throughput, last_pdf, last_point, last_normal, eta_squared, history);
#endif

LANES_OF(Sampler, Path, reversed_number, pixel_seed);

// All of Path but its solids, which few worlds need.
typedef struct {
    Spectrum throughput;
    Wavelengths wavelengths;
    vfloat last_pdf, eta_squared;
    Receiver last;
    vint history;
    Sampler sampler;
} Paths;

INLINE Paths load_paths(const Batch *batch, const PathState *paths, vint slot) {
    BounceLanes stored = load_lanes(BounceLanes, paths->records, slot);
    Paths path; // An initialiser would clear its padding too, which is slow.
    path.throughput = stored.throughput;
#if SPECTRAL
    path.wavelengths =
        (Wavelengths){&batch->world->spectra, stored.wavelength_set, stored.hero, stored.is_alone};
#else
    path.wavelengths = (Wavelengths){&batch->world->spectra, NO_LANES, NO_LANES, NO_LANES};
#endif
    path.last_pdf = stored.last_pdf;
    path.eta_squared = stored.eta_squared;
    path.last.point = stored.last_point;
    path.last.normal = stored.last_normal;
    path.last.learned = batch->job->learned;
    path.last.cell =
        path.last.learned ? load_field(paths->records, slot, last_cell) : splat_int(PLAIN_CELL);
    path.history = stored.history;
    path.sampler = load_lanes(Sampler, paths->records, slot);
    return path;
}

INLINE Wavelengths load_wavelengths(const Batch *batch, const PathState *paths, vint slot) {
    return load_paths(batch, paths, slot).wavelengths;
}

// Leaves the sampler, which never changes.
INLINE void store_paths(PathState *paths, vint slot, const Paths *path) {
    BounceLanes stored = {.throughput = path->throughput,
                          .last_pdf = path->last_pdf,
                          .last_point = path->last.point,
                          .last_normal = path->last.normal,
                          .eta_squared = path->eta_squared,
                          .history = path->history};
#if SPECTRAL
    stored.wavelength_set = path->wavelengths.set;
    stored.hero = path->wavelengths.hero;
    stored.is_alone = path->wavelengths.is_alone;
#endif
    store_lanes(BounceLanes, paths->records, slot, stored);
}

INLINE Solids load_solids(const PathState *paths, vint slot) {
    return load_member(Solids, paths->records, slot, solids);
}

INLINE void store_solids(PathState *paths, vint slot, Solids inside) {
    store_member(Solids, paths->records, slot, solids, inside);
}

typedef struct {
    V3 direction;
    vfloat unused;
} DirectionLanes;
LANES_OF(DirectionLanes, Direction, direction, unused);

INLINE V3 load_directions(const Direction *directions, vint slot) {
    return load_lanes(DirectionLanes, directions, slot).direction;
}

INLINE void store_directions(Direction *directions, vint slot, V3 direction) {
    store_fields(DirectionLanes, directions, slot, .direction = direction);
}

// Paths at the surfaces that they hit.
typedef struct {
    Lanes lanes;
    Paths path;
    Rays rays;
    vfloat distance; // Along the rays.
    Contact contact;
    MaterialLanes material; // To shade with: the contact's own, or the one chosen from its mix.
} PathVertex;

// For hits that have been sorted, which finds their parts and materials.
INLINE void load_vertices(const Batch *batch, const PathState *paths, const Hit *all_hits,
                          Lanes lanes, PathVertex *at) {
    Hits hits = load_hits(all_hits, lanes.slot);
    at->lanes = lanes;
    at->path = load_paths(batch, paths, lanes.slot);
    at->rays = load_rays(paths->rays, lanes.slot);
    at->distance = hits.t;
    contact_at(batch->world, &at->rays, &hits, hits.part, hits.material, &at->contact);
    at->contact.is_in_groove = has_flag(at->path.history, IS_IN_GROOVE);
    at->material = any(hits.chosen_material != hits.material)
                       ? load_materials(batch->world, hits.chosen_material)
                       : at->contact.material;
}
