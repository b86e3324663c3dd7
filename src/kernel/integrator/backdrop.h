// Which paths see the backdrop, and how much of it.
//
// A backdrop takes the place of the environment for the camera, and so must do so through glass as
// well. A path sees it while it has only crossed glass, rough or smooth, and heads away from the
// camera. Mirror reflections in glass count in pairs, so a pane passes exactly what it neither
// reflects nor absorbs. All other paths see the environment, which gives glass its reflections.
#pragma once

#include "kernel/bsdf/scattering.h"
#include "kernel/integrator/radiance.h"

// A path's history after a bounce. `is_glass` marks surfaces that pass light, but not diffusely.
INLINE vint view_after(vint history, vmask is_glass, const BsdfSample *sample) {
    vmask reflects = sample->wi.z > 0;
    return (history ^ (reflects & IS_MIRRORED)) |
           ((~is_glass | (reflects & ~sample->is_delta)) & IS_DIVERTED);
}

// `view` is the direction of the path's camera ray.
INLINE vmask looks_at_backdrop(vint history, V3 view, V3 direction) {
    return ~has_flag(history, IS_DIVERTED | IS_MIRRORED) & (dot(view, direction) > 0);
}

// Whether paths would see the backdrop, if nothing more were in that direction.
INLINE vmask faces_backdrop(const Batch *batch, const PathState *paths, vint slot, vint history,
                            V3 direction) {
    bool has_glass = world_has(batch->world, MAY_BE_CLEAR);
    if (batch->depth > 0 && !has_glass)
        return NO_LANES;
    V3 view = has_glass ? load_directions(paths->views, slot) : direction;
    return looks_at_backdrop(history, view, direction);
}

// The share of the backdrop that a path shows. The backdrop is not light, so refraction does not
// concentrate it.
INLINE Spectrum backdrop_share(const Paths *path) {
    return spectrum_scale(path->throughput, path->eta_squared);
}

// Takes what paths revealed of the backdrop out of their samples' alpha, or into `transmitted`.
// Where no glass is in the way, the grey part of it is a plain opening. A flame covers nothing,
// so its light must be added to the backdrop, as that of glass is. So that no seam shows around it,
// that goes for all the smoke in its world.
INLINE void uncover_backdrop(const World *world, const Wavelengths *wavelengths, vint slot,
                             Spectrum revealed, vmask is_through_glass, RadianceState *radiance) {
    vfloat grey = revealed.c[0];
    FOR_CHANNELS (i)
        grey = vmin(grey, revealed.c[i]);
    if (has_glowing_media(world))
        is_through_glass |=
            (grey < 1) | (largest(load_lanes(SampleLanes, radiance->samples, slot).color) > 0);
    vfloat opening = spectrum_mean(revealed);
    if (radiance->transmitted) {
        opening = only_where(~is_through_glass, grey);
        // Grey is known to be grey, so it is spared the noise of a few wavelengths.
        V3 hue = spectrum_to_rgb(wavelengths, spectrum_add(revealed, spectrum_grey(-grey)));
        store_fields(SampleColorLanes, radiance->transmitted, slot,
                     .color = add_scaled(hue, v3(1, 1, 1), grey - opening));
    }
    store_field(radiance->samples, slot, alpha,
                load_field(radiance->samples, slot, alpha) - opening);
}

// The light that paths found after they left the ground is a share of the backdrop: see
// stage/ground_caustic.h.
static void uncover_by_caustic(vint slot, vmask left_ground, RadianceState *radiance) {
    SampleLanes sample = load_lanes(SampleLanes, radiance->samples, slot);
    V3 share = v3_select(left_ground, sample.color, v3(0, 0, 0));
    V3 before = load_lanes(SampleLanes, radiance->subtotals->before_ground, slot).color;
    sample.color = v3_select(left_ground, before, sample.color);
    if (radiance->transmitted)
        store_fields(
            SampleColorLanes, radiance->transmitted, slot,
            .color = add(load_lanes(SampleColorLanes, radiance->transmitted, slot).color, share));
    else
        sample.alpha = vmax(sample.alpha - (share.x + share.y + share.z) * (1.f / 3), 0);
    store_lanes(SampleLanes, radiance->samples, slot, sample);
}

// If not, a camera ray shows all of the backdrop or none, and show_background sets its alpha.
INLINE bool may_reveal_in_part(const World *world) {
    return !world->settings.shows_environment &&
           world_has(world, IS_GROUND | MAY_BE_CLEAR | HAS_MEDIUM);
}

INLINE void start_backdrop(const Batch *batch, RadianceState *radiance) {
    if (may_reveal_in_part(batch->world))
        memset(radiance->subtotals->revealed, 0, batch->count * sizeof(Radiance));
}

static void finish_backdrop(const Batch *batch, const SlotQueue *ended, const PathState *paths,
                            RadianceState *radiance) {
    if (!may_reveal_in_part(batch->world))
        return;
    if (!may_transmit_backdrop(batch->world, batch->job->photons)) { // Then every share is grey.
        for (uint32_t i = 0; i < batch->count; i++)
            radiance->samples[i].alpha -= radiance->subtotals->revealed[i].color[0];
        return;
    }
    FOR_QUEUE (lanes, ended) {
        Paths path = load_paths(batch, paths, lanes.slot);
        vmask left_ground = has_flag(path.history, LEFT_GROUND);
        vmask has_bounced = (path.history & BOUNCE_COUNT) > 0;
        if (any(left_ground))
            has_bounced = vselect_int(
                left_ground, load_field(radiance->subtotals->before_ground, lanes.slot, alpha) > 0,
                has_bounced);
        uncover_backdrop(batch->world, &path.wavelengths, lanes.slot,
                         load_radiance(radiance->subtotals->revealed, lanes.slot), has_bounced,
                         radiance);
        if (any(left_ground))
            uncover_by_caustic(lanes.slot, left_ground, radiance);
    }
}
