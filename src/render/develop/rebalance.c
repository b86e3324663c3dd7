#include "render/develop/rebalance.h"

#include <math.h>
#include <stdlib.h>

// Pixels are summed in cells, which are so small that their gains show no steps.
enum { MOST_CELLS_ACROSS = 256, MOST_SPANS_ACROSS = 8, TINY_PICTURE = 256 };

// Of one channel.
typedef struct {
    double noisy, denoised, variance;
} Sums;

typedef struct {
    Sums sums[3];
    double gain[3];
} Cell;

typedef struct {
    Cell *cells;
    int side; // In pixels.
    int across, down;
} Grid;

// Gains are found at the corners of a coarse lattice, and blended between them.
typedef struct {
    Sums corners[MOST_SPANS_ACROSS + 1][MOST_SPANS_ACROSS + 1][3];
    int across, down; // How many spans. With none, one corner stands for the whole picture.
} Lattice;

typedef struct {
    Sums *sums;
    double weight;
} Corner;

// `which` is from 0 to 3.
static Corner corner_of(Lattice *lattice, const Grid *grid, int cell, int which) {
    int column = cell % grid->across, row = cell / grid->across;
    double x = (column + 0.5) / grid->across * lattice->across;
    double y = (row + 0.5) / grid->down * lattice->down;
    int left = (int)x + which % 2, top = (int)y + which / 2;
    return (Corner){lattice->corners[top][left], (1 - fabs(x - left)) * (1 - fabs(y - top))};
}

// The share by which the light must grow, shrunk as by a Wiener filter. A difference of less than
// `sigmas` deviations counts for nothing.
static double shortfall(Sums sums, double sigmas) {
    double difference = sums.noisy - sums.denoised;
    double trust = 1 - sigmas * sigmas * sums.variance / (difference * difference);
    return trust > 0 && sums.denoised > 0 ? fmax(trust * difference / sums.denoised, -1) : 0;
}

static void rebalance_at_scale(const Grid *grid, int spans, double sigmas) {
    double longer = fmax(grid->across, grid->down);
    Lattice lattice = {.across = (int)ceil(spans * grid->across / longer),
                       .down = (int)ceil(spans * grid->down / longer)};
    int count = grid->across * grid->down;
    for (int i = 0; i < 4 * count; i++) {
        const Cell *cell = &grid->cells[i / 4];
        Corner corner = corner_of(&lattice, grid, i / 4, i % 4);
        for (int c = 0; c < 3; c++) {
            corner.sums[c].noisy += corner.weight * cell->sums[c].noisy;
            corner.sums[c].denoised += corner.weight * cell->sums[c].denoised * cell->gain[c];
            corner.sums[c].variance += corner.weight * corner.weight * cell->sums[c].variance;
        }
    }
    for (int i = 0; i < count; i++) {
        double growth[3] = {1, 1, 1};
        for (int which = 0; which < 4; which++) {
            Corner corner = corner_of(&lattice, grid, i, which);
            for (int c = 0; c < 3; c++)
                growth[c] += corner.weight * shortfall(corner.sums[c], sigmas);
        }
        for (int c = 0; c < 3; c++)
            grid->cells[i].gain[c] *= growth[c];
    }
}

static Cell *cell_at(const Grid *grid, int x, int y) {
    return &grid->cells[y / grid->side * grid->across + x / grid->side];
}

bool rebalance(const Denoising *work, float *result, const uint8_t *marks, uint8_t counts) {
    int side = (int)ceil(fmax(work->width, work->height) / MOST_CELLS_ACROSS);
    Grid grid = {NULL, side, (work->width + side - 1) / side, (work->height + side - 1) / side};
    if (!(grid.cells = calloc((size_t)grid.across * (size_t)grid.down, sizeof(Cell))))
        return false;
    for (int i = 0; i < grid.across * grid.down; i++)
        grid.cells[i] = (Cell){.gain = {1, 1, 1}};

    size_t noisy_step = work->noisy.stride / sizeof(float),
           step = work->result.stride / sizeof(float);
    for (size_t y = 0, i = 0; y < (size_t)work->height; y++) {
        for (int x = 0; x < work->width; x++, i++) {
            Sums *sums = cell_at(&grid, x, (int)y)->sums;
            for (int c = 0; c < 3 && (marks[i] & counts); c++) {
                double noisy = work->noisy.first[i * noisy_step + c], clean = result[i * step + c];
                sums[c] = (Sums){sums[c].noisy + noisy, sums[c].denoised + clean,
                                 sums[c].variance + (noisy - clean) * (noisy - clean)};
            }
        }
    }
    // A tiny picture has too few pixels to tell noise by, and the network is at its worst there.
    bool is_tiny = grid.across * grid.down <= TINY_PICTURE;
    // Noise that slips through shows as blotches, but not where it is the same all over.
    rebalance_at_scale(&grid, 0, is_tiny ? 0 : 1);
    for (int spans = 1; spans <= MOST_SPANS_ACROSS && !is_tiny; spans *= 2)
        rebalance_at_scale(&grid, spans, 2);
    for (size_t y = 0, i = 0; y < (size_t)work->height; y++)
        for (int x = 0; x < work->width; x++, i++)
            for (int c = 0; c < 3; c++)
                result[i * step + c] *= (float)cell_at(&grid, x, (int)y)->gain[c];
    free(grid.cells);
    return true;
}
