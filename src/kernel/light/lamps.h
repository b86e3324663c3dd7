// Lights that have a place: choosing one, and then a point on it.
#pragma once

#include "kernel/light/distribution.h"
#include "kernel/light/punctual.h"
#include "kernel/light/sphere.h"
#include "kernel/light/tree.h"
#include "kernel/light/triangle.h"
#include "world/lights.h"

// A rough figure for all the lamps together, with nothing in their way.
INLINE vfloat lamps_irradiance(const Lights *lights, const Receiver *receiver) {
    return lights->lamps.peak *
           cluster_importance(broadcast_lanes(ClusterLanes, &lights->lamps.cluster),
                              splat(lights->lamps.slack), receiver);
}

INLINE DiscreteSample lamps_choose(const Lights *lights, const Receiver *receiver, vfloat u,
                                   vmask active) {
    if (lights->lamps.records.count == 1)
        return (DiscreteSample){.chance = splat(1)};
    if (lights->lamps.by_power.count)
        return distribution_draw(&lights->lamps.by_power, splat_int(0), u);
    return tree_choose(lights->lamps.nodes.items, receiver, u, active);
}

INLINE vfloat lamps_chance(const Lights *lights, const Receiver *receiver, vint lamp,
                           vmask active) {
    if (lights->lamps.records.count == 1)
        return splat(1);
    if (lights->lamps.by_power.count)
        return distribution_chance(&lights->lamps.by_power, splat_int(0), lamp);
    return tree_chance(lights->lamps.nodes.items, receiver, lamp, active);
}

// Fills in a sample that starts as zero.
INLINE void lamps_sample(const Lights *lights, const Receiver *receiver, vfloat u_choice, V2 u,
                         vmask active, LightSample *sample) {
    DiscreteSample choice = lamps_choose(lights, receiver, u_choice, active);
    ChosenLamps lamps = {choice.item, lights->lamps.records.items,
                         lights->lamps.records.count == 1};
    LampLanes lamp = load_lamps(&lamps);
    vint flags = lamp.flags & active;
    sample->radiance = (Color){lamp.radiance, flags >> LAMP_CURVE_SHIFT};
    sample->source = choice.item;
    sample->primitive = lamp.primitive & active;
    sample->is_textured = has_flag(flags, LAMP_TEXTURED);
    sample->is_glowing = has_flag(flags, LAMP_GLOWING); // The rest of that takes the world.
    sample->pdf = only_where(sample->is_glowing, splat(1));

    vmask triangles = has_flag(flags, LAMP_TRIANGLE), spheres = has_flag(flags, LAMP_SPHERE);
    vmask punctual = has_flag(flags, LAMP_PUNCTUAL);
    if (any(triangles)) {
        TriangleView view = triangle_lamp_view(&lamps, &lamp, receiver->point, triangles);
        triangle_lamp_sample(&view, lamp.position, u, triangles, sample);
    }
    if (any(spheres)) {
        SphereView view = sphere_lamp_view(&lamps, lamp.position, receiver->point);
        sphere_lamp_sample(&view, u, spheres, sample);
    }
    if (any(punctual))
        punctual_lamp_sample(&lights->profiles, &lamps, &lamp, receiver->point, u, punctual,
                             sample);
    sample->pdf *= choice.chance;
}

// The density of lamps_sample, for a point on a triangle or sphere.
INLINE vfloat lamps_pdf(const Lights *lights, const Receiver *receiver, vint number, V3 point,
                        vmask active) {
    ChosenLamps lamps = {number, lights->lamps.records.items, lights->lamps.records.count == 1};
    LampLanes lamp = load_lamps(&lamps);
    vmask triangles = active & has_flag(lamp.flags, LAMP_TRIANGLE), spheres = active & ~triangles;
    vfloat pdf = {0};
    if (any(triangles)) {
        TriangleView view = triangle_lamp_view(&lamps, &lamp, receiver->point, triangles);
        pdf = triangle_lamp_pdf(&view, length(sub(point, receiver->point)));
    }
    if (any(spheres))
        pdf = vselect(spheres, sphere_lamp_view(&lamps, lamp.position, receiver->point).pdf, pdf);
    return pdf * lamps_chance(lights, receiver, number, active);
}
