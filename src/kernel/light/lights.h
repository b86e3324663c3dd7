// Sampling the scene's lights from a point, and the densities of doing so, for weighing against
// scattered rays. Where a density is 0, only scattered rays find that light.
#pragma once

#include "kernel/light/distant.h"
#include "kernel/light/lamps.h"

#define MOST_LAMP_SHARE 0.875f

// How samples are shared out at a receiver.
typedef struct {
    vfloat lamps; // The chance of choosing a lamp.
    vfloat environment_weight;
    vfloat distant_weight; // Of all the distant lights together.
} Shares;

// Walls may hide either kind of light, so the root of each one's irradiance is used, and neither is
// starved. Whole sixteenths divide a pixel's stratified samples exactly.
INLINE Shares usual_shares(const Lights *lights, const Receiver *receiver, vfloat suns) {
    vmask faces_sun = (suns > 0) & bounces_find_sky(receiver);
    vfloat environment = lights->environment.weight * vselect(faces_sun, lights->sky_beside_sun, 1);
    if (lights->environment.form == ENVIRONMENT_GRADIENT)
        environment = only_where(~is_on_fibre(receiver), environment);
    vfloat distant = environment + suns;
    if (lights->lamps.records.count == 0)
        return (Shares){splat(0), environment, distant};
    vfloat near = vsqrt(lamps_irradiance(lights, receiver));
    vfloat share = vfloor(vfma(near / (near + vsqrt(distant)), 16, 0.5f)) * (1.f / 16);
    share = only_where(near > 0, vclamp(share, lights->least_lamp_share, MOST_LAMP_SHARE));
    return (Shares){vselect(distant > 0, share, 1), environment, distant};
}

INLINE Shares share_samples(const Lights *lights, const Receiver *receiver) {
    vfloat suns_usual = suns_weight(lights, receiver);
    Shares usual = usual_shares(lights, receiver, suns_usual);
    if (!receiver->learned)
        return usual;
    // A kind of light that cannot reach the receiver gets nothing, whatever the rest of its cell
    // sees.
    CellLanes cell = load_cells(receiver->learned, receiver->cell);
    vfloat kept = only_where(usual.distant_weight > 0,
                             cell.as_usual * (1 - usual.lamps) / usual.distant_weight);
    vfloat lamps = only_where(usual.lamps > 0, cell.as_usual * usual.lamps + cell.to_lamps);
    vfloat environment = kept * usual.environment_weight + cell.to_environment;
    vfloat suns = only_where(suns_usual > 0, kept * suns_usual + cell.to_suns);
    vfloat environment_weight =
        vselect(suns_usual > 0, environment / suns * suns_usual, usual.environment_weight);
    return (Shares){only_where(lamps > 0, lamps / (lamps + environment + suns)), environment_weight,
                    environment_weight + suns_usual};
}

// Turns a distant light's weight into the chance of choosing it.
INLINE vfloat chance_for_weight(Shares shares) {
    return (1 - shares.lamps) / shares.distant_weight;
}

INLINE bool has_only_environment(const Lights *lights) {
    return lights->environment.weight > 0 && lights->suns.count == 0 &&
           lights->lamps.records.count == 0;
}

// False if lights_sample has no use for its `u_choice`.
INLINE bool has_choice_of_light(const Lights *lights) {
    return lights->lamps.records.count + lights->suns.count + (lights->environment.weight > 0) > 1;
}

INLINE vfloat usable_pdf(vfloat pdf, vmask active) {
    return only_where(active & is_finite(pdf), pdf);
}

static inline LightSample lights_sample(const Lights *lights, const Receiver *receiver,
                                        vfloat u_choice, V2 u, vmask active) {
    LightSample sample = {0};
    if (has_only_environment(lights)) {
        environment_sample(&lights->environment, receiver, u, splat(1), active, &sample);
        sample.pdf = usable_pdf(sample.pdf, active);
        return sample;
    }
    vmask takes_lamp = active, takes_distant = NO_LANES;
    vfloat u_lamp = u_choice;
    Shares shares = {splat(1)};
    if (!has_only_lamps(lights)) {
        shares = share_samples(lights, receiver);
        takes_lamp &= u_choice < shares.lamps;
        takes_distant = active & ~takes_lamp;
        u_lamp /= shares.lamps;
    }
    if (lights->lamps.records.count > 0 && any(takes_lamp)) {
        lamps_sample(lights, receiver, u_lamp, u, takes_lamp, &sample);
        sample.pdf *= shares.lamps;
    }
    if (any(takes_distant)) {
        vfloat u_distant = unit_interval((u_choice - shares.lamps) / (1 - shares.lamps));
        distant_sample(lights, receiver, u_distant * shares.distant_weight,
                       shares.environment_weight, chance_for_weight(shares), u, takes_distant,
                       &sample);
    }
    sample.pdf = usable_pdf(sample.pdf, active);
    return sample;
}

// The density with which lights_sample gives a point on one of the sources' emitters.
static inline vfloat emitter_pdf(const Lights *lights, const Receiver *receiver, vint emitter,
                                 V3 point, vmask active) {
    if (lights->lamps.records.count == 0)
        return splat(0);
    vint lamp = gather_int(lights->lamps.of_emitter.items, emitter & active);
    active &= lamp >= 0;
    vfloat pdf = lamps_pdf(lights, receiver, lamp & active, point, active);
    if (!has_only_lamps(lights))
        pdf *= share_samples(lights, receiver).lamps;
    return usable_pdf(pdf, active);
}

// The chance that lights_sample chooses the lamp of an emitter or a glow.
static inline vfloat source_chance(const Lights *lights, const Receiver *receiver, vint source,
                                   vmask active) {
    if (lights->lamps.records.count == 0 || !any(active))
        return splat(0);
    vint lamp = gather_int(lights->lamps.of_emitter.items, source & active);
    active &= lamp >= 0;
    vfloat chance = lamps_chance(lights, receiver, lamp & active, active);
    if (!has_only_lamps(lights))
        chance *= share_samples(lights, receiver).lamps;
    return usable_pdf(chance, active);
}

// `which` is below distant_count.
static inline Color distant_radiance(const Lights *lights, uint32_t which, V3 direction) {
    const Sun *sun = distant_sun(lights, which);
    if (sun)
        return color_only_where(sun_covers(sun, direction), sun_radiance(sun));
    return environment_evaluate(&lights->environment, &(Receiver){0}, direction).radiance;
}

// A distant light's radiance, and the density with which lights_sample picks it in that direction.
static inline DistantValue distant_evaluate(const Lights *lights, uint32_t which,
                                            const Receiver *receiver, V3 direction) {
    const Sun *sun = distant_sun(lights, which);
    DistantValue value = {0};
    if (sun) {
        vmask covers = sun_covers(sun, direction);
        if (!any(covers))
            return value;
        value.radiance = color_only_where(covers, sun_radiance(sun));
        value.pdf = only_where(covers, splat(sun_pdf(sun)));
    } else {
        value = environment_as_learned(&lights->environment, receiver, direction);
    }
    if (!has_only_environment(lights)) {
        Shares shares = share_samples(lights, receiver);
        value.pdf *= (sun ? sun_weight(sun, receiver) : shares.environment_weight) *
                     chance_for_weight(shares);
    }
    value.pdf = usable_pdf(value.pdf, ALL_LANES);
    return value;
}
