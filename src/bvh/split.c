// Binned splitting (Wald 2007, "On fast construction of SAH-based bounding volume hierarchies").
// It departs from the paper in counting leaves rather than primitives, as a leaf costs the same
// however full it is, and in a fourth axis, size, which parts a floor from what stands on it.
#include "bvh/split.h"

#include <pthread.h>

#include "bvh/bvh.h"

enum {
    FEWEST_BINS = 8,
    MOST_BINS = 32,
    ITEMS_PER_BIN = 16,
    SHORTEST_CHUNK = 4096, // Threads share a long run in chunks, which its length alone decides.
    MOST_CHUNKS = 64,
};

// Boxes are cut off here so that their sums and areas stay finite. Only the tree's shape is
// affected: its boxes are measured afresh.
#define LARGEST_COORDINATE 1e14f
// A narrower spread of keys would overflow the scale from keys to bins.
#define NARROWEST_SPREAD 1e-30f
// The two sides of a cut by size overlap, which the heuristic underrates. It must win by this much.
#define SIZE_CUT_PENALTY 4

Item item_make(Bounds bounds, uint32_t number) {
    Float4 limit = splat4(LARGEST_COORDINATE);
    Float4 low = xyz_only(max4(min4(bounds.low, limit), -limit));
    Float4 high = xyz_only(max4(min4(bounds.high, limit), -limit));
    high[AXIS_SIZE] = largest3(high - low);
    return (Item){(Float4)((Int4)low | (Int4){0, 0, 0, (int32_t)number}), high};
}

// Twice the centre, and the size.
static inline Float4 item_key(const Item *item) {
    return xyz_only(item->low) + item->high;
}

Run run_measure(const Item *items, uint32_t begin, uint32_t end) {
    Bounds bounds = bounds_empty(), keys = bounds_empty();
    for (uint32_t i = begin; i < end; i++) {
        bounds = bounds_union(bounds, items[i]);
        keys = bounds_grow(keys, item_key(&items[i]));
    }
    return (Run){bounds, keys, begin, end};
}

void run_include(Run *run, const Run *other) {
    run->bounds = bounds_union(run->bounds, other->bounds);
    run->keys = bounds_union(run->keys, other->keys);
}

typedef struct {
    Float4 start, scale;
    int bin_count;
} Grid;

static Grid grid_over(const Run *run) {
    uint32_t wanted = FEWEST_BINS + run_length(run) / ITEMS_PER_BIN;
    int bin_count = wanted < MOST_BINS ? (int)wanted : MOST_BINS;
    Float4 spread = max4(run->keys.high - run->keys.low, splat4(NARROWEST_SPREAD));
    // A little under the count, so that the highest key falls inside the last bin.
    return (Grid){run->keys.low, ((float)bin_count - 0.01f) / spread, bin_count};
}

static inline Int4 bins_of(const Grid *grid, const Item *item) {
    return __builtin_convertvector((item_key(item) - grid->start) * grid->scale, Int4);
}

typedef struct {
    Bounds bounds[MOST_BINS][AXES];
    Int4 counts[MOST_BINS];
} Bins;

static void bins_clear(Bins *bins, int bin_count) {
    for (int bin = 0; bin < bin_count; bin++) {
        bins->counts[bin] = (Int4){0};
        for (int axis = 0; axis < AXES; axis++)
            bins->bounds[bin][axis] = bounds_empty();
    }
}

static void bins_fill(Bins *bins, Grid grid, const Item *items, uint32_t begin, uint32_t end) {
    bins_clear(bins, grid.bin_count);
    for (uint32_t i = begin; i < end; i++) {
        Item item = items[i];
        Int4 bin = bins_of(&grid, &item);
#pragma GCC unroll 4
        for (int axis = 0; axis < AXES; axis++) {
            Bounds *bounds = &bins->bounds[(uint32_t)bin[axis]][axis];
            *bounds = bounds_union(*bounds, item);
            bins->counts[(uint32_t)bin[axis]][axis]++;
        }
    }
}

// One side of a split along each of the axes.
typedef struct {
    Bounds bounds[AXES];
    Int4 counts;
} Sweep;

