// Estimates the caustic light at a point from the photons around it (Jensen 1996).
//
// Each photon spreads its flux over its own radius, by Epanechnikov's kernel. One of those that
// reach the point is drawn in proportion to what it brings, and stands for them all. So the result
// is like a sample of a light, and the BSDF is evaluated once however many photons there are.
#pragma once

#include "kernel/sampling/sampler.h"
#include "kernel/spectrum/wavelengths.h"
#include "kernel/surface/surface.h"
#include "world/photons.h"

typedef struct {
    V3 point;
    vint start;
    V3 direction;
    vfloat path_share;
    Quad flux;
    V3 normal;
    vint tags;
} PhotonLanes;
LANES_OF(PhotonLanes, Photon, point, start, direction, path_share, flux, normal, tags);

typedef struct {
    V3 point;
    vfloat strength;
} PhotonEntryLanes;
LANES_OF(PhotonEntryLanes, PhotonEntry, point, strength);

// Where photons are left, or looked for. In a medium, the normal is zero.
typedef struct {
    V3 point, normal;
} PhotonPlace;

// Photons and paths each have a time of their own, and would miss each other on a moving surface.
// So both take their place on it to where that is in the middle of the exposure.
INLINE PhotonPlace photon_place(const World *world, const Surface *surface, vint instance) {
    PhotonPlace now = {surface->point, surface->face_normal};
    if (!world->has_motion || !any(surface->is_instanced))
        return now;
    InstanceLanes keys = load_lanes(InstanceLanes, world->geometry.instances.items,
                                    instance & surface->is_instanced);
    Matrix middle =
        matrix_at_time(world->geometry.keys.items, keys.first_key, keys.key_count, splat(0.5f));
    vfloat determinant;
    Matrix for_normals = matrix_for_normals(&middle, &determinant);
    const Matrix *m = &surface->to_world, *n = &surface->for_normals;
    V3 point = to_local(&(Frame){n->x, n->y, n->z}, sub(now.point, m->origin));
    V3 normal = to_local(&(Frame){m->x, m->y, m->z}, now.normal);
    vmask moves = surface->is_instanced & (keys.key_count > 1);
    return (PhotonPlace){v3_select(moves, matrix_point(&middle, point), now.point),
                         v3_select(moves,
                                   direction_or(matrix_vector(&for_normals, normal), now.normal),
                                   now.normal)};
}

typedef struct {
    PhotonPlace place;
    bool is_in_medium;
    vint wavelength_set;
    vint most_entries; // A cell that has more is sampled evenly, which bounds a search's time.
    vuint seed;
} PhotonQuery;

// The entry that has been drawn so far, and the density of all that were offered.
typedef struct {
    vint entry;
    vfloat density;
} PhotonReservoir;

INLINE vmask grid_reaches(const PhotonGrid *grid, V3 p) {
    return (p.x > grid->low[0]) & (p.x < grid->high[0]) & (p.y > grid->low[1]) &
           (p.y < grid->high[1]) & (p.z > grid->low[2]) & (p.z < grid->high[2]);
}

INLINE vint bucket_at(const PhotonMap *map, const PhotonGrid *grid, const PhotonQuery *query) {
    V3 p = add(scale(query->place.point, splat(grid->cells_per_unit)), v3(0.5f, 0.5f, 0.5f));
    vuint hash = (vuint)to_int(vfloor(p.x)) + (vuint)to_int(vfloor(p.y)) * PHOTON_HASH_Y +
                 (vuint)to_int(vfloor(p.z)) * PHOTON_HASH_Z;
    vint bucket = (vint)(hash & grid->hash_mask);
    if (SPECTRAL)
        bucket =
            (bucket << map->group_bits) + (query->wavelength_set << map->group_bits) / SET_COUNT;
    return bucket + (int32_t)grid->first_bucket;
}

INLINE void search_grid(const PhotonMap *map, uint32_t number, const PhotonQuery *query,
                        vmask active, PhotonReservoir *kept) {
    const PhotonGrid *grid = &map->grids[number];
    active &= grid_reaches(grid, query->place.point);
    if (!any(active))
        return;
    vint bucket = bucket_at(map, grid, query) & active;
    vint first = gather_int(map->buckets, bucket);
    vint count = (gather_int(map->buckets + 1, bucket) - first) & active;
    if (!any(count > 0))
        return;

    vint taken = vselect_int(count < query->most_entries, count, query->most_entries);
    vfloat stride = to_float(count) / to_float(taken);
    float inverse_radius = 1 / grid->radius;
    float peak = (grid->is_in_medium ? 15.f / 8 * inverse_radius : 2) * INV_PI * inverse_radius *
                 inverse_radius;
    vuint random = hash32(query->seed + number);
    vfloat offset = only_where(count > taken, unit_float(random));
    for (int32_t i = 0; any(i < taken); i++) {
        vint along = to_int(((float)i + offset) * stride);
        vmask is_real = (i < taken) & (along < count);
        vint entry = (first + along) & is_real;
        PhotonEntryLanes photon = load_lanes(PhotonEntryLanes, map->entries, entry);
        V3 away = scale(sub(photon.point, query->place.point), splat(inverse_radius));
        vfloat kernel = 1 - dot(away, away);
        vmask reaches =
            is_real & (kernel > 0) & (vabs(dot(away, query->place.normal)) < PHOTON_THICKNESS);
        vfloat density = only_where(reaches, kernel * photon.strength * (peak * stride));
        kept->density += density;
        random = random * 0x2c9277b5u + 0xac564b05u; // Only this generator's high bits are used.
        kept->entry = vselect_int(unit_float(random) * kept->density < density, entry, kept->entry);
    }
}

// The photon that was drawn. Its flux is the estimate of them all, for each unit of area or volume.
// False if no lane found any; in the other lanes, that flux is then 0.
static bool gather_photons(const PhotonMap *map, const PhotonQuery *query, vmask active,
                           PhotonLanes *drawn) {
    PhotonReservoir kept = {0};
    for (uint32_t i = 0; i < map->grid_count; i++)
        if (map->grids[i].is_in_medium == query->is_in_medium)
            search_grid(map, i, query, active, &kept);
    if (!any(kept.density > 0))
        return false;
    *drawn = load_lanes(PhotonLanes, map->photons, gather_int(map->photon_of_entry, kept.entry));
    vfloat factor = kept.density / spectrum_max(spectrum_of_set(drawn->flux));
    FOR_CHANNELS (i)
        drawn->flux.at[i] *= factor * (float)(1 << map->group_bits);
    return true;
}
