// Finds the trees' shapes: binary trees from the top down and, on the way back up, the grouping of
// their forks into wide nodes that has the least total area (Ylitie, Karras and Laine 2017,
// "Efficient incoherent ray traversal on GPUs through compressed wide BVHs", section 3.1).
#include <stdatomic.h>

#include "base/list.h"
#include "bvh/bundle.h"
#include "bvh/slivers.h"

// A subtree that is yet to be outlined.
typedef struct {
    Run run;
    int depth;
    float tangle_depth; // For its tree: see slivers.h.
    bool is_oriented;   // Its items are segments.
    bool is_sifted;     // It is the first such, so it can't share a node with the forks above.
    float half_area;    // Known once it has been divided.
} Branch;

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

static void cost_fork(Fork *fork, const Branch *branch, const Costs *first, const Costs *second,
                      Costs *costs) {
    for (int children = BVH_WIDTH; children >= 2; children--) {
        int share = best_first_share(first, second, children);
        float area = first->area[share - 1] + second->area[children - share - 1];
        uint64_t lines = first->lines[share - 1] + second->lines[children - share - 1];
        if (children == BVH_WIDTH) {
            costs->area[0] = area + branch->half_area;
            costs->lines[0] = lines + lines_of(fork_kind(fork));
        } else {
            bool dissolves = !branch->is_sifted && area <= costs->area[0];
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

static void divide_slivers(const Builder *builder, Branch *branch, bool must_halve, Run sides[2]) {
    uint32_t first = item_number(&builder->items[branch->run.begin]);
    uint32_t leaf_size = kind_of(builder->geometry, first) == LINK_INSTANCE ? 1 : BVH_WIDTH;
    branch->half_area = bundle_split(builder->items, &branch->run, leaf_size, must_halve, sides);
}

// Fills in the fork, but for its grouping.
static void divide(const Builder *builder, Branch *branch, Pool *pool, Fork *fork,
                   Branch sides[2]) {
    const Run *run = &branch->run;
    int halvings = 32 - __builtin_clz(run_length(run) - 1);
    // A root takes one level more if it is all slivers.
    bool must_halve = branch->depth + halvings + 1 >= BVH_DEPTH, has_sifted = false;
    Run runs[2];
    if (!branch->is_oriented) {
        branch->half_area = bounds_half_area(run->bounds);
        fork->axis = must_halve ? run_halve(builder->items, run, runs)
                                : run_split(builder->items, run, pool, runs);
        has_sifted = !must_halve && split_has_stalled(run, runs) &&
                     sift_slivers(builder, run, branch->tangle_depth, runs);
        if (has_sifted && run_length(&runs[0]) == 0) {
            branch->is_oriented = branch->is_sifted = true;
            has_sifted = false;
        }
    }
    if (branch->is_oriented)
        divide_slivers(builder, branch, must_halve, runs);
    if (has_sifted)
        fork->axis = AXIS_SIZE;
    fork->is_oriented = branch->is_oriented;
    fork->middle = runs[0].end;
    sides[0] = (Branch){runs[0], branch->depth + 1, branch->tangle_depth, branch->is_oriented};
    sides[1] = (Branch){runs[1], branch->depth + 1, branch->tangle_depth,
                        branch->is_oriented || has_sifted, has_sifted};
}

typedef struct {
    Branch branch;
    Fork **top;
    size_t first_side; // If the run was too long for one thread, the first of its two jobs.
    Costs costs;
} Job;

typedef struct {
    const Builder *builder;
    LIST(Job) jobs; // The first are the trees.
    atomic_bool out_of_memory, has_oriented;
} Outliner;

// NULL when memory is out.
static Fork *make_fork(Outliner *outliner, Branch *branch, Pool *pool, int worker,
                       Branch sides[2]) {
    Fork *fork = ARENA_NEW(&outliner->builder->forks[worker], Fork, 1);
    if (!fork)
        return NULL;
    divide(outliner->builder, branch, pool, fork, sides);
    if (branch->is_sifted)
        outliner->has_oriented = true;
    return fork;
}

static bool outline_branch(Outliner *outliner, Branch *branch, int worker, Fork **top,
                           Costs *costs) {
    const Builder *builder = outliner->builder;
    const Run *run = &branch->run;
    if (run_length(run) == 0) {
        cost_leaf(0, costs);
        return true;
    }
    if (fits_leaf(builder, run)) {
        cost_leaf(new_lines(builder, item_number(&builder->items[run->begin])), costs);
        return true;
    }
    Branch sides[2];
    Costs below[2];
    Fork *fork = *top = make_fork(outliner, branch, NULL, worker, sides);
    if (!fork || !outline_branch(outliner, &sides[0], worker, &fork->sides[0], &below[0]) ||
        !outline_branch(outliner, &sides[1], worker, &fork->sides[1], &below[1]))
        return false;
    cost_fork(fork, branch, &below[0], &below[1], costs);
    return true;
}

static bool split_long_jobs(Outliner *outliner) {
    const Builder *builder = outliner->builder;
    for (size_t i = 0; i < outliner->jobs.count; i++) {
        Job *job = &outliner->jobs.items[i];
        if (run_length(&job->branch.run) <= longest_job(builder))
            continue;
        Branch sides[2];
        Fork *fork = *job->top = make_fork(outliner, &job->branch, builder->pool, 0, sides);
        job->first_side = outliner->jobs.count;
        for (int side = 0; side < 2; side++)
            if (!fork || !list_push(&outliner->jobs, (Job){sides[side], &fork->sides[side]}))
                return false;
    }
    return true;
}

static void do_short_job(void *context, size_t item, int worker) {
    Outliner *outliner = context;
    Job *job = &outliner->jobs.items[item];
    if (!job->first_side && !outline_branch(outliner, &job->branch, worker, job->top, &job->costs))
        outliner->out_of_memory = true;
}

static bool do_jobs(Outliner *outliner) {
    const Builder *builder = outliner->builder;
    int levels_taken = builder->remains ? (int)builder->remains->graft_height : 0;
    for (uint32_t i = 0; i < builder->tree_count; i++) {
        Tree *tree = &builder->trees[i];
        Branch whole = {tree->run, levels_taken, tree->is_kept ? 0 : tangle_depth_for(builder, i)};
        if (!list_push(&outliner->jobs, (Job){whole, &tree->top}))
            return false;
    }
    if (!split_long_jobs(outliner))
        return false;
    pool_for(builder->pool, outliner->jobs.count, do_short_job, outliner);
    if (outliner->out_of_memory)
        return false;

    Job *jobs = outliner->jobs.items;
    for (size_t i = outliner->jobs.count; i-- > 0;) {
        Job *job = &jobs[i], *sides = &jobs[job->first_side];
        if (job->first_side)
            cost_fork(*job->top, &job->branch, &sides[0].costs, &sides[1].costs, &job->costs);
        if (i < builder->tree_count && !builder->trees[i].is_kept)
            builder->trees[i].lines =
                job->costs.lines[0] + (can_be_root(*job->top) ? 0 : lines_of(LINK_NODE));
    }
    return true;
}

bool outline_trees(Builder *builder, Bvh *bvh) {
    Outliner outliner = {builder};
    bool ok = do_jobs(&outliner);
    bvh->has_oriented |= outliner.has_oriented;
    list_free(&outliner.jobs);
    return ok;
}
