// Answers a caller's own rays. They see the scene's shapes from both sides, and not its ground.
#pragma once

#include "kernel/integrator/stage/generate.h"

INLINE void describe_hits(Wave *wave, Lanes lanes, Answer *answers) {
    Rays rays = load_rays(wave->rays, lanes.slot);
    Hits hits = load_hits(wave->hits, lanes.slot);
    Owner owner = owner_of(wave->world, hits.primitive, hits.instance);
    Surface surface;
    surface_at(wave->world, &rays, &hits, owner.part, &surface);
    V2 uv = surface_uv(&surface);
    vint primitive =
        hits.primitive - (vint)gather_row(wave->world->parts.items, owner.part, material).w;
    scatter_row(answers, lanes.slot, point, row_of(surface.point, hits.t));
    scatter_row(answers, lanes.slot, normal, row_of(surface.normal, (vfloat)owner.object));
    scatter_row(answers, lanes.slot, uv,
                (Row){uv.x, uv.y, (vfloat)primitive, (vfloat)owner.material});
}

static void answer_rays(Wave *wave, const Ray *rays, bool any_hit, Answer *answers) {
    memcpy(wave->rays, rays, wave->count * sizeof *rays);
    if (any_hit)
        TRACE_QUEUE(any, wave, wave->rays, &wave->alive);
    else
        TRACE_QUEUE(closest, wave, wave->rays, &wave->alive);
    see_past_hidden(wave, 0, IS_GROUND);
    for (uint32_t i = 0; i < wave->count; i++)
        answers[i] = (Answer){.t = wave->hits[i].primitive == NO_PRIMITIVE ? INFINITY : 0};
    if (any_hit)
        return;
    queue_split_hits(wave, &wave->alive, &wave->hit, &wave->missed);
    RUN_STAGE(describe_hits, wave, &wave->hit, answers);
}
