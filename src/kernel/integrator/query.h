// Tells what single rays hit: a caller's own, or those through the centres of pixels.
#pragma once

#include "kernel/integrator/camera.h"
#include "kernel/integrator/wave.h"

typedef struct {
    V3 point;
    vfloat t;
    V3 normal;
    vint object;
    V2 uv;
    vint primitive, material;
} AnswerLanes;
LANES_OF(AnswerLanes, Answer, point, t, normal, object, uv, primitive, material);

static AnswerLanes answer_at(const World *world, Rays rays, Hits hits, Owner owner) {
    Surface surface;
    surface_at(world, &rays, &hits, owner.part, &surface);
    vint primitive = hits.primitive - load_parts(world, owner.part).first_primitive;
    return (AnswerLanes){.point = surface.point,
                         .t = hits.t,
                         .normal = surface.normal,
                         .object = owner.object,
                         .uv = surface_uv(&surface),
                         .primitive = primitive,
                         .material = owner.material};
}

// The rays see the scene's shapes from both sides, and not its ground.
static void answer_rays(Wave *wave, const Ray *rays, bool any_hit, Answer *answers) {
    RayCaster *caster = &wave->caster;
    cast_rays(caster, any_hit ? TRACING.any : TRACING.closest, rays, &wave->alive, wave->hits);
    see_past_hidden(caster, 0, IS_GROUND, rays, &wave->alive, wave->hits);
    for (uint32_t i = 0; i < wave->batch.count; i++)
        answers[i] = (Answer){.t = wave->hits[i].primitive == NO_PRIMITIVE ? INFINITY : 0};
    if (any_hit)
        return;
    queue_split(wave->hits, &wave->alive, &caster->hit, &caster->missed);
    const World *world = wave->batch.world;
    FOR_QUEUE (lanes, &caster->hit) {
        Hits found = load_hits(wave->hits, lanes.slot);
        Owner owner = owner_of(world, found.primitive, found.instance);
        AnswerLanes answer = answer_at(world, load_rays(rays, lanes.slot), found, owner);
        store_lanes(AnswerLanes, answers, lanes.slot, answer);
    }
}

typedef struct {
    V3 point;
    vfloat t;
    V2 uv;
    vint object, material;
    vint part, primitive, instance;
} SurveyLanes;
LANES_OF(SurveyLanes, Survey, point, t, uv, object, material, part, primitive, instance);

// One ray through each pixel's centre and the middle of the lens, as the shutter opens.
static void survey_pixels(const uint32_t *pixels, RayCaster *caster, SlotQueue *every_slot,
                          Ray *rays, Hit *hits, Survey *surveys) {
    const World *world = caster->filter.world;
    const Settings *settings = &world->settings;
    FOR_QUEUE (lanes, every_slot) {
        vint pixel = gather_int(pixels, lanes.slot);
        V2 point = {(to_float(pixel & 0xffff) + 0.5f) / (float)settings->width,
                    (to_float(pixel >> 16) + 0.5f) / (float)settings->height};
        V2 middle = {splat(0.5f), splat(0.5f)};
        Rays made = camera_rays(&world->camera, point, middle, splat(0));
        store_rays(rays, lanes.slot, made);
        store_fields(SurveyLanes, surveys, lanes.slot,
                     .point = v3_select(is_blind(&made), v3(0, 0, 0), made.direction),
                     .t = splat(INFINITY));
    }
    cast_rays(caster, TRACING.closest, rays, every_slot, hits);
    see_past_hidden(caster, settings->hide_backs ? HIDES_BACK : 0, IS_GROUND, rays, every_slot,
                    hits);
    queue_split(hits, every_slot, &caster->hit, &caster->missed);
    FOR_QUEUE (lanes, &caster->hit) {
        Hits found = load_hits(hits, lanes.slot);
        Owner owner = owner_of(world, found.primitive, found.instance);
        AnswerLanes answer = answer_at(world, load_rays(rays, lanes.slot), found, owner);
        store_fields(SurveyLanes, surveys, lanes.slot, .point = answer.point, .t = answer.t,
                     .uv = answer.uv, .object = answer.object, .material = answer.material,
                     .part = owner.part, .primitive = answer.primitive, .instance = found.instance);
    }
}
