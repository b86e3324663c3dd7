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

// `chance` is that of having chosen the environment.
INLINE void environment_sample(const Environment *sky, const Receiver *receiver, V2 u,
                               vfloat chance, vmask mask, LightSample *sample) {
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
    set_distant(sample, mask, direction, value.radiance, value.pdf * chance);
}

// A direction in proportion to the light that it gives the stage's ground, where
// `ground_irradiance` is not 0. A gradient is taken to be even.
INLINE V3 environment_sample_on_ground(const Environment *sky, const Receiver *ground, V2 u) {
    if (sky->form == ENVIRONMENT_GRADIENT)
        return gradient_sample(ground, u);
    Frame frame = environment_frame(sky);
    return to_world(&frame, panorama_sample(&sky->panorama, &sky->panorama.on_ground, u).direction);
}

// The sum of the distant lights' weights, which is a rough figure for their irradiance.
INLINE vfloat distant_weight(const Lights *lights, const Receiver *receiver) {
    vfloat sum = splat(lights->environment.weight);
    for (uint32_t i = 0; i < lights->suns.count; i++)
        sum += sun_weight(&lights->suns.items[i], receiver);
    return sum;
}

// `choice` is uniform below distant_weight, and `chance_for_weight` turns a light's weight into the
// chance that it was chosen.
INLINE void distant_sample(const Lights *lights, const Receiver *receiver, vfloat choice,
                           vfloat chance_for_weight, V2 u, vmask active, LightSample *sample) {
    vfloat passed = splat(lights->environment.weight);
    vmask chosen = active & (choice < passed);
    if (any(chosen))
        environment_sample(&lights->environment, receiver, u, passed * chance_for_weight, chosen,
                           sample);
    for (uint32_t i = 0; i < lights->suns.count && any(active & (choice >= passed)); i++) {
        const Sun *sun = &lights->suns.items[i];
        chosen = active & (choice >= passed);
        passed += sun_weight(sun, receiver);
        chosen &= choice < passed;
        if (any(chosen)) {
            set_distant(sample, chosen, sun_sample(sun, u), sun_radiance(sun),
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
