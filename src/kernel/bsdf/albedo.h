// Fills the albedo tables, by integrating the very lobes that they describe. A lane is one entry.
#pragma once

#include "kernel/bsdf/glass_lobe.h"
#include "kernel/bsdf/sheen.h"
#include "kernel/sampling/warp.h"
#include "world/materials.h"

#define TABLE_LATTICE ((Lattice){233, 144})

// Takes the fastest-running axis off an entry's number, and gives its knot's place in [0, 1].
INLINE vfloat take_axis(vint *entry, int knots) {
    vint knot = *entry % knots;
    *entry /= knots;
    return to_float(knot) / (float)(knots - 1);
}

INLINE V3 view_at(vfloat cosine) {
    return v3(safe_sqrt(1 - square(cosine)), 0, cosine);
}

// The inverse of sheet_place, as (cosine, alpha). It stops short of 0, where only limits exist.
INLINE V2 take_sheet(vint *entry, int knots) {
    vfloat ratio = vclamp(take_axis(entry, knots), 0.005f, 0.995f);
    vfloat larger = vmax(take_axis(entry, knots), 0.02f);
    return (V2){square(larger * vmin(2 * ratio, 1)), square(larger * vmin(2 - 2 * ratio, 1))};
}

static AlbedoLanes integrate_reflection(Ggx ggx) {
    ggx = ggx_reflecting(ggx);
    vfloat center = vsqrt(ggx.wo.z), moments[4] = {0}; // Of the root, about that center.
    for (int i = 0; i < TABLE_LATTICE.count; i++) {
        V3 normal = ggx_sample_normal(&ggx, lattice_point(TABLE_LATTICE, i)),
           wi = reflect(ggx.wo, normal);
        vfloat term = only_where(wi.z > 0, ggx_weight(&ggx, wi));
        vfloat offset = safe_sqrt(dot(ggx.wo, normal)) - center;
        moments[0] += term;
        moments[1] += term * offset;
        moments[2] += term * square(offset);
        moments[3] += term * square(offset) * offset;
    }
    vfloat mean = moments[1] / moments[0];
    vfloat variance = vmax(moments[2] / moments[0] - square(mean), 1e-12f);
    vfloat lean = (moments[3] / moments[0] - mean * (3 * variance + square(mean))) / variance;
    vfloat gap = vsqrt(square(lean) + 4 * variance), low = center + mean + 0.5f * (lean - gap);
    return (AlbedoLanes){moments[0] / (float)TABLE_LATTICE.count, vclamp(low, 0, 1),
                         vclamp(low + gap, 0, 1), 0.5f - 0.5f * lean / gap};
}

static AlbedoLanes isotropic_entry(vint entry) {
    V2 view = take_sheet(&entry, FINE_KNOTS);
    return integrate_reflection(ggx_from_alpha(view_at(view.x), (V2){view.y, view.y}, ALONG_U));
}

// Finds the principal axes of the slopes' covariance, which undoes viewed_alpha.
static AlbedoLanes anisotropic_entry(vint entry) {
    V2 view = take_sheet(&entry, COARSE_KNOTS);
    vfloat ahead = square(view.y), side = square(vmax(take_axis(&entry, SIDE_KNOTS), LEAST_ALPHA));
    vfloat skew = vmin(take_axis(&entry, SKEW_KNOTS), 0.999f);
    vfloat shear = 2 * vsqrt(skew * ahead * side);
    vfloat major = 0.5f * (ahead + side + vsqrt(square(ahead - side) + square(shear)));
    V2 alpha = {vsqrt(major), vsqrt(ahead * side * (1 - skew) / major)};
    SinCos axis = vsincos(0.5f * vatan2(shear, ahead - side));
    return integrate_reflection(ggx_from_alpha(view_at(view.x), alpha, (V2){axis.cos, axis.sin}));
}

static AlbedoLanes solid_entry(vint entry) {
    V2 view = take_sheet(&entry, SOLID_KNOTS);
    Ggx ggx = ggx_from_alpha(view_at(view.x), (V2){view.y, view.y}, ALONG_U);
    vfloat amplitude =
        square(vlerp(LEAST_SOLID_ROOT, 1, vmin(take_axis(&entry, ETA_KNOTS), 0.99f)));
    amplitude = vselect(entry > 0, -amplitude, amplitude);
    Dielectric dielectric;
    dielectric_prepare_plain(&dielectric, (1 + amplitude) / (1 - amplitude));
    return (AlbedoLanes){.total = integrate_solid(&ggx, &dielectric, TABLE_LATTICE).c[0]};
}

// Heights are squared, to crowd the points toward the horizon, where a sharp sheen lies.
static AlbedoLanes sheen_entry(vint entry) {
    V3 wo = view_at(square(take_axis(&entry, FINE_KNOTS)));
    Fibres fibres =
        fibres_prepare(wo, LEAST_SHEEN_ROUGHNESS *
                               vpow(splat(LEAST_SHEEN_ROUGHNESS), -take_axis(&entry, FINE_KNOTS)));
    vfloat sum = {0};
    for (int i = 0; i < TABLE_LATTICE.count; i++) {
        V2 u = lattice_point(TABLE_LATTICE, i);
        V3 wi = warp_to_cap((V2){1 - square(u.x), 0.5f * u.y}, splat(1));
        sum += fibres_scatter(&fibres, wi) * u.x;
    }
    return (AlbedoLanes){.total =
                             vlog(sum * fibres.masking * (4 * PI / (float)TABLE_LATTICE.count))};
}

static void fill_table(AlbedoEntry *table, size_t bytes, AlbedoLanes (*compute)(vint entry)) {
    int count = (int)(bytes / sizeof *table);
    for (int first = 0; first < count; first += LANES) {
        vint entry = first + lane_numbers();
        entry = vselect_int(entry < count, entry, count - 1);
        store_lanes(AlbedoLanes, table, entry, compute(entry));
    }
}

// Fills those that materials with these flags read.
static void albedo_tables_fill(AlbedoTables *tables, int32_t flags) {
    if (flags & NEEDS_ALBEDO) {
        fill_table(tables->isotropic, sizeof tables->isotropic, isotropic_entry);
        fill_table(tables->sheen, sizeof tables->sheen, sheen_entry);
    }
    if (flags & USES_TANGENT)
        fill_table(tables->anisotropic, sizeof tables->anisotropic, anisotropic_entry);
    if (flags & MAY_BE_CLEAR)
        fill_table(tables->solid, sizeof tables->solid, solid_entry);
}
