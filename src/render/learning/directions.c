// Learns each cell's histograms: of where to bounce, and of where the sky can be seen.
#include <string.h>

#include "render/learning/tables.h"

enum { LARGEST_SIDE = 1 << SKY_LEVELS };

// A histogram counts for as much as its parent's once it has this many samples.
#define SAMPLES_TO_TRUST 8

// Every direction keeps this share of an even chance.
#define EVEN_SHARE 1e-3f

// Histograms.

// What comes before a node's bins.
typedef struct {
    float sum, squares;
} Moments;

static void add_to_histogram(Moments *moments, float *bins, uint32_t bin, float light) {
    bins[bin] += light;
    moments->sum += light;
    moments->squares += light * light;
}

// Makes the bins add to 1, or to 0 if neither they nor the parent's have any light. `parent` may be
// NULL. `sum` becomes what they add to.
static void lean_on_parent(Moments *moments, float *bins, const Moments *parent_moments,
                           const float *parent, size_t count) {
    bool has_light = moments->sum > 0 && moments->squares > 0 && isfinite(moments->squares);
    bool has_parent = parent && parent_moments->sum > 0;
    float samples = has_light ? moments->sum / moments->squares * moments->sum : 0;
    float trust = has_parent ? samples / (samples + SAMPLES_TO_TRUST) : 1;
    float own = has_light ? trust / moments->sum : 0;
    for (size_t i = 0; i < count; i++)
        bins[i] = (has_light ? bins[i] * own : 0) + (has_parent ? (1 - trust) * parent[i] : 0);
    moments->sum = has_light || has_parent;
}

// Along the rows, and leaves the result transposed. Each edge of the octahedral map meets itself,
// end to end.
static void blur_rows(const float *from, int side, float spill, float *to) {
    for (int y = 0; y < side; y++) {
        const float *row = from + y * side, *across = from + (side - 1 - y) * side;
        for (int x = 0; x < side; x++) {
            float before = x > 0 ? row[x - 1] : across[0],
                  after = x + 1 < side ? row[x + 1] : across[x];
            to[x * side + y] = row[x] + spill * (before + after - 2 * row[x]);
        }
    }
}

static uint32_t spread_bits(uint32_t x) {
    x = (x | x << 4) & 0x0f0f;
    x = (x | x << 2) & 0x3333;
    return (x | x << 1) & 0x5555;
}

// Light comes from a little apart in different parts of a cell, so each bin spills into its
// neighbours. `bins` may be NULL, for an even tree.
static void write_quadtree(const float *bins, int levels, float spill, float *tree) {
    int side = 1 << levels;
    float turned[LARGEST_SIDE * LARGEST_SIDE], blurred[LARGEST_SIDE * LARGEST_SIDE], sum = 0;
    if (bins) {
        blur_rows(bins, side, spill, turned);
        blur_rows(turned, side, spill, blurred);
    }
    for (int i = 0; i < side * side; i++)
        sum += blurred[i] = (bins ? blurred[i] : 0) + EVEN_SHARE / (float)(side * side);
    float *leaves = tree + QUADTREE_SIZE(levels - 1);
    for (uint32_t y = 0; y < (uint32_t)side; y++)
        for (uint32_t x = 0; x < (uint32_t)side; x++)
            leaves[spread_bits(x) | spread_bits(y) << 1] = blurred[y * (uint32_t)side + x] / sum;
    for (int level = levels - 1; level > 0; level--) {
        const float *four = tree + QUADTREE_SIZE(level);
        for (int i = 0; i < 1 << 2 * level; i++, four += 4)
            tree[QUADTREE_SIZE(level - 1) + i] = four[0] + four[1] + four[2] + four[3];
    }
}

// Bounces.

// The shares of bounces that a cell may choose to take from what it has learned.
static const float bounce_shares[] = {0, 0.25f, 0.5f, 0.7f, 0.85f};
enum { SHARE_CHOICES = COUNT_OF(bounce_shares), TRAINING_CHOICE = 2 };

typedef struct {
    Moments moments;
    float bins[1 << 2 * BOUNCE_LEVELS];
    float steps, light;
    float spot_landings, from_spots[MOST_HOT_SPOTS];
    float squares[SHARE_CHOICES]; // What the light's would have been, with each share.
} BounceSums;

// The spot that a bounce landed in, or -1. From nearby a spot is no small thing, and the histogram
// does better.
static int spot_of(const Learned *learned, const Step *from, const Step *to) {
    const double least_distance = 5; // In its radii.
    int nearest = -1;
    double least = 1;
    for (uint32_t i = 0; i < learned->spot_count; i++) {
        const HotSpot *spot = &learned->spots[i];
        Vec3 center = vec3_load(spot->center);
        double off = vec3_length(vec3_sub(vec3_load(to->point), center)) / spot->radius;
        if (off < least &&
            vec3_length(vec3_sub(vec3_load(from->point), center)) > least_distance * spot->radius) {
            least = off;
            nearest = (int)i;
        }
    }
    return nearest;
}

// What a path found after the next step is far noisier than that step's cell's mean, which is used
// instead.
static void add_bounce(const Evidence *evidence, const Learned *learned, const Step *step,
                       bool is_latest, BounceSums *sums) {
    const float most_to_spots = 0.95f;
    const Step *next = next_step(step);
    float beyond =
        next ? next->direct * evidence->to_unit + evidence->light[next->node].indirect : 0;
    float reflected = next ? next->throughput / step->throughput * beyond * step->matte : 0;
    float light = step->emitted * evidence->to_unit * step->matte + reflected;
    sums->steps++;
    if (!(light > 0))
        return;
    sums->light += light;
    for (int i = 0; is_latest && i < SHARE_CHOICES; i++) {
        float pdf =
            step->bsdf_pdf + bounce_shares[i] * step->matte * (step->learned_pdf - step->bsdf_pdf);
        sums->squares[i] += light * light * step->pdf / pdf;
    }
    int spot = next && beyond > HOT_LIGHT ? spot_of(learned, step, next) : -1;
    if (spot >= 0) {
        sums->spot_landings++;
        sums->from_spots[spot] += most_to_spots * reflected;
        light -= most_to_spots * reflected;
    }
    add_to_histogram(&sums->moments, sums->bins, step->bounce_bin, light);
}

