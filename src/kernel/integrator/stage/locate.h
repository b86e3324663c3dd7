// Finds the clear solids and the media that the camera is in. A ray goes out from it, and each
// shape that the ray leaves without having entered is around it.
#pragma once

#include "kernel/integrator/stage/legs.h"

// `shadow_surroundings` holds the shapes that the ray has entered. `flag` is IS_SOLID or
// ENCLOSES_MEDIUM.
static void note_enclosure(Wave *wave, Lanes lanes, int32_t flag) {
    Contact contact;
    reach_boundary(wave, lanes, &contact);
    vmask leaves = contact.side < 0, had_entered, is_inside_out;
    Solids entered = load_keys(wave->shadow_surroundings, lanes.slot);
    Solids around = load_keys(wave->surroundings, lanes.slot);
    vint key = flag == IS_SOLID
                   ? key_of_exit(wave->world, &entered, solid_key(&contact), leaves)
                   : load_field(all_traits(wave->world), contact.material.traits, inside_key);
    // A shape whose faces are all reversed is left first, and entered afterwards.
    around = solids_without(&around, key, ~leaves & mask_if(flag == IS_SOLID), &is_inside_out);
    Solids without = solids_without(&entered, key, leaves, &had_entered);
    store_keys(wave->shadow_surroundings, lanes.slot,
               solids_select(leaves, without, solids_with(&entered, key)));

    key &= leaves & ~had_entered;
    for (int i = 0; i < DEEPEST_SOLIDS; i++) { // The innermost is met first.
        vmask is_free = around.key[i] == 0;
        around.key[i] |= key & is_free;
        key &= ~is_free;
    }
    store_keys(wave->surroundings, lanes.slot, around);
}

INLINE void look_out(Wave *wave, Lanes lanes, bool from_center, Vec3 out) {
    Rays rays = load_rays(wave->rays, lanes.slot);
    if (from_center)
        rays = (Rays){matrix_splat(wave->world->camera.keys).origin};
    rays.direction = v3((float)out.x, (float)out.y, (float)out.z);
    rays.t_max = splat(INFINITY);
    set_out(wave, lanes.slot, rays);
    store_keys(wave->surroundings, lanes.slot, (Solids){0});
    store_keys(wave->shadow_surroundings, lanes.slot, (Solids){0});
}

// Fills `surroundings`: each path's from the start of its ray, or all from the camera's centre.
static void find_enclosures(Wave *wave, int32_t flag, bool from_center, Vec3 out) {
    SlotQueue *queue = &wave->on_legs;
    for (queue->count = 0; queue->count < (from_center ? 1 : wave->count); queue->count++)
        queue->slots[queue->count] = queue->count;
    RUN_STAGE(look_out, wave, queue, from_center, out);
    for (int leg = 0; leg < MOST_LEGS && queue->count > 0; leg++) {
        trace_flagged(wave, queue, flag, wave->crossed);
        queue_split(wave->leg_hits, queue, &wave->at_boundary, &wave->missed);
        queue->count = 0;
        RUN_STAGE(note_enclosure, wave, &wave->at_boundary, flag);
    }
    queue->count = 0;
    for (uint32_t i = 1; from_center && i < wave->count; i++)
        wave->surroundings[i] = wave->surroundings[0];
}

INLINE bool has_center(const Wave *wave) {
    return !wave->job->given_rays && wave->world->camera.type != CAMERA_ORTHOGRAPHIC;
}

INLINE bool rays_start_at_center(const Wave *wave) {
    const Camera *camera = &wave->world->camera;
    return has_center(wave) && camera->key_count == 1 && camera->near == 0 &&
           !wave->world->has_motion;
}

static bool has_index_of(const World *world, const SolidKeys *keys, int32_t key) {
    const Traits *traits = world->materials.traits.items;
    bool has = false;
    for (int i = 0; i < DEEPEST_SOLIDS; i++)
        has |= keys->key[i] != 0 &&
               traits[keys->key[i] & (MOST_TRAITS - 1)].ior == traits[key & (MOST_TRAITS - 1)].ior;
    return has;
}

// Keeps those of each path's solids that `surroundings` has too. A solid's faces may have several
// materials, so its index stands for it.
static void keep_confirmed_solids(Wave *wave) {
    for (uint32_t slot = 0; slot < wave->count; slot++) {
        SolidKeys kept = {0};
        int32_t *keys = wave->paths[slot].solids.key;
        for (int i = 0, count = 0; i < DEEPEST_SOLIDS; i++)
            if (keys[i] != 0 && has_index_of(wave->world, &wave->surroundings[slot], keys[i]))
                kept.key[count++] = keys[i];
        memcpy(keys, &kept, sizeof kept);
    }
}

// Few cameras are in a solid, so one ray from the centre settles most. A sheet of glass overhead
// looks like a solid to that ray, so two more must agree, to either side and just above level.
static void locate_in_solids(Wave *wave) {
    const double rise = 0.2;
    Vec3 out = wave->world->way_out;
    bool from_center = rays_start_at_center(wave);
    if (has_center(wave)) {
        find_enclosures(wave, IS_SOLID, true, out);
        if (wave->surroundings[0].key[0] == 0)
            return;
    }
    if (!from_center)
        find_enclosures(wave, IS_SOLID, false, out);
    bool is_inside = false;
    for (uint32_t i = 0; i < wave->count; i++) {
        memcpy(wave->paths[i].solids.key, wave->surroundings[i].key, sizeof(SolidKeys));
        is_inside |= wave->surroundings[i].key[0] != 0;
    }
    for (int side = -1; is_inside && side <= 1; side += 2) {
        Vec3 level = vec3_scale(vec3_normalize(vec3_perpendicular(out)), side);
        find_enclosures(wave, IS_SOLID, from_center,
                        vec3_normalize(vec3_add(level, vec3_scale(out, rise))));
        keep_confirmed_solids(wave);
    }
}

static void locate_paths(Wave *wave) {
    if (world_has(wave, IS_SOLID))
        locate_in_solids(wave);
    if (world_has(wave, ENCLOSES_MEDIUM))
        find_enclosures(wave, ENCLOSES_MEDIUM, rays_start_at_center(wave), wave->world->way_out);
    else if (world_has(wave, HAS_MEDIUM))
        memset(wave->surroundings, 0, wave->count * sizeof *wave->surroundings);
}
