// The `simple` integrator: a surface's colour under ambient light and one lamp, with no shadows.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/stage/escape.h"

static void shade_previews(const Batch *batch, MaterialType type, const SlotQueue *queue,
                           const PathState *paths, const Hit *hits, RadianceState *radiance) {
    const Settings *settings = &batch->world->settings;
    // Of any other type, only the first input is worth looking up.
    MaterialType read_as = type == MATERIAL_HAIR ? type : MATERIAL_DIFFUSE;
    FOR_QUEUE (lanes, queue) {
        PathVertex at;
        load_vertices(batch, paths, hits, lanes, &at);
        V3 inputs[MOST_INPUTS];
        contact_inputs(&at.contact, read_as, at.material, inputs);
        V3 color = base_color_of(read_as, inputs);
        vfloat cosine = at.contact.side * dot(at.contact.surface.normal, v3_splat(settings->light));
        vfloat light = settings->ambient + (1 - settings->ambient) * vmax(cosine, 0);
        light = vselect(at.material.type == MATERIAL_EMISSIVE, 1, light);
        store_fields(SampleLanes, radiance->samples, lanes.slot, .color = scale(color, light),
                     .alpha = splat(1));
    }
}

static void end_previews(const Batch *batch, const SlotQueue classes[CLASS_COUNT],
                         const PathState *paths, const Hit *hits, RadianceState *radiance) {
    for (int type = 0; type < MATERIAL_TYPE_COUNT; type++)
        shade_previews(batch, (MaterialType)type, &classes[type], paths, hits, radiance);
    show_background(batch, &classes[CLASS_GROUND], NULL, paths, radiance);
    show_background(batch, &classes[CLASS_MISS], NULL, paths, radiance);
}
