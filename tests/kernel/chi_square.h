// Pearson's test of whether a sampler of directions follows the density that it claims.
//
// Samples are counted in cells of equal height and azimuth on the sphere, and the density is
// integrated over the same cells. Samples that are not made form one more cell, so a density that
// is wrong by a constant factor fails too.
#pragma once

#include "check.h"
#include "kernel/sampling/warp.h"

typedef struct {
    const void *context;
    // Sets a unit direction from three uniform numbers. Returns the lanes that made one.
    vmask (*sample)(const void *context, vfloat u_choice, V2 u, V3 *direction);
    vfloat (*density)(const void *context, V3 direction); // In solid angle.

    // Optional. The cells cover only the cap around the unit `axis` that is `height` = 1 -
    // cos(angle) deep, for a narrow distribution. Directions outside it count as not made. By
    // default they cover the sphere around +z, with an edge on the equator.
    float axis[3], height;
    int samples; // Optional.
} DirectionSampler;

// A right sampler falls below this once in 100,000 seeds; a wrong one falls far below.
#define SIGNIFICANCE 1e-5

enum { CHI_ROWS = 16, CHI_COLUMNS = 24, CHI_CELLS = CHI_ROWS * CHI_COLUMNS, CHI_SAMPLES = 60000 };

typedef struct {
    Frame frame;
    const DirectionSampler *sampler;
    float height;
    double samples;
} ChiGrid;

static inline vfloat uniform_lanes(Random *random) {
    vfloat u = {0};
    FOR_LANES (lane)
        u[lane] = random_float(random);
    return u;
}

static inline double lane_sum(vfloat x) {
    double sum = 0;
    FOR_LANES (lane)
        sum += x[lane];
    return sum;
}

// The samples expected in a square of the grid, which is measured in cells, from a small lattice.
static inline double chi_estimate(const ChiGrid *grid, float row, float column, float size) {
    enum { POINTS = 8 };
    double sum = 0;
    for (int first = 0; first < POINTS; first += LANES) {
        vint place = first + lane_numbers(), i = place % POINTS;
        V2 u = {(row + size * (to_float(i) + 0.5f) / POINTS) / CHI_ROWS,
                (column + size * (to_float(i * 3 % POINTS) + 0.5f) / POINTS) / CHI_COLUMNS};
        V3 direction = to_world(&grid->frame, warp_to_cap(u, splat(grid->height)));
        vfloat density = grid->sampler->density(grid->sampler->context, direction);
        sum += lane_sum(only_where(place < POINTS, density));
    }
    return sum / POINTS * size * size * (2 * M_PI * grid->height / CHI_CELLS) * grid->samples;
}

// Splits the square until its quarters agree with it, to well within the noise of counting.
static inline double chi_integrate(const ChiGrid *grid, float row, float column, float size,
                                   double whole) {
    float half = size / 2;
    double quarters[4], sum = 0;
    for (int i = 0; i < 4; i++)
        sum += quarters[i] =
            chi_estimate(grid, row + half * (i & 1), column + half * (i >> 1), half);
    if (size < 0.01f || (size < 1 && fabs(sum - whole) < 0.02 * sqrt(sum + 1)))
        return sum;
    sum = 0;
    for (int i = 0; i < 4; i++)
        sum +=
            chi_integrate(grid, row + half * (i & 1), column + half * (i >> 1), half, quarters[i]);
    return sum;
}

// `counts` has a last cell for the samples that were not made.
static inline void chi_count(const ChiGrid *grid, uint64_t seed, double counts[CHI_CELLS + 1]) {
    Random random = {seed};
    for (int made = 0; made < grid->samples; made += LANES) {
        vfloat u_choice = uniform_lanes(&random), u_x = uniform_lanes(&random);
        V2 u = {u_x, uniform_lanes(&random)};
        V3 direction;
        vmask valid = grid->sampler->sample(grid->sampler->context, u_choice, u, &direction);
        V3 local = to_local(&grid->frame, direction), chord = sub(local, v3(0, 0, 1));
        vfloat depth = dot(chord, chord) / (2 * grid->height); // Keeps its digits near the axis.
        vfloat turns = vatan2(local.y, local.x) * (0.5f * INV_PI);
        vint row = to_int(vclamp(depth * CHI_ROWS, 0, CHI_ROWS - 1));
        vint column = to_int(vclamp((turns - vfloor(turns)) * CHI_COLUMNS, 0, CHI_COLUMNS - 1));
        vint cell = vselect_int(valid & (depth < 1.00001f), row * CHI_COLUMNS + column, CHI_CELLS);
        FOR_LANES (lane)
            counts[cell[lane]]++;
    }
}

// The chance of a statistic this large, by Wilson and Hilferty's cube-root approximation.
static inline double chi_square_tail(double statistic, int freedom) {
    double variance = 2 / (9.0 * freedom);
    return 0.5 * erfc((cbrt(statistic / freedom) - 1 + variance) / sqrt(2 * variance));
}

// The chance that a right sampler would stray this far from its density. Compare with SIGNIFICANCE.
static inline double chi_square_p_value(const DirectionSampler *sampler, uint64_t seed) {
    const double least_expected = 8; // Smaller cells are pooled: the statistic needs a bell curve.
    bool whole = sampler->height == 0;
    int samples = sampler->samples ? sampler->samples : CHI_SAMPLES;
    ChiGrid grid = {frame_around(whole ? v3(0, 0, 1) : v3_splat(sampler->axis)), sampler,
                    whole ? 2 : sampler->height, samples - samples % LANES};
    double counts[CHI_CELLS + 1] = {0};
    chi_count(&grid, seed, counts);

    double statistic = 0, expected_in_all = 0, pool_expected = 0, pool_count = 0;
    int freedom = 0;
    for (int cell = 0; cell < CHI_CELLS; cell++) {
        int row = cell / CHI_COLUMNS, column = cell % CHI_COLUMNS;
        double expected = chi_integrate(&grid, (float)row, (float)column, 1, 0);
        expected_in_all += expected;
        pool_expected += expected;
        pool_count += counts[cell];
        if (pool_expected >= least_expected || cell == CHI_CELLS - 1) {
            statistic += pow(pool_count - pool_expected, 2) / fmax(pool_expected, least_expected);
            freedom++;
            pool_expected = pool_count = 0;
        }
    }
    // The last cell's expectation is a difference, which carries the whole error of integration.
    double missing = grid.samples - expected_in_all, integration_error = 1e-3 * grid.samples;
    statistic += pow(counts[CHI_CELLS] - missing, 2) / (fabs(missing) + pow(integration_error, 2));
    return chi_square_tail(statistic, freedom);
}