// Adds a bin to the side and returns its cost, which is NaN where it is empty.
static inline Float4 sweep_over(Sweep *sweep, const Bins *bins, int bin, int leaf_bits) {
    Float4 size[AXES];
#pragma GCC unroll 4
    for (int axis = 0; axis < AXES; axis++) {
        sweep->bounds[axis] = bounds_union(sweep->bounds[axis], bins->bounds[bin][axis]);
        size[axis] = sweep->bounds[axis].high - xyz_only(sweep->bounds[axis].low);
    }
    sweep->counts += bins->counts[bin];
    Float4 xy01 = __builtin_shufflevector(size[0], size[1], 0, 4, 1, 5);
    Float4 xy23 = __builtin_shufflevector(size[2], size[3], 0, 4, 1, 5);
    Float4 x = __builtin_shufflevector(xy01, xy23, 0, 1, 4, 5);
    Float4 y = __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7);
    Float4 z = {size[0][2], size[1][2], size[2][2], size[3][2]};
    Int4 leaves = ((sweep->counts - 1) >> leaf_bits) + 1;
    return (x * y + z * (x + y)) * __builtin_convertvector(leaves, Float4);
}

// Items whose bin along `axis` is below `bin` go first. Bin 0 stands for no split.
typedef struct {
    int axis, bin;
} Cut;

static Cut cheapest_cut(const Bins *bins, int bin_count, uint32_t length) {
    // What would fit one leaf is split only if its items can't share one.
    int leaf_bits = length > BVH_WIDTH ? __builtin_ctz(BVH_WIDTH) : 0;
    Sweep below = {{bounds_empty(), bounds_empty(), bounds_empty(), bounds_empty()}}, above = below;
    Float4 cost_above[MOST_BINS], least = splat4(INFINITY);
    for (int bin = bin_count - 1; bin > 0; bin--)
        cost_above[bin] = sweep_over(&above, bins, bin, leaf_bits);
    Int4 best = {0};
    for (int bin = 1; bin < bin_count; bin++) {
        Float4 cost = sweep_over(&below, bins, bin - 1, leaf_bits) + cost_above[bin];
        Int4 better = cost < least;
        best = (better & bin) | (~better & best);
        least = min4(cost, least);
    }
    least[AXIS_SIZE] *= SIZE_CUT_PENALTY;
    int axis = 0;
    for (int other = 1; other < AXES; other++)
        axis = least[other] < least[axis] ? other : axis;
    return (Cut){axis, best[axis]};
}

// Swaps at every step, as a branch here would be mispredicted half of the time.
static void partition(Item *items, uint32_t begin, uint32_t end, Grid grid, Cut cut, Run sides[2]) {
    uint32_t middle = begin;
    for (uint32_t i = begin; i < end; i++) {
        Item item = items[i];
        items[i] = items[middle];
        items[middle] = item;
        middle += bins_of(&grid, &item)[cut.axis] < cut.bin;
    }
    sides[0] = run_measure(items, begin, middle);
    sides[1] = run_measure(items, middle, end);
}

uint32_t run_middle(const Run *run) {
    uint32_t half = run_length(run) / 2, whole_leaves = (half + BVH_WIDTH - 1) & -BVH_WIDTH;
    return run->begin + (run_length(run) > BVH_WIDTH ? whole_leaves : half);
}

int run_halve(const Item *items, const Run *run, Run sides[2]) {
    uint32_t middle = run_middle(run);
    sides[0] = run_measure(items, run->begin, middle);
    sides[1] = run_measure(items, middle, run->end);
    return 0;
}

// A long run is binned and partitioned chunk by chunk. Then the pieces that lie on the wrong side
// of the middle are exchanged, so that no second array is needed.
typedef struct {
    Item *items;
    const Run *run;
    uint32_t chunk_count;
    Grid grid;
    Bins bins;
    pthread_mutex_t bins_lock;
    Cut cut;
    Run pieces[MOST_CHUNKS][2];
    struct {
        uint32_t first, second, length;
    } exchanges[2 * MOST_CHUNKS];
} LongSplit;

