#include "compile/light/tree.h"

#include <float.h>

#include "base/system.h"
#include "compile/light/group.h"

enum {
    BIN_COUNT = 12,
    MOST_BINNED = 128,   // A longer run is judged by this many of its lamps, evenly spaced.
    MOST_DEPTH = 24,     // Deeper runs are halved, so that no arrangement takes quadratic time.
    TASK_DEPTH = 3,      // The subtrees at this depth are built in parallel,
    LEAST_SHARED = 4096, // if there are at least this many lamps.
    MOST_TASKS = LAMP_NODE_WIDTH * LAMP_NODE_WIDTH * LAMP_NODE_WIDTH,
};

// Keeps the kernel's products within the range of floats.
#define LEAST_PEAK 1e-12

typedef struct {
    uint32_t node, begin, end;
} Run;

typedef struct {
    LampOutline *outlines;
    LampNode *nodes;
    Run tasks[MOST_TASKS];
    LampGroup results[MOST_TASKS];
    size_t task_count, tasks_joined;
} Builder;

static Box outline_box(const LampOutline *lamp) {
    return (Box){vec3_load(lamp->low), vec3_load(lamp->high)};
}

// Twice its middle, along an axis.
static double outline_place(const LampOutline *lamp, int axis) {
    return (double)lamp->low[axis] + lamp->high[axis];
}

static LampGroup group_of(const LampOutline *lamp) {
    return (LampGroup){outline_box(lamp), vec3_load(lamp->axis), lamp->angle,  lamp->radius,
                       lamp->power,       lamp->is_two_sided,    lamp->is_spot};
}

static LampGroup finish_node(LampNode *node, const LampGroup *children, int count) {
    double peaks[LAMP_NODE_WIDTH], greatest = 0;
    for (int i = 0; i < count; i++) {
        peaks[i] = group_compile(&children[i], &node->child[i], &node->slack[i]);
        greatest = fmax(greatest, peaks[i]);
    }
    LampGroup all = children[0];
    for (int i = 0; i < count; i++) {
        node->peak[i] = (float)fmax(peaks[i] / greatest, LEAST_PEAK);
        if (i > 0)
            all = group_join(&all, &children[i]);
    }
    return all;
}

typedef struct {
    Box box;
    double power;
} Bin;

// Adds a bin to a side of a split, and returns what that side then costs: the brighter and wider a
// cluster, the more is lost by treating it as one lamp.
static double add_bin(Bin *side, const Bin *bin) {
    side->box = box_union(side->box, bin->box);
    side->power += bin->power;
    return side->power * vec3_dot(box_size(side->box), box_size(side->box));
}

// The first bin of the second side. The outer bins are not empty.
static int cheapest_split(const Bin bins[BIN_COUNT]) {
    double cost_from[BIN_COUNT], least = INFINITY;
    Bin before = {box_empty(), 0}, after = before;
    for (int i = BIN_COUNT - 1; i > 0; i--)
        cost_from[i] = add_bin(&after, &bins[i]);
    int best = BIN_COUNT / 2;
    for (int i = 1; i < BIN_COUNT; i++) {
        double cost = add_bin(&before, &bins[i - 1]) + cost_from[i];
        if (cost < least) {
            least = cost;
            best = i;
        }
    }
    return best;
}

// Puts the lamps that lie before the place first, and counts them.
static uint32_t partition(LampOutline *lamps, uint32_t count, int axis, double place) {
    uint32_t before = 0;
    while (before < count) {
        if (outline_place(&lamps[before], axis) < place) {
            before++;
        } else if (outline_place(&lamps[--count], axis) < place) {
            LampOutline moved = lamps[count];
            lamps[count] = lamps[before];
            lamps[before++] = moved;
        }
    }
    return before;
}

// Divides lamps across their longest axis. Returns how many go first, which may be none or all.
static uint32_t divide(LampOutline *lamps, uint32_t count) {
    uint32_t step = (count + MOST_BINNED - 1) / MOST_BINNED;
    Box places = box_empty();
    for (uint32_t i = 0; i < count; i += step)
        places = box_grow(places, vec3_add(vec3_load(lamps[i].low), vec3_load(lamps[i].high)));
    Vec3 size = box_size(places);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double start = places.low.axis[axis], bin_width = size.axis[axis] / BIN_COUNT;
    if (bin_width == 0)
        return 0;

    Bin bins[BIN_COUNT];
    for (int i = 0; i < BIN_COUNT; i++)
        bins[i] = (Bin){box_empty(), 0};
    for (uint32_t i = 0; i < count; i += step) {
        int number = (int)((outline_place(&lamps[i], axis) - start) / bin_width);
        Bin *bin = &bins[number < BIN_COUNT ? number : BIN_COUNT - 1];
        bin->box = box_union(bin->box, outline_box(&lamps[i]));
        bin->power += lamps[i].power;
    }
    return partition(lamps, count, axis, start + bin_width * cheapest_split(bins));
}

