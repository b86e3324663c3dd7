#include "render/learning/histogram.h"

#include <math.h>
#include <string.h>

// Sums over the squares of each level of a quadtree. Level 0 is the whole map.
typedef struct {
    float sums[(4 * DIRECTION_BINS - 1) / 3];
} Pyramid;

typedef struct {
    int level, x, y;
} Square;

static int place_of(Square square) {
    return ((1 << 2 * square.level) - 1) / 3 + (square.y << square.level) + square.x;
}

// A corner has a bit for x and a bit for y.
static Square quarter_of(Square square, int corner) {
    return (Square){square.level + 1, 2 * square.x + (corner & 1), 2 * square.y + (corner >> 1)};
}

static float *bins_of(Pyramid *pyramid) {
    return &pyramid->sums[place_of((Square){DIRECTION_LEVELS})];
}

#define FOR_SQUARES(square, of_level)                                                              \
    for (Square square = {of_level}; (square).y < 1 << (square).level; (square).y++)               \
        for ((square).x = 0; (square).x < 1 << (square).level; (square).x++)

static void sum_levels(Pyramid *pyramid) {
    for (int level = DIRECTION_LEVELS - 1; level >= 0; level--) {
        FOR_SQUARES (square, level) {
            const float *upper = &pyramid->sums[place_of(quarter_of(square, 0))];
            const float *lower = upper + (2 << level);
            pyramid->sums[place_of(square)] = upper[0] + upper[1] + lower[0] + lower[1];
        }
    }
}

static void make_pyramid(const Histogram *settled, Pyramid *pyramid) {
    for (int i = 0; i < DIRECTION_BINS; i++)
        bins_of(pyramid)[i] = settled ? settled->light[i] : 1.f / DIRECTION_BINS;
    sum_levels(pyramid);
}

// Along the rows, and leaves the result transposed. Each edge of the octahedral map meets itself,
// end to end.
static void blur_rows(const float *from, float *to) {
    const float spill = 0.17f;
    const int side = DIRECTION_SIDE;
    for (int y = 0; y < side; y++) {
        const float *row = from + y * side, *across = from + (side - 1 - y) * side;
        for (int x = 0; x < side; x++) {
            float before = x > 0 ? row[x - 1] : across[0];
            float after = x + 1 < side ? row[x + 1] : across[x];
            to[x * side + y] = row[x] + spill * (before + after - 2 * row[x]);
        }
    }
}

// Light comes from a little apart in different parts of a cell, so each bin spills into its
// neighbours.
static void make_blurred_pyramid(const float *bins, Pyramid *pyramid) {
    float turned[DIRECTION_BINS];
    blur_rows(bins, turned);
    blur_rows(turned, bins_of(pyramid));
    sum_levels(pyramid);
}

// Each square shares out its chance as its own samples do, or as the parent's square does, by how
// many samples it has: a Pólya tree. So detail appears only where there is evidence for it.
void histogram_settle(Histogram *histogram, const Histogram *parent) {
    const float samples_to_trust = parent ? 24 : 2, least_chance = 1e-9f;
    Pyramid light, squares, prior, chances;
    make_blurred_pyramid(histogram->light, &light);
    make_blurred_pyramid(histogram->squares, &squares);
    make_pyramid(parent, &prior);
    chances.sums[0] = 1;
    for (int level = 0; level < DIRECTION_LEVELS; level++) {
        FOR_SQUARES (square, level) {
            int whole = place_of(square);
            float sum = light.sums[whole], samples = sum / squares.sums[whole] * sum;
            float trust =
                samples > 0 && isfinite(samples) ? samples / (samples + samples_to_trust) : 0;
            float theirs = chances.sums[whole] * (1 - trust) / prior.sums[whole];
            for (int corner = 0; corner < 4; corner++) {
                int part = place_of(quarter_of(square, corner));
                float own = trust > 0 ? chances.sums[whole] * trust * (light.sums[part] / sum) : 0;
                chances.sums[part] = own + theirs * prior.sums[part] + least_chance;
            }
        }
    }
    memcpy(histogram->light, bins_of(&chances), sizeof histogram->light);
}

typedef struct {
    Pyramid chances;
    DirectionTable *table;
    int strip_count;
} TableWriter;

static void cut_into_strips(TableWriter *writer, Square square, int count) {
    int shift = DIRECTION_LEVELS - square.level, x = square.x << shift, y = square.y << shift;
    for (int i = 0; i < count; i++)
        writer->table->strips[writer->strip_count++] = pack_strip(x, y, shift, i, count);
    for (int row = y; row < y + (1 << shift); row++)
        for (int column = x; column < x + (1 << shift); column++)
            writer->table->densities[row * DIRECTION_SIDE + column] =
                (uint16_t)(count * DENSITY_OF_A_STRIP >> 2 * shift);
}

// Rounding would spoil the chances of quarters that have about a strip each.
static bool is_worth_dividing(const Pyramid *chances, Square square, int count) {
    if (DIRECTION_BINS >> 2 * square.level > DENSITY_OF_A_STRIP)
        return true;
    const float least_strips = 1.5f; // For the likeliest quarter.
    float greatest = 0;
    for (int corner = 0; square.level < DIRECTION_LEVELS && corner < 4; corner++)
        greatest = fmaxf(greatest, chances->sums[place_of(quarter_of(square, corner))]);
    return greatest * (float)count > least_strips * chances->sums[place_of(square)];
}

// Along Hilbert's curve, so that neighbouring strips are neighbours on the map. The curve comes in
// at the corner `entry`, and first moves by the bit `step`.
static void deal_strips(TableWriter *writer, Square square, int entry, int step, int count) {
    if (!is_worth_dividing(&writer->chances, square, count)) {
        cut_into_strips(writer, square, count);
        return;
    }
    const int turn = step ^ 3, corners[] = {0, step, 3, turn};
    const int entries[] = {0, 0, 0, 3}, steps[] = {turn, step, step, turn};
    float so_far = 0, whole = writer->chances.sums[place_of(square)];
    for (int i = 0, dealt = 0; i < 4; i++) {
        Square quarter = quarter_of(square, entry ^ corners[i]);
        so_far += writer->chances.sums[place_of(quarter)];
        int due = i == 3 ? count : (int)((float)count * so_far / whole + 0.5f);
        deal_strips(writer, quarter, entry ^ entries[i], steps[i], due - dealt);
        dealt = due;
    }
}

void histogram_write_table(const Histogram *histogram, DirectionTable *table) {
    TableWriter writer = {.table = table};
    make_pyramid(histogram, &writer.chances);
    deal_strips(&writer, (Square){0}, 0, 1, STRIP_COUNT);
}
