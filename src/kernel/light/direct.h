// Direct light: a sample of it with its shadow ray, and the density of finding a lamp that way.
#pragma once

#include "kernel/light/glow.h"
#include "kernel/light/lights.h"
#include "kernel/surface/material.h"

// Looks up the textures, alpha and coats of the lamps that have them.
static Color textured_radiance(const World *world, const LightSample *light, vmask active) {
    int32_t some_lamp = light->primitive[__builtin_ctz(mask_bits(active))];
    Rays rays = {.origin = light->point, .direction = light->direction};
    Hits hits = {splat(0), light->barycentric.x, light->barycentric.y,
                 vselect_int(active, light->primitive, some_lamp), splat_int(-1)};
    Contact lamp;
    contact_find(world, &rays, &hits, &lamp);
    return color_scale(contact_emission(&lamp, light->direction, active),
                       contact_alpha(&lamp, active));
}

INLINE LightSample sample_light(const World *world, const Lights *lights, const Receiver *receiver,
                                vfloat u_choice, V2 u, vmask active) {
    LightSample light = lights_sample(lights, receiver, u_choice, u, active);
    vmask is_textured = active & light.is_textured & (light.pdf > 0);
    if (any(is_textured))
        light.radiance = color_select(is_textured, textured_radiance(world, &light, is_textured),
                                      light.radiance);
    if (any(light.is_glowing))
        glow_lamp_sample(&world->media, receiver->point, u, light.is_glowing, &light);
    return light;
}

INLINE Rays shadow_rays_to(const LightSample *light, V3 origin, vfloat time) {
    return (Rays){.origin = origin,
                  .t_max = vselect(light->is_distant, INFINITY, 1),
                  .direction =
                      v3_select(light->is_distant, light->direction, sub(light->target, origin)),
                  .time = time};
}

// The density with which sample_light would have found the contact from the receiver.
INLINE vfloat lamp_pdf(const Contact *contact, const Receiver *receiver, vmask active) {
    const World *world = contact->world;
    const Surface *surface = &contact->surface;
    active &= has_flag(load_parts(world, surface->part).flags, PART_IS_SAMPLED);
    if (!any(active))
        return splat(0);
    vint emitter =
        add_offset(surface->primitive, load_parts(world, surface->part).emitter_offset) & active;
    return only_where(active,
                      emitter_pdf(&world->lights, receiver, emitter, surface->point, active));
}

// The same for the points of a glowing medium, if they were at a distance of 1.
INLINE vfloat glow_pdf(const World *world, const Receiver *receiver, vint glow, vmask active) {
    return load_field(world->media.glows.items, glow & active, inverse_area) *
           source_chance(&world->lights, receiver, (int32_t)world->emitter_count + glow, active);
}

// A coarse mesh shadows itself in steps where the smooth surface that it stands for would be lit.
// This lifts a shadow ray's start onto that surface (Hanika 2021, "Hacking the shadow terminator"),
// but only for light that grazes the face, so that shadows elsewhere stay where they are.
INLINE V3 terminator_lift(const Contact *contact, V3 to_light) {
    const float grazing_cosine = 0.2f;
    const Surface *s = &contact->surface;
    vfloat strength =
        vclamp(2 - dot(to_light, s->face_normal) * contact->side / grazing_cosine, 0, 1);
    vmask applies = ~s->is_sphere & (strength > 0) & (dot(s->normal, s->face_normal) < 0.99999f);
    if (!any(applies))
        return v3(0, 0, 0);
    V3 from_corner = sub(s->point, s->corner), lifts[3];
    for (int i = 0; i < 3; i++) {
        V3 normal = s->corner_normals[i];
        normal = v3_times_sign(normal, dot(normal, s->face_normal) * contact->side);
        vfloat depth = -dot(i ? sub(from_corner, s->edges[i - 1]) : from_corner, normal);
        lifts[i] = scale(normal, vmax(depth, 0));
    }
    V3 lift = scale(blend_corners(lifts[0], lifts[1], lifts[2], s->weights), strength);
    return v3_select(applies, lift, v3(0, 0, 0));
}
