// Sorts paths by what they hit, so that all lanes of a later stage run the same code.
#pragma once

#include "kernel/integrator/backdrop.h"

INLINE void choose_from_mix(Wave *wave, Lanes lanes) {
    Paths path = load_paths(wave, lanes.slot);
    Rays rays;
    Hits hits;
    Contact contact;
    load_contacts(wave, lanes.slot, &path, &rays, &hits, &contact);
    vfloat u = sample_1d(path.sampler, wave->first_slot + SLOT_MIX);
    vint chosen = contact_choose_material(&contact, path.material, u);
    vint type = load_materials(wave->world, chosen).type;
    for (int lane = 0; lane < LANES && lanes.is_real[lane]; lane++) {
        SlotQueue *queue = &wave->classes[type[lane]];
        wave->chosen[lanes.slot[lane]] = (uint32_t)chosen[lane];
        queue->slots[queue->count++] = (uint32_t)lanes.slot[lane];
    }
}

// To those paths, the ground shows only its shadow, as it does to the camera.
static vmask sees_through_glass(const Wave *wave, vint slot) {
    if (!world_has(wave, MAY_BE_CLEAR))
        return NO_LANES;
    return faces_backdrop(wave, slot, load_paths(wave, slot).history,
                          load_rays(wave->rays, slot).direction);
}

INLINE void sort_hits(Wave *wave, Lanes lanes) {
    Hits hits = load_hits(wave->hits, lanes.slot);
    Owner owner = owner_of(wave->world, hits.primitive, hits.instance);
    MaterialLanes material = load_materials(wave->world, owner.material);
    vmask is_catcher = has_flag(material.flags, IS_GROUND);
    if (wave_segment(wave) > 0 && any(is_catcher))
        is_catcher &= sees_through_glass(wave, lanes.slot);
    vint type = vselect_int(is_catcher, CLASS_GROUND, material.type);
    FOR_LANES (lane) {
        Path *path = &wave->paths[lanes.slot[lane]];
        path->part = (uint32_t)owner.part[lane];
        path->material = (uint32_t)owner.material[lane];
        SlotQueue *queue = &wave->classes[type[lane]];
        queue->slots[queue->count] = (uint32_t)lanes.slot[lane];
        queue->count -= (uint32_t)lanes.is_real[lane];
    }
}

// Empties the queue of living paths into the classes. Mixes go on to the class of their choice.
static void sort_paths(Wave *wave) {
    for (int i = 0; i < CLASS_COUNT; i++)
        wave->classes[i].count = 0;
    queue_split_hits(wave, &wave->alive, &wave->hit, &wave->classes[CLASS_MISS]);
    wave->alive.count = 0;
    RUN_STAGE(sort_hits, wave, &wave->hit);
    RUN_STAGE(choose_from_mix, wave, &wave->classes[MATERIAL_MIX]);
}