// Each subtree is given this much room, so that threads need not agree on where nodes go. Only a
// node whose children are all lamps can have fewer than four.
static uint32_t most_nodes(uint32_t lamp_count) {
    return (2 * lamp_count - 1) / 3;
}

// Divides the longest of a node's runs until there is one for each child.
static void split_run(Builder *builder, Run run, int depth) {
    uint32_t edges[LAMP_NODE_WIDTH + 1] = {run.begin, run.end}, total = run.end - run.begin;
    int count = 1;
    for (; count < LAMP_NODE_WIDTH && (uint32_t)count < total; count++) {
        int longest = 0;
        for (int i = 1; i < count; i++)
            if (edges[i + 1] - edges[i] > edges[longest + 1] - edges[longest])
                longest = i;
        uint32_t begin = edges[longest], length = edges[longest + 1] - begin;
        bool is_worth_sorting = total > LAMP_NODE_WIDTH && length > 2 && depth < MOST_DEPTH;
        uint32_t before = is_worth_sorting ? divide(builder->outlines + begin, length) : 0;
        for (int i = count; i > longest; i--)
            edges[i + 1] = edges[i];
        edges[longest + 1] = begin + (before > 0 && before < length ? before : length / 2);
    }
    LampNode *node = &builder->nodes[run.node];
    *node = (LampNode){0};
    uint32_t next = run.node + 1;
    for (int i = 0; i < LAMP_NODE_WIDTH; i++) {
        uint32_t length = i < count ? edges[i + 1] - edges[i] : 1;
        node->first_lamp[i] = i < count ? (int32_t)edges[i] : INT32_MAX;
        node->link[i] = (int32_t)(length > 1 ? next : ~(i < count ? edges[i] : 0));
        next += most_nodes(length);
    }
}

// Fills in the runs of a node that has been split, and counts them.
static int child_runs(const Builder *builder, Run run, Run children[LAMP_NODE_WIDTH]) {
    const LampNode *node = &builder->nodes[run.node];
    int count = 0;
    for (; count < LAMP_NODE_WIDTH && node->first_lamp[count] != INT32_MAX; count++) {
        children[count] =
            (Run){(uint32_t)node->link[count], (uint32_t)node->first_lamp[count], run.end};
        if (count > 0)
            children[count - 1].end = children[count].begin;
    }
    return count;
}

typedef LampGroup LampGroupMaker(Builder *builder, Run run, int depth);

static LampGroup join_children(Builder *builder, Run run, int depth, LampGroupMaker *make_child) {
    Run runs[LAMP_NODE_WIDTH];
    LampGroup groups[LAMP_NODE_WIDTH] = {0};
    int count = child_runs(builder, run, runs);
    for (int i = 0; i < count; i++)
        groups[i] = make_child(builder, runs[i], depth + 1);
    return finish_node(&builder->nodes[run.node], groups, count);
}

static LampGroup build_subtree(Builder *builder, Run run, int depth) {
    if (run.end - run.begin == 1)
        return group_of(&builder->outlines[run.begin]);
    split_run(builder, run, depth);
    return join_children(builder, run, depth, build_subtree);
}

static bool is_task(Run run, int depth) {
    return depth == TASK_DEPTH || run.end - run.begin < LEAST_SHARED;
}

static void split_top(Builder *builder, Run run, int depth) {
    if (is_task(run, depth)) {
        builder->tasks[builder->task_count++] = run;
        return;
    }
    split_run(builder, run, depth);
    Run runs[LAMP_NODE_WIDTH];
    int count = child_runs(builder, run, runs);
    for (int i = 0; i < count; i++)
        split_top(builder, runs[i], depth + 1);
}

static void build_task(void *context, size_t item, int worker) {
    (void)worker;
    Builder *builder = context;
    builder->results[item] = build_subtree(builder, builder->tasks[item], TASK_DEPTH);
}

static LampGroup join_top(Builder *builder, Run run, int depth) {
    return is_task(run, depth) ? builder->results[builder->tasks_joined++]
                               : join_children(builder, run, depth, join_top);
}

bool lamp_tree_build(LampOutline *outlines, uint32_t count, Pool *pool, Lamps *lamps) {
    if (!buffer_allocate_zeroed(&lamps->nodes, (size_t)most_nodes(count) + 1))
        return false;
    Builder builder = {.outlines = outlines, .nodes = lamps->nodes.items};
    Run everything = {0, 0, count};
    split_top(&builder, everything, 0);
    pool_for(pool, builder.task_count, build_task, &builder);
    LampGroup all = join_top(&builder, everything, 0);
    double peak = group_compile(&all, &lamps->cluster, &lamps->slack);
    lamps->peak = (float)fmin(peak, FLT_MAX);
    return true;
}
