// The `simple` integrator: a surface's colour under ambient light and one lamp, with no shadows.
#pragma once

#include "kernel/integrator/stage/escape.h"

INLINE void shade_preview(Wave *wave, Lanes lanes) {
    const Settings *settings = &wave->world->settings;
    Paths path = load_paths(wave, lanes.slot);
    Rays rays;
    Hits hits;
    Contact contact;
    load_contacts(wave, lanes.slot, &path, &rays, &hits, &contact);
    MaterialLanes material = load_chosen_materials(wave, lanes.slot, &path, &contact);
    InputLanes input = load_lanes(InputLanes, wave->world->materials.inputs.items,
                                  material.first_input + INPUT_COLOR);
    V3 color = contact_input(&contact, input, ALL_LANES);
    vfloat cosine = contact.side * dot(contact.surface.normal, v3_splat(settings->light));
    vfloat light = settings->ambient + (1 - settings->ambient) * vmax(cosine, 0);
    light = vselect(material.type == MATERIAL_EMISSIVE, 1, light);
    scatter_row(wave->samples, lanes.slot, color, row_of(scale(color, light), splat(1)));
}
