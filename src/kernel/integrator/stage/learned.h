// What a vertex takes from what has been learned, and what it logs for training.
#pragma once

#include "kernel/integrator/radiance.h"
#include "kernel/integrator/stage/branches.h"
#include "kernel/integrator/stage/scattering.h"

// A path in a cell that is worth nothing to it still has this chance of going on.
#define LEAST_SURVIVAL 0.1f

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
static vint log_arrival(const Batch *batch, const PathVertex *at, vint side, vfloat matte,
                        vmask active, RadianceState *radiance) {
    TrainingLog *log = batch->job->log;
    vfloat throughput = spectrum_mean(at->path.throughput);
    active &= at->lanes.is_real & (throughput > 0x1p-40f);
    vint entry = list_places(&log->count, log->capacity, active);
    store_fields(ArrivalLanes, log->items, entry, at->contact.surface.point, side, throughput,
                 matte, at->lanes.slot, ~has_flag(at->path.history, HAS_SCATTERED),
                 light_so_far(radiance, at->lanes.slot));
    store_field(log->items, entry, unoccluded, splat(0));
    return entry;
}

// Finds the cell, which the receiver then samples lights by, and splits the paths that should be.
static void apply_learning(const Batch *batch, vfloat matte, const Hit *hits, vmask active,
                           PathVertex *at, Scattering *scattering, PathState *paths,
                           BranchState *branches, RadianceState *radiance) {
    const Learned *learned = batch->job->learned;
    Learning *own = &scattering->learning;
    Receiver *receiver = &scattering->receiver;
    vint side = side_of(scattering->frame.z);
    vint number =
        any(active) ? cell_at(learned, side, receiver->point) & active : splat_int(PLAIN_CELL);
    CellLanes cell = load_cells(learned, number);
    // A two-sided receiver sees lights that its cell does not. And photons sample as one does,
    // unlearned.
    receiver->learned = learned;
    receiver->cell = number & ~is_two_sided(receiver);
    matte = only_where(receiver->cell != PLAIN_CELL, matte);
    *own = (Learning){matte * cell.bounce_share};
    if (batch->job->log)
        own->entry = log_arrival(batch, at, side, matte, active, radiance);
    if (learned->dark == 0)
        return;

    // A path's first cell tells what its pixel is likely to come to.
    vfloat throughput = spectrum_mean(at->path.throughput);
    vfloat scale = gather_float(branches->pixel_scales, at->lanes.slot);
    scale = vselect(active & (scale == 0), 1 / (throughput * cell.radiance + learned->dark), scale);
    scatter_float(branches->pixel_scales, at->lanes.slot, scale);
    own->has_survival = matte > LEAST_MATTE;
    split_paths(batch, only_where(own->has_survival, throughput * scale * cell.branching), hits, at,
                paths, branches);
    throughput = spectrum_mean(at->path.throughput);
    own->survival = vselect(has_flag(at->path.history, HAS_SCATTERED),
                            vclamp(throughput * scale * cell.survival, LEAST_SURVIVAL, 1), 1);
}

static void log_light_sample(const Batch *batch, vint entry, const LightSample *light,
                             vfloat weight, Spectrum unoccluded) {
    TrainingVertex *items = batch->job->log->items;
    store_field(items, entry, source, light->source);
    store_field(items, entry, unoccluded, spectrum_mean(unoccluded));
    store_field(items, entry, light_weight, weight);
    store_field(items, entry, sky_bin, quadtree_bin(SKY_LEVELS, light->direction));
}

static void log_bounce(const Batch *batch, vint slot, vint entry, const Departure *next,
                       RadianceState *radiance) {
    TrainingVertex *items = batch->job->log->items;
    vmask is_smooth = ~next->sample.is_delta;
    store_field(items, entry, with_photons, light_so_far(radiance, slot));
    store_field(items, entry, bounce_bin, quadtree_bin(BOUNCE_LEVELS, next->direction));
    store_field(items, entry, bsdf_pdf, only_where(is_smooth, next->sample.pdf));
    store_field(items, entry, learned_pdf, only_where(is_smooth, next->learned_pdf));
    store_field(items, entry, pdf, only_where(is_smooth, next->pdf));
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
