// How much light each rough lobe scatters in all, by viewing angle. albedo.h fills the tables.
#pragma once

#include "kernel/bsdf/fresnel.h"
#include "kernel/bsdf/ggx.h"

enum {
    FINE_KNOTS = 33,
    COARSE_KNOTS = 17,
    SIDE_KNOTS = 7,
    SKEW_KNOTS = 3,
    SOLID_KNOTS = 21,
    ETA_KNOTS = 11, // For entering, and as many for leaving.
    FINE_SHEET = FINE_KNOTS * FINE_KNOTS,
    COARSE_SHEET = COARSE_KNOTS * COARSE_KNOTS,
    SOLID_SHEET = SOLID_KNOTS * SOLID_KNOTS
};

// What a lobe scatters toward one view. Only reflection off facets has more than the total.
typedef struct {
    float total;
    // Gauss's rule over the facets that are seen: the roots of its two cosines, in which Fresnel
    // terms are smoother, and the weight of the higher.
    float low_root, high_root, high_weight;
} AlbedoEntry;

typedef struct {
    vfloat total, low_root, high_root, high_weight;
} AlbedoLanes;
LANES_OF(AlbedoLanes, AlbedoEntry, total, low_root, high_root, high_weight);

// Each table is a stack of square sheets over viewing angle and roughness.
struct AlbedoTables {
    AlbedoEntry isotropic[FINE_SHEET];
    AlbedoEntry anisotropic[SKEW_KNOTS * SIDE_KNOTS * COARSE_SHEET];
    AlbedoEntry solid[2 * ETA_KNOTS * SOLID_SHEET];
    AlbedoEntry sheen[FINE_SHEET]; // Its totals are logarithms: see fibres_total.
};

enum { MOST_NODES = 34 };

// What facets reflect in one bounce. With a Fresnel term F, that is `total` times the sum of
// weights[i] * F(cosines[i]). So one table serves every index and tint.
typedef struct {
    vfloat total;
    int count;
    vfloat cosines[MOST_NODES], weights[MOST_NODES];
} FacetAlbedo;

// Evenly spread points in the unit square, for quadrature. The two are neighbouring Fibonacci
// numbers.
typedef struct {
    int count, step;
} Lattice;

INLINE V2 lattice_point(Lattice lattice, int i) {
    return (V2){splat(((float)i + 0.5f) / (float)lattice.count),
                splat(((float)(i * lattice.step % lattice.count) + 0.5f) / (float)lattice.count)};
}

// A place between two neighbouring knots.
typedef struct {
    vint first;
    vfloat fraction;
} Span;

INLINE Span span_at(vfloat unit, int knots) {
    vfloat place = vclamp(unit, 0, ALMOST_ONE) * (float)(knots - 1);
    vint first = to_int(place);
    return (Span){first, place - to_float(first)};
}

INLINE AlbedoLanes albedo_lerp(AlbedoLanes a, AlbedoLanes b, vfloat t) {
    return (AlbedoLanes){vlerp(a.total, b.total, t), vlerp(a.low_root, b.low_root, t),
                         vlerp(a.high_root, b.high_root, t),
                         vlerp(a.high_weight, b.high_weight, t)};
}

// Where a view lies on a sheet. Near the corner where cosine and alpha vanish, albedo depends on
// their ratio alone, so the axes are that ratio and the larger of the two.
INLINE V2 sheet_place(vfloat cosine, vfloat alpha) {
    vfloat view = vsqrt(cosine), roughness = vsqrt(alpha), larger = vmax(view, roughness);
    return (V2){0.5f + 0.5f * (view - roughness) / larger, larger};
}

static AlbedoLanes sheet_lookup(const AlbedoEntry *table, vint sheet, int knots, V2 place) {
    Span x = span_at(place.x, knots), y = span_at(place.y, knots);
    vint index = (sheet * knots + y.first) * knots + x.first;
    AlbedoLanes near = albedo_lerp(load_lanes(AlbedoLanes, table, index),
                                   load_lanes(AlbedoLanes, table + 1, index), x.fraction);
    AlbedoLanes far = albedo_lerp(load_lanes(AlbedoLanes, table + knots, index),
                                  load_lanes(AlbedoLanes, table + knots + 1, index), x.fraction);
    return albedo_lerp(near, far, y.fraction);
}

INLINE AlbedoLanes stack_lookup(const AlbedoEntry *table, Span sheets, int knots, V2 place) {
    return albedo_lerp(sheet_lookup(table, sheets.first, knots, place),
                       sheet_lookup(table, sheets.first + 1, knots, place), sheets.fraction);
}

// Anisotropic roughness in the viewer's own axes.
typedef struct {
    vfloat ahead, side; // Alpha toward the viewer, and across.
    vfloat skew;        // The squared correlation of the slopes along those two.
} ViewedAlpha;

INLINE ViewedAlpha viewed_alpha(const Ggx *ggx) {
    vfloat x2 = square(ggx->wo.x), along = vmin(x2 / (x2 + square(ggx->wo.y)), 1);
    vfloat major = square(ggx->alpha.x), minor = square(ggx->alpha.y);
    vfloat ahead = vlerp(minor, major, along), side = vlerp(minor, major, 1 - along);
    return (ViewedAlpha){vsqrt(ahead), vsqrt(side), 1 - major * minor / (ahead * side)};
}