static uint32_t chunk_start(const LongSplit *split, size_t chunk) {
    return split->run->begin +
           (uint32_t)((uint64_t)run_length(split->run) * chunk / split->chunk_count);
}

static void bin_chunk(void *context, size_t chunk, int worker) {
    (void)worker;
    LongSplit *split = context;
    Bins bins, *all = &split->bins;
    bins_fill(&bins, split->grid, split->items, chunk_start(split, chunk),
              chunk_start(split, chunk + 1));
    pthread_mutex_lock(&split->bins_lock);
    for (int bin = 0; bin < split->grid.bin_count; bin++) {
        all->counts[bin] += bins.counts[bin];
        for (int axis = 0; axis < AXES; axis++)
            all->bounds[bin][axis] = bounds_union(all->bounds[bin][axis], bins.bounds[bin][axis]);
    }
    pthread_mutex_unlock(&split->bins_lock);
}

static void partition_chunk(void *context, size_t chunk, int worker) {
    (void)worker;
    LongSplit *split = context;
    partition(split->items, chunk_start(split, chunk), chunk_start(split, chunk + 1), split->grid,
              split->cut, split->pieces[chunk]);
}

// Pairs the earliest items of the second side with the latest of the first, until they meet.
static size_t plan_exchanges(LongSplit *split) {
    size_t count = 0;
    for (uint32_t early = 0, late = split->chunk_count - 1; early < late;) {
        Run *second = &split->pieces[early][1], *first = &split->pieces[late][0];
        uint32_t length =
            run_length(first) < run_length(second) ? run_length(first) : run_length(second);
        first->end -= length;
        split->exchanges[count].first = first->end;
        split->exchanges[count].second = second->begin;
        split->exchanges[count++].length = length;
        second->begin += length;
        if (run_length(second) == 0)
            early++;
        else
            late--;
    }
    return count;
}

static void exchange_pieces(void *context, size_t exchange, int worker) {
    (void)worker;
    const LongSplit *split = context;
    Item *first = split->items + split->exchanges[exchange].first;
    Item *second = split->items + split->exchanges[exchange].second;
    for (uint32_t i = 0; i < split->exchanges[exchange].length; i++) {
        Item item = first[i];
        first[i] = second[i];
        second[i] = item;
    }
}

static int split_long_run(Item *items, const Run *run, Pool *pool, Run sides[2]) {
    uint32_t chunks = run_length(run) / SHORTEST_CHUNK;
    LongSplit split = {items, run, chunks < MOST_CHUNKS ? chunks : MOST_CHUNKS, grid_over(run),
                       .bins_lock = PTHREAD_MUTEX_INITIALIZER};
    bins_clear(&split.bins, split.grid.bin_count);
    pool_for(pool, split.chunk_count, bin_chunk, &split);
    pthread_mutex_destroy(&split.bins_lock);
    split.cut = cheapest_cut(&split.bins, split.grid.bin_count, run_length(run));
    if (split.cut.bin == 0)
        return run_halve(items, run, sides);

    pool_for(pool, split.chunk_count, partition_chunk, &split);
    sides[0] = run_measure(items, run->begin, run->begin);
    sides[1] = run_measure(items, run->end, run->end);
    for (uint32_t chunk = 0; chunk < split.chunk_count; chunk++) {
        run_include(&sides[0], &split.pieces[chunk][0]);
        run_include(&sides[1], &split.pieces[chunk][1]);
        sides[0].end += run_length(&split.pieces[chunk][0]);
    }
    sides[1].begin = sides[0].end;
    pool_for(pool, plan_exchanges(&split), exchange_pieces, &split);
    return split.cut.axis;
}

int run_split(Item *items, const Run *run, Pool *pool, Run sides[2]) {
    if (run_length(run) >= 2 * SHORTEST_CHUNK)
        return split_long_run(items, run, pool, sides);
    Grid grid = grid_over(run);
    Bins bins;
    bins_fill(&bins, grid, items, run->begin, run->end);
    Cut cut = cheapest_cut(&bins, grid.bin_count, run_length(run));
    if (cut.bin == 0)
        return run_halve(items, run, sides);
    partition(items, run->begin, run->end, grid, cut, sides);
    return cut.axis;
}
