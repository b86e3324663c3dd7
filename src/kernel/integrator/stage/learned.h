// What a vertex takes from what has been learned, and what it logs for training.
#pragma once

#include "kernel/integrator/radiance.h"
#include "kernel/integrator/stage/branches.h"
#include "kernel/learned/cells.h"

// A path in a cell that is worth nothing to it still has this chance of going on.
#define LEAST_SURVIVAL 0.1f

typedef struct {
    Mixture bounce;
    vmask has_survival; // Otherwise roulette goes by the throughput.
    vfloat survival;
    vint entry; // The vertex's place in the training log, if there is one.
} Learning;

// A vertex, on a surface or in a medium.
typedef struct {
    Lanes lanes;
    vmask active;
    vint side;
    vfloat matte; // The share of its bounces that learning may change.
} LearningSite;

// The mean of the channels of all the light that the paths have found.
INLINE vfloat light_so_far(RadianceState *radiance, vint slot) {
    V3 rgb = load_lanes(SampleLanes, radiance->samples, slot).color;
    vfloat light = (rgb.x + rgb.y + rgb.z) * (1.f / 3);
    return SPECTRAL ? light + spectrum_mean(load_radiance(radiance_sums(radiance), slot)) : light;
}

typedef struct {
    V3 point;
    vint side;
    vfloat throughput, matte;
    vint sample, is_first;
    vfloat on_arrival;
} ArrivalLanes;
LANES_OF(ArrivalLanes, TrainingVertex, point, side, throughput, matte, sample, is_first,
         on_arrival);

// Returns the vertices' places in the log.
static vint log_arrival(const Batch *batch, const LearningSite *site, V3 point, vfloat matte,
                        const Paths *path, RadianceState *radiance) {
    TrainingLog *log = batch->job->log;
    vfloat throughput = spectrum_mean(path->throughput);
    vint entry = list_places(&log->count, log->capacity,
                             site->active & site->lanes.is_real & (throughput > 0x1p-40f));
    store_fields(ArrivalLanes, log->items, entry, point, site->side, throughput, matte,
                 site->lanes.slot, ~has_flag(path->history, HAS_SCATTERED),
                 light_so_far(radiance, site->lanes.slot));
    store_field(log->items, entry, unoccluded, splat(0));
    return entry;
}

// Finds the cell, which the receiver then samples lights by, and splits the paths that should be.
static void apply_learning(const Batch *batch, const LearningSite *site, const Hit *hits,
                           Receiver *receiver, Paths *path, Learning *own, PathState *paths,
                           BranchState *branches, RadianceState *radiance) {
    const Learned *learned = batch->job->learned;
    vmask active = site->active, is_in_medium = site->side == MEDIUM_SIDE;
    vint number = any(active) ? cell_at(learned, site->side, receiver->point) & active
                              : splat_int(PLAIN_CELL);
    CellLanes cell = load_cells(learned, number);
    // A two-sided surface sees lights that its cell does not. And photons sample as one does,
    // unlearned.
    receiver->learned = learned;
    receiver->cell = number & (is_in_medium | ~is_two_sided(receiver));
    vfloat matte = only_where(receiver->cell != PLAIN_CELL, site->matte);
    mixture_prepare(learned, learned->bounces, number, receiver->point, matte * cell.bounce_share,
                    cell.bounce_portal_shares, &own->bounce);
    own->has_survival = NO_LANES;
    own->survival = splat(1);
    if (batch->job->log)
        own->entry = log_arrival(batch, site, receiver->point, matte, path, radiance);
    if (learned->dark == 0)
        return;

    // A path's first cell tells what its pixel is likely to come to.
    vfloat throughput = spectrum_mean(path->throughput);
    vfloat scale = gather_float(branches->pixel_scales, site->lanes.slot);
    scale = vselect(active & (scale == 0), 1 / (throughput * cell.radiance + learned->dark), scale);
    scatter_float(branches->pixel_scales, site->lanes.slot, scale);
    own->has_survival = matte > LEAST_MATTE;
    split_paths(batch, site->lanes,
                only_where(own->has_survival, throughput * scale * cell.branching), is_in_medium,
                hits, path, paths, branches);
    throughput = spectrum_mean(path->throughput);
    own->survival = vselect(has_flag(path->history, HAS_SCATTERED),
                            vclamp(throughput * scale * cell.survival, LEAST_SURVIVAL, 1), 1);
}

INLINE bool has_learned_bounces(const Batch *batch, const Learning *learning) {
    return batch->job->learned && any(learning->bounce.share > 0);
}

// The density of a bounce, from that of the BSDF or the phase function.
INLINE vfloat bounce_pdf(const Batch *batch, const Learning *learning, V3 direction,
                         vfloat own_pdf) {
    if (!has_learned_bounces(batch, learning))
        return own_pdf;
    return mixture_pdf(&learning->bounce, own_pdf,
                       mixture_learned_pdf(&learning->bounce, direction));
}

// A path's chance of going on, where `usual` is that by its throughput.
INLINE vfloat learned_survival(const Batch *batch, const Learning *learning, vfloat usual) {
    return batch->job->learned ? vselect(learning->has_survival, learning->survival, usual) : usual;
}

typedef struct {
    V3 direction;
    vint bin;
} LoggedDirectionLanes;
LANES_OF(LoggedDirectionLanes, LoggedDirection, direction, bin);

INLINE LoggedDirectionLanes logged_direction(V3 direction) {
    return (LoggedDirectionLanes){direction, direction_bin(direction)};
}

static void log_light_sample(const Batch *batch, vint entry, const LightSample *light,
                             vfloat weight, Spectrum unoccluded) {
    TrainingVertex *items = batch->job->log->items;
    store_field(items, entry, source, light->source);
    store_field(items, entry, unoccluded, spectrum_mean(unoccluded));
    store_field(items, entry, light_weight, weight);
    store_member(LoggedDirectionLanes, items, entry, to_light, logged_direction(light->direction));
}

// The densities are the BSDF's or phase function's, the cell's, and that of the two together.
static void log_bounce(const Batch *batch, vint slot, vint entry, V3 direction, vmask is_delta,
                       vfloat own_pdf, vfloat learned_pdf, vfloat pdf, RadianceState *radiance) {
    TrainingVertex *items = batch->job->log->items;
    store_field(items, entry, with_photons, light_so_far(radiance, slot));
    store_member(LoggedDirectionLanes, items, entry, bounce, logged_direction(direction));
    store_field(items, entry, bsdf_pdf, only_where(~is_delta, own_pdf));
    store_field(items, entry, learned_pdf, only_where(~is_delta, learned_pdf));
    store_field(items, entry, pdf, only_where(~is_delta, pdf));
}

// For the vertices from `first` on, whose shadow rays have just been traced.
static void log_shadows(const Batch *batch, uint32_t first, RadianceState *radiance) {
    TrainingLog *log = batch->job->log;
    for (; log && first < log->count; first += LANES) {
        vint entry = (int32_t)first + lane_numbers();
        entry = vselect_int(entry < (int32_t)log->count, entry, (int32_t)first);
        store_field(log->items, entry, with_shadow,
                    light_so_far(radiance, load_field(log->items, entry, sample)));
    }
}