static AlbedoLanes anisotropic_lookup(const AlbedoTables *tables, const Ggx *ggx) {
    ViewedAlpha alpha = viewed_alpha(ggx);
    V2 place = sheet_place(ggx->wo.z, alpha.ahead);
    Span side = span_at(alpha.side, SIDE_KNOTS), skew = span_at(alpha.skew, SKEW_KNOTS);
    side.first += skew.first * SIDE_KNOTS;
    AlbedoLanes less = stack_lookup(tables->anisotropic, side, COARSE_KNOTS, place);
    side.first += SIDE_KNOTS;
    return albedo_lerp(less, stack_lookup(tables->anisotropic, side, COARSE_KNOTS, place),
                       skew.fraction);
}

// `tables` is read only for the `rough` lanes, and only those are meaningful.
INLINE AlbedoLanes reflection_lookup(const AlbedoTables *tables, const Ggx *ggx, vmask rough) {
    vmask stretched = ggx->alpha.x != ggx->alpha.y;
    AlbedoLanes entry = {0};
    if (any(rough & ~stretched))
        entry = sheet_lookup(tables->isotropic, NO_LANES, FINE_KNOTS,
                             sheet_place(ggx->wo.z, ggx->alpha.x));
    if (any(rough & stretched)) {
        AlbedoLanes other = anisotropic_lookup(tables, ggx);
        entry = (AlbedoLanes){vselect(stretched, other.total, entry.total),
                              vselect(stretched, other.low_root, entry.low_root),
                              vselect(stretched, other.high_root, entry.high_root),
                              vselect(stretched, other.high_weight, entry.high_weight)};
    }
    return entry;
}

// FacetAlbedo's total alone. Lanes that are not `wanted` get a mirror's.
INLINE vfloat facet_total(const AlbedoTables *tables, const Ggx *ggx, vmask wanted) {
    vmask rough = wanted & ~ggx->is_mirror;
    return vselect(rough, reflection_lookup(tables, ggx, rough).total, 1);
}

// Gives the `chosen` lanes a lattice of facets, for a Fresnel term that two points cannot follow.
static void facet_albedo_refine(const Ggx *ggx, vmask chosen, FacetAlbedo *albedo) {
    vfloat sum = {0};
    for (int i = 0; i < MOST_NODES; i++) {
        V3 normal = ggx_sample_normal(ggx, lattice_point((Lattice){MOST_NODES, 21}, i));
        V3 wi = reflect(ggx->wo, normal);
        vfloat weight = only_where(wi.z > 0, ggx_weight(ggx, wi));
        vfloat kept = i < albedo->count ? albedo->weights[i] : splat(0);
        vfloat cosine = albedo->cosines[i < albedo->count ? i : 0];
        albedo->cosines[i] = vselect(chosen, vclamp(dot(ggx->wo, normal), 0, 1), cosine);
        albedo->weights[i] = vselect(chosen, weight, kept);
        sum += weight;
    }
    albedo->count = MOST_NODES;
    for (int i = 0; i < MOST_NODES; i++)
        albedo->weights[i] /= vselect(chosen, sum, 1);
}

// Lanes that are not `wanted` get a mirror's. Two points fail where the Fresnel term is steepest,
// at the very silhouette, and where they are further apart than its `steady_range` of cosines.
static void facet_albedo(const AlbedoTables *tables, const Ggx *ggx, vmask wanted,
                         vfloat steady_range, FacetAlbedo *albedo) {
    const float silhouette_cosine = 0.03f;
    vmask rough = wanted & ~ggx->is_mirror;
    AlbedoLanes entry = reflection_lookup(tables, ggx, rough);
    albedo->total = vselect(rough, entry.total, 1);
    albedo->count = any(rough) ? 2 : 1;
    albedo->cosines[0] = vselect(rough, square(entry.low_root), ggx->wo.z);
    albedo->cosines[1] = vselect(rough, square(entry.high_root), ggx->wo.z);
    albedo->weights[1] = only_where(rough, entry.high_weight);
    albedo->weights[0] = 1 - albedo->weights[1];

    vmask apart = albedo->cosines[1] - albedo->cosines[0] > steady_range;
    vmask hard = rough & (apart | (ggx->wo.z < silhouette_cosine));
    if (any(hard))
        facet_albedo_refine(ggx, hard, albedo);
}

// Scales a lobe to make up for the light that bounces between facets (Turquin 2019).
INLINE vfloat multiscatter_gain(vfloat albedo, vfloat head_on_reflectance) {
    return vfma(head_on_reflectance, 1 / albedo - 1, 1);
}

// The solids' table runs from this root of the head-on amplitude, an index of 1.2, up to 1. Nearer
// an index of 1, albedo changes too fast to interpolate.
#define LEAST_SOLID_ROOT 0.3f

INLINE vfloat solid_place(vfloat eta) {
    return (vsqrt(vabs(head_on_amplitude(eta))) - LEAST_SOLID_ROOT) * (1 / (1 - LEAST_SOLID_ROOT));
}

// What the isotropic boundary of a plain solid reflects and refracts in one bounce.
INLINE vfloat solid_albedo(const AlbedoTables *tables, const Ggx *ggx, vfloat eta) {
    Span sheets = span_at(solid_place(eta), ETA_KNOTS);
    sheets.first += (eta < 1) & ETA_KNOTS;
    return stack_lookup(tables->solid, sheets, SOLID_KNOTS, sheet_place(ggx->wo.z, ggx->alpha.x))
        .total;
}
