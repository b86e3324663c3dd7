// The surface area heuristic for line segments. A segment is a point in six dimensions, those of
// its middle and its direction, so slivers that cross at their middles can still be parted. A
// bundle costs the area that a box sweeps on its way from their tails to their heads, in axes that
// follow the run.
#include "bvh/bundle.h"

#include "bvh/frame.h"

enum {
    MOST_SAMPLES = 256, // These choose the cut, so a long run costs only its partition.
    FRAME_SAMPLES = 16,
    FEWEST_BINS = 4,
    MOST_BINS = 16,
    SAMPLES_PER_BIN = 8,
};

// A narrower spread of keys would overflow the scale from keys to bins.
#define NARROWEST_SPREAD 1e-30f
// As a share of its length. If a pile had no area, any number of nodes over it would seem free.
#define THINNEST_BUNDLE 1e-6f
// Slivers that point alike are much easier to part later, which the heuristic does not foresee.
#define DIRECTION_CUT_DISCOUNT 0.9f

// In the run's frame.
typedef struct {
    Float4 tail, head;
} Ends;

static const Item *pick(const Item *segments, const Run *run, uint32_t i, uint32_t count) {
    return &segments[run->begin + sample_index(i, count, run_length(run))];
}

// The fourth direction tells heads from tails. It is askew, since structures have many members at
// right angles to the main direction, and rounding would point those either way.
static Projection fit_projection(const Item *segments, const Run *run) {
    uint32_t count = run_length(run) < FRAME_SAMPLES ? run_length(run) : FRAME_SAMPLES;
    Moments moments = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Item *segment = pick(segments, run, i, count);
        moments_add(&moments, segment->low, segment->high);
    }
    Frame frame = frame_fit(&moments);
    Vec3 askew = vec3_add(vec3_scale(frame.wide, 0.21), vec3_scale(frame.thin, 0.13));
    return projection_onto(frame.along, frame.wide, frame.thin, vec3_add(frame.along, askew));
}

static inline Ends ends_of(const Projection *frame, const Item *segment) {
    Float4 a = project(frame, segment->low), b = project(frame, segment->high);
    Int4 swap = ((Int4)a ^ (Int4)b) & -(a[3] > b[3]);
    return (Ends){(Float4)((Int4)a ^ swap), (Float4)((Int4)b ^ swap)};
}

typedef struct {
    Bounds tails, heads;
    uint32_t count;
} Bundle;

static inline Bundle bundle_empty(void) {
    return (Bundle){bounds_empty(), bounds_empty()};
}

static inline void bundle_add(Bundle *bundle, Ends ends) {
    bundle->tails = bounds_grow(bundle->tails, ends.tail);
    bundle->heads = bounds_grow(bundle->heads, ends.head);
    bundle->count++;
}

static inline void bundle_merge(Bundle *bundle, const Bundle *other) {
    bundle->tails = bounds_union(bundle->tails, other->tails);
    bundle->heads = bounds_union(bundle->heads, other->heads);
    bundle->count += other->count;
}

// Half of the area that the mean of the two ends' boxes sweeps between them.
static inline float bundle_area(const Bundle *bundle) {
    Bounds tails = bundle->tails, heads = bundle->heads;
    Float4 size = (tails.high - tails.low + heads.high - heads.low) / 2;
    Float4 path = (heads.low + heads.high - tails.low - tails.high) / 2;
    size += THINNEST_BUNDLE * largest3(abs4(path));
    Float4 squares = path * path;
    Float4 across = sqrt4(__builtin_shufflevector(squares, squares, 1, 2, 0, 3) +
                          __builtin_shufflevector(squares, squares, 2, 0, 1, 3));
    Float4 faces = size * (across + __builtin_shufflevector(size, size, 1, 2, 0, 3));
    return faces[0] + faces[1] + faces[2];
}

// Segments are sorted by a coordinate of one of these.
typedef enum { KEY_MIDDLE, KEY_DIRECTION } Key;

static inline Float4 key_of(Ends ends, Key key) {
    return key == KEY_MIDDLE ? ends.head + ends.tail : ends.head - ends.tail;
}

typedef struct {
    Ends ends[MOST_SAMPLES];
    uint32_t count;
    int bin_count;
    float leaves_each; // That one sample stands for.
} Sample;