// Leaves `from_spots` as shares, and `squares` relative to those of training.
static void settle_bounces(BounceSums *own, const BounceSums *parent) {
    // A cell that has met no spot needs this many steps to be sure that it cannot see one.
    const float steps_to_trust = 1000;
    lean_on_parent(&own->moments, own->bins, parent ? &parent->moments : NULL,
                   parent ? parent->bins : NULL, COUNT_OF(own->bins));
    float trust =
        parent ? own->steps / (own->steps + steps_to_trust / (1 + own->spot_landings)) : 1;
    for (int i = 0; i < MOST_HOT_SPOTS; i++) {
        float share = own->light > 0 && isfinite(own->light) ? own->from_spots[i] / own->light : 0;
        own->from_spots[i] = trust * share + (parent ? (1 - trust) * parent->from_spots[i] : 0);
    }
    float usual = own->squares[TRAINING_CHOICE];
    bool is_known = usual > 0 && isfinite(usual);
    for (int i = 0; i < SHARE_CHOICES; i++) {
        float inherited = parent ? parent->squares[i] : (float)(i != TRAINING_CHOICE) + 1;
        own->squares[i] = !is_known ? inherited
                          : parent  ? (own->squares[i] / usual + inherited) / 2
                                    : own->squares[i] / usual;
    }
}

static float best_share(const BounceSums *sums) {
    int best = TRAINING_CHOICE;
    for (int i = 0; i < SHARE_CHOICES; i++)
        best = sums->squares[i] < sums->squares[best] ? i : best;
    return bounce_shares[best];
}

bool learn_bounces(const Evidence *evidence, Tables *tables) {
    const float spill = 0.08f;
    const size_t tree_size = QUADTREE_SIZE(BOUNCE_LEVELS);
    const Cells *cells = &tables->cells;
    BounceSums *sums = calloc(cells->nodes.count, sizeof *sums);
    tables->learned.bounces = tables->bounces = malloc(cells->count * tree_size * sizeof(float));
    if (!sums || !tables->bounces) {
        free(sums);
        return false;
    }
    FOR_STEPS (step, evidence->paths)
        if (step->matte > 0 && step->bsdf_pdf > 0)
            add_bounce(evidence, &tables->learned, step,
                       evidence->is_last && step->round == evidence->round, &sums[step->node]);
    cells_sum_up(cells, (float *)sums, FLOATS_IN(BounceSums));

    write_quadtree(NULL, BOUNCE_LEVELS, spill, tables->bounces + PLAIN_CELL * tree_size);
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        BounceSums *own = &sums[node];
        settle_bounces(own, parent == NO_PARENT ? NULL : &sums[parent]);
        if (cell < 0)
            continue;
        write_quadtree(own->bins, BOUNCE_LEVELS, spill, tables->bounces + (size_t)cell * tree_size);
        LearnedCell *record = &tables->records[cell];
        record->bounce_share = own->moments.sum * best_share(own);
        memcpy(record->spot_shares, own->from_spots, sizeof record->spot_shares);
    }
    free(sums);
    return true;
}

// The sky.

typedef struct {
    Moments moments;
    float bins[1 << 2 * SKY_LEVELS];
    float unoccluded;
} SkySums;

bool learn_sky(const Evidence *evidence, Tables *tables) {
    const float spill = 0.04f, most_share = 0.75f;
    const size_t tree_size = QUADTREE_SIZE(SKY_LEVELS);
    const Cells *cells = &tables->cells;
    if (evidence->world->lights.environment.weight == 0)
        return true;
    SkySums *sums = calloc(cells->nodes.count, sizeof *sums);
    tables->learned.skies = tables->skies = malloc(cells->count * tree_size * sizeof(float));
    if (!sums || !tables->skies) {
        free(sums);
        return false;
    }
    FOR_STEPS (step, evidence->paths) {
        if (step->unoccluded == 0 || step->source != SOURCE_ENVIRONMENT ||
            step->light_weight < 1e-6f)
            continue;
        SkySums *own = &sums[step->node];
        float to_whole = evidence->to_unit / step->light_weight;
        own->unoccluded += step->unoccluded * to_whole;
        add_to_histogram(&own->moments, own->bins, step->sky_bin, step->visible * to_whole);
    }
    cells_sum_up(cells, (float *)sums, FLOATS_IN(SkySums));

    write_quadtree(NULL, SKY_LEVELS, spill, tables->skies + PLAIN_CELL * tree_size);
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        SkySums *own = &sums[node], *above = parent == NO_PARENT ? NULL : &sums[parent];
        double openness = own->unoccluded > 0 ? own->moments.sum / own->unoccluded : 0;
        lean_on_parent(&own->moments, own->bins, above ? &above->moments : NULL,
                       above ? above->bins : NULL, COUNT_OF(own->bins));
        if (cell < 0)
            continue;
        write_quadtree(own->bins, SKY_LEVELS, spill, tables->skies + (size_t)cell * tree_size);
        // Under a sky that is mostly open, its own table is finer.
        tables->records[cell].sky_share =
            own->moments.sum * most_share * (float)clamp(2 - 3 * openness, 0, 1);
    }
    free(sums);
    return true;
}
