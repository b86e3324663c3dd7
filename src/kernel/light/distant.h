// Lights that have only a direction: the environment and the suns.
#pragma once

#include "kernel/light/gradient.h"
#include "kernel/light/panorama.h"
#include "kernel/light/sun.h"
#include "world/lights.h"

INLINE Frame environment_frame(const Environment *sky) {
    return (Frame){v3_splat(sky->axes[0]), v3_splat(sky->axes[1]), v3_splat(sky->axes[2])};
}

INLINE DistantValue environment_evaluate(const Environment *sky, const Receiver *receiver,
                                         V3 direction) {
    if (sky->form == ENVIRONMENT_GRADIENT)
        return (DistantValue){gradient_radiance(sky, direction), gradient_pdf(receiver, direction)};
    Frame frame = environment_frame(sky);
    MapPoint at = panorama_locate(&sky->panorama, to_local(&frame, direction));
    return panorama_evaluate(&sky->panorama, &at);
}

// With the density of environment_sample, at a receiver that may have learned where it sees the
// sky.
INLINE DistantValue environment_as_learned(const Environment *sky, const Receiver *receiver,
                                           V3 direction) {
    DistantValue value = environment_evaluate(sky, receiver, direction);
    const Learned *learned = receiver->learned;
    if (!learned || !learned->skies)
        return value;
    vfloat share = load_cells(learned, receiver->cell).sky_share;
    if (any(share > 0))
        value.pdf += share * (quadtree_pdf(learned->skies, SKY_LEVELS, receiver->cell, direction) -
                              value.pdf);
    return value;
}

static void environment_sample_as_learned(const Environment *sky, const Receiver *receiver,
                                          vmask takes_histogram, V2 u, V3 *direction,
                                          DistantValue *value) {
    if (any(takes_histogram))
        *direction = v3_select(
            takes_histogram,
            quadtree_sample(receiver->learned->skies, SKY_LEVELS, receiver->cell, u), *direction);
    *value = environment_as_learned(sky, receiver, *direction);
}

// `chance` is that of having chosen the environment.
INLINE void environment_sample(const Environment *sky, const Receiver *receiver, vfloat u_choice,
                               V2 u, vfloat chance, vmask mask, LightSample *sample) {
    V3 direction;
    DistantValue value;
    if (sky->form == ENVIRONMENT_GRADIENT) {
        direction = gradient_sample(receiver, u);
        value =
            (DistantValue){gradient_radiance(sky, direction), gradient_pdf(receiver, direction)};
    } else {
        Frame frame = environment_frame(sky);
        MapPoint at = panorama_sample(&sky->panorama, &sky->panorama.by_brightness, u);
        direction = to_world(&frame, at.direction);
        value = panorama_evaluate(&sky->panorama, &at);
    }
    vfloat share =
        receiver->learned ? load_cells(receiver->learned, receiver->cell).sky_share : splat(0);
    if (receiver->learned && any(mask & (share > 0))) {
        DistantValue mixed;
        environment_sample_as_learned(sky, receiver, mask & (u_choice < share), u, &direction,
                                      &mixed);
        value = (DistantValue){color_select(share > 0, mixed.radiance, value.radiance),
                               vselect(share > 0, mixed.pdf, value.pdf)};
    }
    set_distant(sample, mask, SOURCE_ENVIRONMENT, direction, value.radiance, value.pdf * chance);
}

// A direction in proportion to the light that it gives the stage's ground, where
// `ground_irradiance` is not 0. A gradient is taken to be even.
INLINE V3 environment_sample_on_ground(const Environment *sky, const Receiver *ground, V2 u) {
    if (sky->form == ENVIRONMENT_GRADIENT)
        return gradient_sample(ground, u);
    Frame frame = environment_frame(sky);
    return to_world(&frame, panorama_sample(&sky->panorama, &sky->panorama.on_ground, u).direction);
}

// A rough figure for the suns' irradiance.
INLINE vfloat suns_weight(const Lights *lights, const Receiver *receiver) {
    vfloat sum = {0};
    for (uint32_t i = 0; i < lights->suns.count; i++)
        sum += sun_weight(&lights->suns.items[i], receiver);
    return sum;
}

// `choice` is uniform below the sum of the weights, and `chance_for_weight` turns a light's weight
// into the chance that it was chosen.
INLINE void distant_sample(const Lights *lights, const Receiver *receiver, vfloat choice,
                           vfloat environment_weight, vfloat chance_for_weight, V2 u, vmask active,
                           LightSample *sample) {
    vfloat passed = environment_weight;
    vmask chosen = active & (choice < passed);
    if (any(chosen))
        environment_sample(&lights->environment, receiver, choice / passed, u,
                           passed * chance_for_weight, chosen, sample);
    for (uint32_t i = 0; i < lights->suns.count && any(active & (choice >= passed)); i++) {
        const Sun *sun = &lights->suns.items[i];
        chosen = active & (choice >= passed);
        passed += sun_weight(sun, receiver);
        chosen &= choice < passed;
        if (any(chosen)) {
            set_distant(sample, chosen, SOURCE_SUN, sun_sample(sun, u), sun_radiance(sun),
                        sun_pdf(sun) * (sun->weight * chance_for_weight));
            sample->is_delta |= chosen & mask_if(sun->depth == 0);
        }
    }
}

// The sun that is distant light number `which`, or NULL for the environment.
INLINE const Sun *distant_sun(const Lights *lights, uint32_t which) {
    if (lights->environment.form == ENVIRONMENT_NONE)
        return &lights->suns.items[which];
    return which == 0 ? NULL : &lights->suns.items[which - 1];
}
