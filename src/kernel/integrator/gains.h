// The light that paths find: at once, or pending on a shadow ray. In RGB it goes straight into
// their samples. A spectral path sums it by wavelength, and turns the sum into RGB at its end.
#pragma once

#include "kernel/integrator/wave.h"

INLINE Gain *gain_sums(Wave *wave) {
#if SPECTRAL
    return wave->gathered;
#else
    return wave->samples;
#endif
}

INLINE Spectrum load_gains(const Gain *gains, vint slot) {
    return spectrum_of_row(gather_row(gains, slot, color));
}

INLINE void store_gains(Gain *gains, vint slot, Spectrum light) {
    scatter_row(gains, slot, color, spectrum_to_row(light, splat(0)));
}

// In RGB, this leaves a sample's alpha alone.
INLINE void add_gains(Gain *sums, vint slot, Spectrum light) {
    Row sum = gather_row(sums, slot, color);
    scatter_row(sums, slot, color,
                spectrum_to_row(spectrum_add(spectrum_of_row(sum), light), sum.w));
}

INLINE void dim_pending(Wave *wave, vint slot, Spectrum share) {
    if (wave->dims_evenly)
        share = spectrum_grey(spectrum_mean(share));
    store_gains(wave->pending, slot, spectrum_mul(load_gains(wave->pending, slot), share));
}

// Firefly control: notes how much of a rare, very bright indirect light is above the clamp, with
// the same hue. The sample keeps all of it, and the picture spreads that part
// (render/develop/spread.h).
INLINE void note_excess(Wave *wave, vint slot, const Paths *path, Spectrum light) {
    SampleColor *excess = wave->job->excess;
    vmask is_over =
        has_flag(path->history, SEES_INDIRECTLY) & (spectrum_max(light) > wave->job->clamp);
    if (!excess || !any(is_over))
        return;
    // A narrow spectral line can be intense, and yet add little.
    V3 rgb = spectrum_to_rgb(&path->wavelengths, light);
    is_over &= largest(rgb) > wave->job->clamp;
    V3 sum = row_xyz(gather_row(excess, slot, color));
    V3 more = add_scaled(sum, rgb, 1 - wave->job->clamp / largest(rgb));
    scatter_row(excess, slot, color, row_of(v3_select(is_over, more, sum), splat(0)));
}

INLINE void add_to_samples(Wave *wave, vint slot, const Paths *path, Spectrum light) {
    add_gains(gain_sums(wave), slot, light);
    note_excess(wave, slot, path, light);
}

static void note_pending_excess(Wave *wave, Lanes lanes) {
    Paths path = load_paths(wave, lanes.slot);
    note_excess(wave, lanes.slot, &path, load_gains(wave->pending, lanes.slot));
}

// For paths whose shadow rays got through.
static void collect_pending(Wave *wave, const SlotQueue *queue, Gain *sums) {
    float clamp = sums == gain_sums(wave) ? wave->job->clamp : INFINITY;
    uint32_t bright = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        uint32_t slot = wave->bright.slots[bright] = queue->slots[i];
        Gain sum = sums[slot], gain = wave->pending[slot];
        bool is_bright = false;
        FOR_CHANNELS (c) {
            sum.color[c] += gain.color[c];
            is_bright |= gain.color[c] > clamp;
        }
        sums[slot] = sum;
        bright += is_bright;
    }
    wave->bright.count = bright;
    RUN_STAGE(note_pending_excess, wave, &wave->bright);
}

INLINE void start_gains(Wave *wave) {
    if (SPECTRAL)
        memset(gain_sums(wave), 0, wave->count * sizeof(Gain));
    if (wave->job->excess)
        memset(wave->job->excess, 0, wave->count * sizeof(SampleColor));
}

INLINE void finish_gains(Wave *wave) {
    for (uint32_t at = 0; SPECTRAL && at < wave->count; at += LANES) {
        vint slot = wave_slots(wave, at);
        Wavelengths wavelengths = load_wavelengths(wave, slot);
        V3 light = spectrum_to_rgb(&wavelengths, load_gains(gain_sums(wave), slot));
        Row sample = gather_row(wave->samples, slot, color);
        scatter_row(wave->samples, slot, color, row_of(add(row_xyz(sample), light), sample.w));
    }
}
