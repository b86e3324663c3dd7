// Finds the trees' shapes: binary trees from the top down and, on the way back up, the grouping of
// their forks into wide nodes that has the least total area (Ylitie, Karras and Laine 2017,
// "Efficient incoherent ray traversal on GPUs through compressed wide BVHs", section 3.1).
#include <stdatomic.h>

#include "base/list.h"
#include "bvh/builder.h"

// The best grouping of a subtree that may fill up to k + 1 children of the node above it.
typedef struct {
    float area[BVH_WIDTH - 1]; // Summed over its nodes.
    uint64_t lines[BVH_WIDTH - 1];
} Costs;

static void cost_leaf(uint32_t lines, Costs *costs) {
    for (int k = 0; k < BVH_WIDTH - 1; k++) {
        costs->area[k] = 0;
        costs->lines[k] = lines;
    }
}

static int best_first_share(const Costs *first, const Costs *second, int children) {
    int best = 1;
    float least = INFINITY;
    for (int share = 1; share < children; share++) {
        float area = first->area[share - 1] + second->area[children - share - 1];
        best = area < least ? share : best;
        least = area < least ? area : least;
    }
    return best;
}

static void cost_fork(Fork *fork, const Run *run, const Costs *first, const Costs *second,
                      Costs *costs) {
    for (int children = BVH_WIDTH; children >= 2; children--) {
        int share = best_first_share(first, second, children);
        float area = first->area[share - 1] + second->area[children - share - 1];
        uint64_t lines = first->lines[share - 1] + second->lines[children - share - 1];
        if (children == BVH_WIDTH) {
            costs->area[0] = area + bounds_half_area(run->bounds);
            costs->lines[0] = lines + NODE_LINES;
        } else {
            bool dissolves = area <= costs->area[0];
            costs->area[children - 1] = dissolves ? area : costs->area[0];
            costs->lines[children - 1] = dissolves ? lines : costs->lines[0];
            share = dissolves ? share : 0;
        }
        fork->first_share[children - 2] = (uint8_t)share;
    }
    fork->lines = (uint32_t)costs->lines[0];
}

// A leaf holds one instance, or primitives of one kind.
static bool fits_leaf(const Builder *builder, const Run *run) {
    if (run_length(run) > BVH_WIDTH)
        return false;
    for (uint32_t i = run->begin + 1; i < run->end; i++) {
        LinkKind kind = kind_of(builder->geometry, item_number(&builder->items[i]));
        if (kind == LINK_INSTANCE ||
            kind != kind_of(builder->geometry, item_number(&builder->items[i - 1])))
            return false;
    }
    return true;
}

// NULL when memory is out.
static Fork *make_fork(const Builder *builder, const Run *run, int depth, Pool *pool, int worker,
                       Run sides[2]) {
    Fork *fork = ARENA_NEW(&builder->forks[worker], Fork, 1);
    if (!fork)
        return NULL;
    int halvings = 32 - __builtin_clz(run_length(run) - 1);
    int axis = depth + halvings < BVH_DEPTH ? run_split(builder->items, run, pool, sides)
                                            : run_halve(builder->items, run, sides);
    fork->axis = (uint8_t)axis;
    fork->middle = sides[0].end;
    return fork;
}

static bool outline_run(const Builder *builder, const Run *run, int depth, int worker, Fork **top,
                        Costs *costs) {
    if (run_length(run) == 0) {
        cost_leaf(0, costs);
        return true;
    }
    if (fits_leaf(builder, run)) {
        cost_leaf(new_lines(builder, item_number(&builder->items[run->begin])), costs);
        return true;
    }
    Run sides[2];
    Costs below[2];
    Fork *fork = *top = make_fork(builder, run, depth, NULL, worker, sides);
    if (!fork || !outline_run(builder, &sides[0], depth + 1, worker, &fork->sides[0], &below[0]) ||
        !outline_run(builder, &sides[1], depth + 1, worker, &fork->sides[1], &below[1]))
        return false;
    cost_fork(fork, run, &below[0], &below[1], costs);
    return true;
}

typedef struct {
    Run run;
    int depth;
    Fork **top;
    size_t first_side; // If the run was too long for one thread, the first of its two jobs.
    Costs costs;
} Job;

typedef struct {
    const Builder *builder;
    LIST(Job) jobs; // The first are the trees.
    atomic_bool out_of_memory;
} Outliner;

static bool split_long_jobs(Outliner *outliner) {
    const Builder *builder = outliner->builder;
    for (size_t i = 0; i < outliner->jobs.count; i++) {
        Job job = outliner->jobs.items[i];
        if (run_length(&job.run) <= longest_job(builder))
            continue;
        Run sides[2];
        Fork *fork = *job.top = make_fork(builder, &job.run, job.depth, builder->pool, 0, sides);
        outliner->jobs.items[i].first_side = outliner->jobs.count;
        for (int side = 0; side < 2; side++)
            if (!fork ||
                !list_push(&outliner->jobs, (Job){sides[side], job.depth + 1, &fork->sides[side]}))
                return false;
    }
    return true;
}

static void do_short_job(void *context, size_t item, int worker) {
    Outliner *outliner = context;
    Job *job = &outliner->jobs.items[item];
    if (!job->first_side &&
        !outline_run(outliner->builder, &job->run, job->depth, worker, job->top, &job->costs))
        outliner->out_of_memory = true;
}

static bool do_jobs(Outliner *outliner) {
    const Builder *builder = outliner->builder;
    int levels_taken = builder->remains ? (int)builder->remains->graft_height : 0;
    for (Tree *tree = builder->trees; tree < builder->trees + builder->tree_count; tree++)
        if (!list_push(&outliner->jobs, (Job){tree->run, levels_taken, &tree->top}))
            return false;
    if (!split_long_jobs(outliner))
        return false;
    pool_for(builder->pool, outliner->jobs.count, do_short_job, outliner);
    if (outliner->out_of_memory)
        return false;

    Job *jobs = outliner->jobs.items;
    for (size_t i = outliner->jobs.count; i-- > 0;) {
        Job *job = &jobs[i], *sides = &jobs[job->first_side];
        if (job->first_side)
            cost_fork(*job->top, &job->run, &sides[0].costs, &sides[1].costs, &job->costs);
        // Even a tree with no fork has a node for its root.
        if (i < builder->tree_count && !builder->trees[i].is_kept)
            builder->trees[i].lines = job->costs.lines[0] + (*job->top ? 0 : NODE_LINES);
    }
    return true;
}

bool outline_trees(Builder *builder) {
    Outliner outliner = {builder};
    bool ok = do_jobs(&outliner);
    list_free(&outliner.jobs);
    return ok;
}
