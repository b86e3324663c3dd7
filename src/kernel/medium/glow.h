// The light that a medium gives off, and how much of it counts for a path that flies through.
#pragma once

#include "kernel/integrator/stage/weights.h"
#include "kernel/medium/flight.h"
#include "kernel/medium/grid.h"
#include "kernel/surface/solids.h"

typedef struct {
    V3 emission;
    vint curve;
    vint emissions, temperatures, first_heat;
    vfloat to_heat, kelvin_offset, kelvin_scale;
} GlowLanes;
LANES_OF(GlowLanes, Glow, emission, curve, emissions, temperatures, first_heat, to_heat,
         kelvin_offset, kelvin_scale);

typedef struct {
    V3 color;
    vfloat at_wavelength;
} HeatLanes;
LANES_OF(HeatLanes, HeatRow, color, at_wavelength);

// The world must have a glow. Lanes with NO_GLOW get a black one.
INLINE GlowLanes load_glows(const Media *media, vint number) {
    vmask is_dark = number == NO_GLOW;
    GlowLanes glow = load_lanes(GlowLanes, media->glows.items, number & ~is_dark);
    glow.emission = v3_select(is_dark, v3(0, 0, 0), glow.emission);
    glow.emissions = vselect_int(is_dark, NO_PLANE, glow.emissions);
    glow.temperatures = vselect_int(is_dark, NO_PLANE, glow.temperatures);
    return glow;
}

// Radiance for each unit of length, before the voxels multiply it.
INLINE Spectrum glow_emission(const GlowLanes *glow, const Wavelengths *wavelengths) {
    return unbounded_spectrum(wavelengths, (Color){glow->emission, glow->curve});
}

// Planck's law, as a share of what it gives at HEAT_WAVELENGTH.
INLINE Spectrum planck_shape(Spectrum nanometres, vfloat kelvin) {
    const float second_radiation_constant = 1.438777e7f; // hc/k, in nanometre kelvins.
    vfloat x = (second_radiation_constant / (float)HEAT_WAVELENGTH) /
               vclamp(kelvin, COOLEST_GLOW, HOTTEST_GLOW);
    vfloat fall = vexp(-x);
    Spectrum shape;
    FOR_CHANNELS (i) {
        vfloat ratio = (float)HEAT_WAVELENGTH / nanometres.c[i], further = vexp(x - x * ratio);
        shape.c[i] = pow5(ratio) * further * (1 - fall) / (1 - fall * further);
    }
    return shape;
}

INLINE Spectrum heat_at(const GlowLanes *glow, const Wavelengths *wavelengths, const VoxelPoint *at,
                        vmask active) {
    vfloat voxel = blend_voxels(at, glow->temperatures & active);
    vfloat place = vclamp(voxel * glow->to_heat, 0, (float)HEAT_STEPS);
    vfloat low = vmin(vfloor(place), (float)(HEAT_STEPS - 1));
    vint row = (glow->first_heat + to_int(low)) & active;
    HeatLanes a = load_lanes(HeatLanes, (const HeatRow *)at->words, row);
    HeatLanes b = load_lanes(HeatLanes, (const HeatRow *)at->words, row + 1);
    if (!SPECTRAL)
        return spectrum_of_rgb(v3_lerp(a.color, b.color, place - low));
    return spectrum_scale(planck_shape(nanometres_of(wavelengths),
                                       vfma(voxel, glow->kelvin_scale, glow->kelvin_offset)),
                          vlerp(a.at_wavelength, b.at_wavelength, place - low));
}

// What the voxels multiply the emission by.
INLINE Spectrum glow_at(const GlowLanes *glow, const Wavelengths *wavelengths,
                        const VoxelPoint *at) {
    vmask is_hot = glow->temperatures != NO_PLANE, varies = glow->emissions != NO_PLANE;
    Spectrum share = WHITE;
    if (any(is_hot))
        share = spectrum_select(is_hot, heat_at(glow, wavelengths, at, is_hot), share);
    if (any(varies))
        share =
            spectrum_scale(share, vselect(varies, blend_voxels(at, glow->emissions & varies), 1));
    return share;
}

// A path that gathers the light along a segment.
typedef struct {
    const World *world;
    const Wavelengths *wavelengths;
    GlowLanes glow;
    Rays rays;    // The segment,
    vfloat start; // which starts this far along the whole ray.
    vint solid;   // The key of the one that it is in.
    // Light sampling competes from where the path last scattered: see kernel/light/glow.h.
    V3 last_point;
    vfloat last_pdf, light_pdf; // The latter is for a distance of 1. It is 0 where there is none.
    vfloat u;
} GlowProbe;

// The share of the light at `t` that is the path's to count, less what its solid absorbs.
// `is_sampled` says whether light sampling can find that point.
INLINE Spectrum probe_weight(const GlowProbe *probe, vfloat t, vmask is_sampled) {
    V3 offset = sub(add_scaled(probe->rays.origin, probe->rays.direction, t), probe->last_point);
    vfloat weight =
        bsdf_sample_weight(probe->world->settings.estimator, probe->last_pdf,
                           only_where(is_sampled, probe->light_pdf * dot(offset, offset)), false);
    if (!world_has(probe->world, ABSORBS))
        return spectrum_grey(weight);
    return spectrum_scale(
        solid_transmittance(probe->world, probe->wavelengths, probe->solid, probe->start + t),
        weight);
}

// An even glow is sampled in a box along the world's axes.
INLINE vmask is_in_glow_box(const Matrix *box, V3 point) {
    V3 inside = sub(point, box->origin), size = matrix_vector(box, v3(1, 1, 1));
    return (largest(negate(inside)) <= 0) & (largest(sub(inside, size)) <= 0);
}

typedef struct {
    AffineLanes from_cells;
    vint first_cell, cell_count;
} GlowCellsLanes;
LANES_OF(GlowCellsLanes, Glow, from_cells, first_cell, cell_count);

// The integral of the transmittance along the whole segment, in a homogeneous medium. Each channel
// takes its weight at a point that is drawn in proportion to that.
static Spectrum gather_even_glow(const GlowProbe *probe, vint number, Spectrum extinction) {
    const float thin = 0.01f; // Below this depth, 1 - exp(-depth) would lose its digits.
    Matrix box =
        matrix_of(load_lanes(GlowCellsLanes, probe->world->media.glows.items, number).from_cells);
    vfloat length = vmin(probe->rays.t_max, FLT_MAX);
    Spectrum sum;
    FOR_CHANNELS (i) {
        vfloat sigma = extinction.c[i], depth = sigma * length, stopped = 1 - vexp(-depth);
        vmask is_thin = depth < thin;
        vfloat t = vselect(is_thin, probe->u * length, sample_depth(probe->u * stopped) / sigma);
        V3 point = add_scaled(probe->rays.origin, probe->rays.direction, t);
        sum.c[i] =
            vselect(is_thin, length * polynomial(depth, 1, -1.f / 2, 1.f / 6), stopped / sigma) *
            probe_weight(probe, t, is_in_glow_box(&box, point)).c[i];
    }
    return sum;
}