// Segments whose bin is below `bin` go first. Bin 0 stands for no split.
typedef struct {
    Key key;
    int axis, bin;
    float start, scale, cost;
} Cut;

static inline float bin_position(const Cut *cut, Ends ends) {
    return (key_of(ends, cut->key)[cut->axis] - cut->start) * cut->scale;
}

static inline float bundle_cost(const Sample *sample, const Bundle *bundle) {
    float leaves = (float)bundle->count * sample->leaves_each;
    return bundle_area(bundle) * (float)(int32_t)(leaves + 0.99f);
}

// Replaces `best` if a cut along the axis of `cut` is cheaper.
static void try_axis(const Sample *sample, const Bundle *bins, Cut cut, Cut *best) {
    float cost_above[MOST_BINS] = {0};
    Bundle below = bins[0], above = bundle_empty();
    for (int bin = sample->bin_count - 1; bin > 0; bin--) {
        if (bins[bin].count == 0)
            continue;
        bundle_merge(&above, &bins[bin]);
        cost_above[bin] = bundle_cost(sample, &above);
    }
    for (cut.bin = 1; cut.bin < sample->bin_count; cut.bin++) {
        if (bins[cut.bin].count == 0)
            continue;
        cut.cost = bundle_cost(sample, &below) + cost_above[cut.bin];
        cut.cost *= cut.key == KEY_DIRECTION ? DIRECTION_CUT_DISCOUNT : 1;
        if (cut.cost < best->cost)
            *best = cut;
        bundle_merge(&below, &bins[cut.bin]);
    }
}

static inline void try_key(const Sample *sample, Key key, Cut *best) {
    Bounds range = bounds_empty();
    for (uint32_t i = 0; i < sample->count; i++)
        range = bounds_grow(range, key_of(sample->ends[i], key));
    // A little under the count, so that the highest key falls inside the last bin.
    Float4 scale =
        ((float)sample->bin_count - 0.01f) / max4(range.high - range.low, splat4(NARROWEST_SPREAD));
    Bundle bins[3][MOST_BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < sample->bin_count; bin++)
            bins[axis][bin] = bundle_empty();
    for (uint32_t i = 0; i < sample->count; i++) {
        Ends ends = sample->ends[i];
        Int4 bin = __builtin_convertvector((key_of(ends, key) - range.low) * scale, Int4);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            bundle_add(&bins[axis][bin[axis]], ends);
    }
    for (int axis = 0; axis < 3; axis++)
        try_axis(sample, bins[axis], (Cut){key, axis, 0, range.low[axis], scale[axis]}, best);
}

// Returns where the second side begins.
static uint32_t partition(Item *segments, const Run *run, const Projection *frame, const Cut *cut) {
    uint32_t middle = run->begin;
    for (uint32_t i = run->begin; i < run->end; i++) {
        Item segment = segments[i];
        segments[i] = segments[middle];
        segments[middle] = segment;
        middle += bin_position(cut, ends_of(frame, &segment)) < (float)cut->bin;
    }
    return middle;
}

float bundle_split(Item *segments, const Run *run, uint32_t leaf_size, bool must_halve,
                   Run sides[2]) {
    uint32_t length = run_length(run);
    Projection frame = fit_projection(segments, run);
    Sample sample;
    sample.count = length < MOST_SAMPLES ? length : MOST_SAMPLES;
    int wanted = FEWEST_BINS + (int)sample.count / SAMPLES_PER_BIN;
    sample.bin_count = wanted < MOST_BINS ? wanted : MOST_BINS;
    sample.leaves_each = (float)length / (float)(sample.count * leaf_size);
    Bundle all = bundle_empty();
    for (uint32_t i = 0; i < sample.count; i++) {
        sample.ends[i] = ends_of(&frame, pick(segments, run, i, sample.count));
        bundle_add(&all, sample.ends[i]);
    }
    Cut best = {.cost = INFINITY};
    if (!must_halve) {
        try_key(&sample, KEY_MIDDLE, &best);
        try_key(&sample, KEY_DIRECTION, &best);
    }
    uint32_t middle = best.bin > 0 ? partition(segments, run, &frame, &best) : run_middle(run);
    sides[0] = (Run){.begin = run->begin, .end = middle};
    sides[1] = (Run){.begin = middle, .end = run->end};
    return bundle_area(&all);
}
