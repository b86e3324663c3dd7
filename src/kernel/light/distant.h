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

// False, with `mixture` unset, if no masked lane's cell has learned where it sees the sky.
INLINE bool prepare_learned_sky(const Receiver *receiver, vmask mask, Mixture *mixture) {
    const Learned *learned = receiver->learned;
    if (!learned)
        return false;
    vfloat share = only_where(mask, load_field(learned->cells, receiver->cell, sky_share));
    if (!any(share > 0))
        return false;
    mixture_prepare(learned, learned->skies, receiver->cell, receiver->point, share,
                    load_cells(learned, receiver->cell).sky_portal_shares, mixture);
    return true;
}

// With the density of environment_sample.
INLINE DistantValue environment_as_learned(const Environment *sky, const Receiver *receiver,
                                           V3 direction) {
    DistantValue value = environment_evaluate(sky, receiver, direction);
    Mixture mixture;
    if (prepare_learned_sky(receiver, ALL_LANES, &mixture))
        value.pdf = mixture_pdf(&mixture, value.pdf, mixture_learned_pdf(&mixture, direction));
    return value;
}

// `chance` is that of having chosen the environment.
INLINE void environment_sample(const Environment *sky, const Receiver *receiver, V2 u,
                               vfloat chance, vmask mask, LightSample *sample) {
    Mixture mixture;
    bool has_learned = prepare_learned_sky(receiver, mask, &mixture);
    vmask is_learned = NO_LANES;
    V3 learned = {0}, direction;
    if (has_learned) {
        MixtureChoice choice = mixture_choose(&mixture, u);
        is_learned = choice.takes_learned;
        learned = mixture_sample(&mixture, choice.u_learned);
        u = choice.u_own;
    }

    DistantValue value;
    if (sky->form == ENVIRONMENT_GRADIENT) {
        direction = v3_select(is_learned, learned, gradient_sample(receiver, u));
        value =
            (DistantValue){gradient_radiance(sky, direction), gradient_pdf(receiver, direction)};
    } else {
        Frame frame = environment_frame(sky);
        MapPoint at = {v3(0, 0, 1)};
        if (any(mask & ~is_learned))
            at = panorama_sample(&sky->panorama, &sky->panorama.by_brightness, u);
        direction = to_world(&frame, at.direction);
        if (any(is_learned)) {
            direction = v3_select(is_learned, learned, direction);
            at = map_point_select(is_learned,
                                  panorama_locate(&sky->panorama, to_local(&frame, learned)), at);
        }
        value = panorama_evaluate(&sky->panorama, &at);
    }
    if (has_learned) {
        // What a fibre has not learned of a gradient is no sample at all.
        vmask is_made =
            is_learned | ~(mask_if(sky->form == ENVIRONMENT_GRADIENT) & is_on_fibre(receiver));
        value.pdf = only_where(
            is_made, mixture_pdf(&mixture, value.pdf, mixture_learned_pdf(&mixture, direction)));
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
        environment_sample(&lights->environment, receiver, u, passed * chance_for_weight, chosen,
                           sample);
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
