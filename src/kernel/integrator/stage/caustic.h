// Caustics, as a path from the camera meets them: it takes its share of the light that it finds
// after sharp bounces, and gets the rest from the photons around each receiver.
#pragma once

#include "kernel/bsdf/scattering.h"
#include "kernel/integrator/radiance.h"
#include "kernel/photon/gather.h"
#include "kernel/photon/share.h"

// The most photons that a search reads in one grid, before and after the path has been blurred.
enum { SHARP_SEARCH = 64, BLURRED_SEARCH = 8 };

// Any wide bounce is a receiver. So is a path's first that is not a delta, however sharp, or else
// nothing would find a point light's caustic in a glossy floor.
INLINE vmask is_receiver(vint history, vmask may_focus, vfloat pdf) {
    return ~is_sharp(may_focus, pdf) | ~has_flag(history, HAS_SCATTERED);
}

// Call it before the bounce is in the path's history. Going `straight` on is none.
INLINE void remember_caustic(const BsdfSample *sample, vmask may_focus, vmask is_straight,
                             vint slot, Paths *path, PathState *paths) {
    vmask receives = ~sample->is_delta & is_receiver(path->history, may_focus, sample->pdf);
    vmask bends = ~receives & ~is_straight & has_flag(path->history, HAS_SCATTERED);
    path->history = (path->history & ~(receives & IS_CAUSTIC)) | (bends & IS_CAUSTIC);
    store_field(paths->records, slot, narrowness,
                vselect(receives, receiver_narrowness(sample->pdf, sample->wi.z),
                        load_field(paths->records, slot, narrowness)));
}

// After a receiver that gathers no photons.
INLINE void leave_caustics_to_path(vint slot, PathState *paths) {
    store_field(paths->records, slot, narrowness, splat(FLT_MAX));
}

// The share of a light that paths bring, in the lanes where it is a caustic. Elsewhere, 1.
INLINE vfloat caustic_share(const Batch *batch, const PathState *paths, vint slot, vmask is_caustic,
                            CausticLight light, vfloat bounce_pdf) {
    is_caustic &= light.pdf > 0; // No photon comes from a light that cannot be sampled.
    if (!batch->job->photons || !any(is_caustic))
        return splat(1);
    vfloat matte_share = matte_path_share(batch->job->photons->radiance_limit, light, bounce_pdf);
    return vselect(is_caustic,
                   path_share(matte_share, load_field(paths->records, slot, narrowness)), 1);
}

// The same for a light that a path's own ray has met.
INLINE vfloat met_light_share(const Batch *batch, const PathState *paths, vint slot,
                              const Paths *path, Color radiance, vfloat light_pdf) {
    return caustic_share(batch, paths, slot, has_flag(path->history, IS_CAUSTIC),
                         (CausticLight){largest(radiance.rgb), light_pdf}, path->last_pdf);
}

typedef struct {
    V3 point;
    vfloat weight;
    vint is_blurred, is_in_medium;
} PhotonSearchLanes;
LANES_OF(PhotonSearchLanes, PhotonSearch, point, weight, is_blurred, is_in_medium);

// For a job that lists searches. `matte` is roughly what the vertex scatters to each steradian.
static void note_search(const Batch *batch, const Paths *path, V3 point, bool is_in_medium,
                        vfloat matte, vmask active) {
    PhotonSearches *list = batch->job->searches;
    store_fields(PhotonSearchLanes, list->items, list_places(&list->count, list->capacity, active),
                 .point = point, .weight = spectrum_max(path->throughput) * matte,
                 .is_blurred = has_flag(path->history, IS_BLURRED),
                 .is_in_medium = mask_if(is_in_medium));
}

INLINE bool find_photon(const Batch *batch, const Paths *path, PhotonPlace place, bool is_in_medium,
                        vmask active, PhotonLanes *photon) {
    PhotonQuery query = {
        place, is_in_medium, path->wavelengths.set,
        vselect_int(has_flag(path->history, IS_BLURRED), BLURRED_SEARCH, SHARP_SEARCH),
        stream_for(path->sampler, vertex_dimension(batch, DIMENSION_ROULETTE)).state};
    return gather_photons(batch->job->photons, &query, active, photon);
}

// `scattered` is the share of the photon's flux that goes toward the path, for each steradian.
static void add_photon(const Batch *batch, const Paths *path, vint slot, const PhotonLanes *photon,
                       Spectrum scattered, vfloat narrowness, vmask active,
                       RadianceState *radiance) {
    Spectrum flux = spectrum_of_set(photon->flux);
    vint bounces = (path->history & BOUNCE_COUNT) + 1 + (photon->tags >> PHOTON_BOUNCE_SHIFT);
    active &= (spectrum_max(flux) > 0) & (bounces <= batch->world->settings.bounces);
    vfloat share = (1 - path_share(photon->path_share, narrowness)) / (1 - photon->path_share);
    Spectrum light =
        spectrum_only_where(active, spectrum_mul(spectrum_mul(path->throughput, scattered),
                                                 spectrum_scale(flux, share)));

    // The light keeps the photon's wavelengths, which are near the path's, so its colour is exact.
    Paths seen = *path;
    seen.wavelengths.set = photon->tags & PHOTON_WAVELENGTH_SET;
    SampleLanes sample = load_lanes(SampleLanes, radiance->samples, slot);
    sample.color = add(sample.color, spectrum_to_rgb(&seen.wavelengths, light));
    store_lanes(SampleLanes, radiance->samples, slot, sample);
    note_excess(batch, &seen, slot, light, radiance);
}
