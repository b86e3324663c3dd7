#include "bvh/salvage.h"

#include "bvh/slabs.h"
#include "bvh/slivers.h"

enum { JOB_DEPTH = 3 }; // Each subtree this far down is one thread's job.

// What became of a subtree.
typedef struct {
    bool is_whole;     // If not, it has been taken apart, and the rest is unset.
    bool is_rewritten; // Then it has new contents, and perhaps a new link. Else they are unset.
    uint64_t motion;
    Graft graft;
} Outcome;

typedef struct {
    Link link;
    Outcome outcome;
    GraftList grafts;
} Job;

typedef LIST(Job) JobList;

// One thread's way through the tree.
typedef struct {
    Salvage *salvage;
    GraftList *grafts;
    const Survivors *recent; // Neighbours in the tree are most often in the same run.
    const Job *next_job;     // For the walk over the top of the tree. Else NULL.
} Walker;

static void *target_of(const Salvage *salvage, Link link) {
    return salvage->lines + (size_t)(link >> LINK_KIND_BITS) * BVH_LINE;
}

// Gives the outcome a link that may be written through. False when there is no room for a copy.
static bool make_writable(Salvage *salvage, size_t lines, Outcome *outcome) {
    Link link = outcome->graft.link;
    if (link >> LINK_KIND_BITS < salvage->shared_lines) {
        size_t line = atomic_fetch_add(&salvage->used_lines, lines);
        if (line + lines > salvage->room) {
            salvage->is_out_of_room = true;
            return false;
        }
        outcome->graft.link = link_to(line, link & LINK_KIND_MASK);
        memcpy(target_of(salvage, outcome->graft.link), target_of(salvage, link), lines * BVH_LINE);
    }
    return outcome->is_rewritten = true;
}

static bool goes_with(const Outcome *outcome, uint64_t motion, uint32_t tree) {
    return outcome->motion == motion && outcome->graft.tree == tree;
}

// Finding what became of a primitive.

static bool holds(const Survivors *run, uint32_t old_number) {
    return run && old_number - run->old_first < run->count;
}

// The last run that starts at the primitive or before it, or NULL.
static const Survivors *run_up_to(Walker *walker, uint32_t old_number) {
    if (holds(walker->recent, old_number))
        return walker->recent;
    const GeometryChanges *changes = walker->salvage->changes;
    size_t low = 0, high = changes->survivor_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (changes->survivors[middle].old_first <= old_number)
            low = middle + 1;
        else
            high = middle;
    }
    return walker->recent = low > 0 ? &changes->survivors[low - 1] : NULL;
}

// NULL for a primitive that is gone.
static const Survivors *find_survivors(Walker *walker, uint32_t old_number) {
    const Survivors *run = run_up_to(walker, old_number);
    return holds(run, old_number) ? run : NULL;
}

// Leaves.

static Outcome visit_primitives(Walker *walker, Link link) {
    Salvage *salvage = walker->salvage;
    LinkKind kind = link & LINK_KIND_MASK;
    Outcome outcome = {.is_whole = true, .graft = {.link = link}};
    const uint32_t *old_numbers = target_of(salvage, link);
    uint32_t numbers[BVH_WIDTH], count = 0;
    bool must_rewrite = false;
    for (int lane = 0; lane < BVH_WIDTH && (lane == 0 || old_numbers[lane] != *old_numbers);
         lane++) {
        uint32_t old_number = old_numbers[lane] & ~PRIMITIVE_FILTERED;
        const Survivors *run = find_survivors(walker, old_number);
        outcome.is_whole &= run && (count == 0 || goes_with(&outcome, run->motion, run->prototype));
        if (run) {
            numbers[count++] = old_number - run->old_first + run->first;
            outcome.motion = run->motion;
            outcome.graft.tree = run->prototype;
            must_rewrite |= run->is_rewritten;
        }
    }
    for (uint32_t i = 0; !outcome.is_whole && i < count; i++)
        salvage_loosen(salvage, numbers[i]);
    if (outcome.is_whole && must_rewrite && make_writable(salvage, lines_of(kind), &outcome))
        outcome.graft.contents = pack_primitives(salvage->geometry, numbers, count,
                                                 target_of(salvage, outcome.graft.link));
    return outcome;
}

static Outcome visit_instance(Salvage *salvage, Link link) {
    const Geometry *geometry = salvage->geometry;
    const InstanceLeaf *leaf = target_of(salvage, link);
    if (leaf->instance >= geometry->instances.count ||
        !salvage->changes->instance_is_same[leaf->instance])
        return (Outcome){0};
    if (leaf->root == salvage->trees[geometry->instances.items[leaf->instance].prototype].root)
        return (Outcome){true, .graft = {.link = link}};
    salvage_loosen(salvage, first_instance_number(geometry) + leaf->instance);
    return (Outcome){0};
}

// Nodes.

// The builder's orders came from its splits, which a turn spoils. These go by the boxes' centres.
static void order_children(Node *node) {
    float centers[3][BVH_WIDTH];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < BVH_WIDTH; i++)
            centers[axis][i] = node->children[i] == LINK_DONE
                                   ? 0
                                   : node->planes[axis][0][i] + node->planes[axis][1][i];
    for (int octant = 0; octant < 4; octant++) {
        float depth[BVH_WIDTH];
        for (int i = 0; i < BVH_WIDTH; i++)
            depth[i] = (octant & 1 ? -centers[0][i] : centers[0][i]) +
                       (octant & 2 ? -centers[1][i] : centers[1][i]) + centers[2][i];
        int32_t farther[BVH_WIDTH] = {0};
        for (int j = 0; j < BVH_WIDTH; j++)
            for (int i = 0; i < BVH_WIDTH; i++)
                farther[i] += (depth[j] > depth[i]) | ((depth[j] == depth[i]) & (j < i));
        uint32_t order = 0, reversed = 0;
        for (uint32_t i = 0; i < BVH_WIDTH; i++) {
            order |= i << 4 * farther[i];
            reversed |= i << 4 * (BVH_WIDTH - 1 - farther[i]);
        }
        node->order[octant] = order;
        node->order[7 - octant] = reversed;
    }
}

static void find_contents(const Salvage *salvage, const Node *parent, int child, Outcome *outcome) {
    if (outcome->is_rewritten)
        return;
    LinkKind kind = outcome->graft.link & LINK_KIND_MASK;
    const void *target = target_of(salvage, outcome->graft.link);
    Bounds bounds = child_bounds(parent, child);
    outcome->graft.contents = is_node(kind) ? (Contents){bounds, ((const Node *)target)->summary}
                                            : leaf_contents(target, kind, bounds);
}

static void refit(const Salvage *salvage, Outcome children[BVH_WIDTH], Outcome *outcome) {
    Node *node = target_of(salvage, outcome->graft.link);
    LinkKind kind = outcome->graft.link & LINK_KIND_MASK;
    outcome->graft.contents = node_contents(kind);
    for (int i = 0; i < BVH_WIDTH; i++) {
        if (node->children[i] == LINK_DONE)
            continue;
        find_contents(salvage, node, i, &children[i]);
        const Graft *child = &children[i].graft;
        for (int axis = 0; axis < 3; axis++) {
            node->planes[axis][0][i] = child->contents.bounds.low[axis];
            node->planes[axis][1][i] = child->contents.bounds.high[axis];
        }
        node->children[i] = child->link;
        contents_add_child(&outcome->graft.contents, &child->contents);
    }
    node->summary = outcome->graft.contents.summary;
    if (outcome->motion != 0 && kind == LINK_ORIENTED)
        fit_slabs(NULL, salvage->lines, (OrientedNode *)node); // Instances never move with it.
    else if (outcome->motion != 0)
        order_children(node);
}

// Loosens all that a salvaged subtree holds.
static void loosen_subtree(Salvage *salvage, Link link) {
    if (salvage->is_out_of_room) // Then leaves may still have their old numbers.
        return;
    LinkKind kind = link & LINK_KIND_MASK;
    const void *target = target_of(salvage, link);
    if (is_node(kind)) {
        for (int i = 0; i < BVH_WIDTH; i++)
            loosen_subtree(salvage, ((const Node *)target)->children[i]);
    } else if (kind == LINK_INSTANCE) {
        salvage_loosen(salvage, first_instance_number(salvage->geometry) +
                                    ((const InstanceLeaf *)target)->instance);
    } else if (kind != LINK_DONE) {
        for (int lane = 0; lane < BVH_WIDTH; lane++)
            salvage_loosen(salvage, ((const uint32_t *)target)[lane] & ~PRIMITIVE_FILTERED);
    }
}

// The builder sees only a graft's box, which can't part slivers. So it gets them one by one.
static void loosen_children(Salvage *salvage, const Node *node, const Outcome children[BVH_WIDTH]) {
    for (int i = 0; i < BVH_WIDTH; i++)
        if (node->children[i] != LINK_DONE && children[i].is_whole)
            loosen_subtree(salvage, children[i].graft.link);
}

static void keep_grafts(Walker *walker, const Node *node, Outcome children[BVH_WIDTH]) {
    for (int i = 0; i < BVH_WIDTH; i++) {
        if (node->children[i] == LINK_DONE || !children[i].is_whole)
            continue;
        find_contents(walker->salvage, node, i, &children[i]);
        if (!list_push(walker->grafts, children[i].graft))
            walker->salvage->is_out_of_memory = true;
    }
}

// Gives the outcome of a node that needs no visit, since all in it is unchanged or all is gone.
static bool is_settled(Walker *walker, Link link, Outcome *outcome) {
    const Summary *summary = &((const Node *)target_of(walker->salvage, link))->summary;
    if (summary->highest == UINT32_MAX)
        return false;
    const Survivors *run = run_up_to(walker, summary->highest);
    bool is_gone = !run || run->old_first + run->count <= summary->lowest;
    *outcome = is_gone ? (Outcome){0} : (Outcome){true, .graft = {.link = link, run->prototype}};
    return is_gone ||
           (holds(run, summary->lowest) && holds(run, summary->highest) && !run->is_rewritten);
}

static Outcome visit(Walker *walker, Link link, int depth);

static Outcome visit_node(Walker *walker, Link link, int depth, bool may_stay_whole) {
    Salvage *salvage = walker->salvage;
    const Node *node = target_of(salvage, link);
    Outcome children[BVH_WIDTH];
    Outcome outcome = {.is_whole = may_stay_whole, .graft = {.link = link}};
    bool must_rewrite = false, is_first = true;
    for (int i = 0; i < BVH_WIDTH; i++) {
        if (node->children[i] == LINK_DONE)
            continue;
        const Outcome *child = &children[i];
        children[i] = visit(walker, node->children[i], depth + 1);
        outcome.is_whole &=
            child->is_whole && (is_first || goes_with(&outcome, child->motion, child->graft.tree));
        outcome.motion = child->motion;
        outcome.graft.tree = child->graft.tree;
        is_first = false;
        must_rewrite |= child->is_rewritten;
    }
    LinkKind kind = link & LINK_KIND_MASK;
    if (!outcome.is_whole && kind == LINK_ORIENTED) {
        loosen_children(salvage, node, children);
    } else if (!outcome.is_whole) {
        keep_grafts(walker, node, children);
    } else if (must_rewrite && make_writable(salvage, lines_of(kind), &outcome)) {
        // A turn can tangle what was sound. What the builder has left tangled may stay so.
        bool may_tangle = outcome.motion != 0 && kind == LINK_NODE && !leaves_overlap(node);
        refit(salvage, children, &outcome);
        const Graft *graft = &outcome.graft;
        if (may_tangle && has_tangled_leaves(salvage->lines, target_of(salvage, graft->link),
                                             graft->contents.bounds)) {
            loosen_subtree(salvage, graft->link);
            return (Outcome){0};
        }
    }
    return outcome;
}

static Outcome visit(Walker *walker, Link link, int depth) {
    LinkKind kind = link & LINK_KIND_MASK;
    if (kind == LINK_INSTANCE)
        return visit_instance(walker->salvage, link);
    if (!is_node(kind))
        return visit_primitives(walker, link);
    if (walker->next_job && depth == JOB_DEPTH)
        return walker->next_job++->outcome;
    Outcome outcome;
    return is_settled(walker, link, &outcome) ? outcome : visit_node(walker, link, depth, true);
}

// Sharing the walk among threads.

typedef struct {
    Salvage *salvage;
    JobList jobs;
} Sharing;

// In the order in which the walk over the top meets them.
static void list_jobs(Sharing *sharing, Link link, int depth) {
    if (!is_node(link & LINK_KIND_MASK))
        return;
    const Node *node = target_of(sharing->salvage, link);
    if (depth > 0 && depth < JOB_DEPTH &&
        is_settled(&(Walker){sharing->salvage}, link, &(Outcome){0}))
        return;
    if (depth == JOB_DEPTH && !list_push(&sharing->jobs, (Job){link}))
        sharing->salvage->is_out_of_memory = true;
    for (int i = 0; depth < JOB_DEPTH && i < BVH_WIDTH; i++)
        list_jobs(sharing, node->children[i], depth + 1);
}

static void do_job(void *context, size_t item, int worker) {
    (void)worker;
    Sharing *sharing = context;
    Job *job = &sharing->jobs.items[item];
    job->outcome = visit(&(Walker){sharing->salvage, &job->grafts}, job->link, JOB_DEPTH);
}

static Link walk_tree(Salvage *salvage, Link root, bool may_stay_whole) {
    Sharing sharing = {salvage};
    list_jobs(&sharing, root, 0);
    if (!salvage->is_out_of_memory) {
        pool_for(salvage->pool, sharing.jobs.count, do_job, &sharing);
        Walker top = {salvage, &salvage->grafts, .next_job = sharing.jobs.items};
        root = visit_node(&top, root, 0, may_stay_whole).graft.link;
    }
    for (size_t i = 0; i < sharing.jobs.count; i++) {
        GraftList *grafts = &sharing.jobs.items[i].grafts;
        for (size_t k = 0; k < grafts->count; k++)
            if (!list_push(&salvage->grafts, grafts->items[k]))
                salvage->is_out_of_memory = true;
        list_free(grafts);
    }
    list_free(&sharing.jobs);
    return root;
}

Link salvage_whole(Salvage *salvage, Link root) {
    return walk_tree(salvage, root, true);
}

void salvage_parts(Salvage *salvage, Link root) {
    walk_tree(salvage, root, false);
}

// Opening the largest grafts.

static float area_to_open(const Graft *graft) {
    bool can_open = graft->tree == 0 && (graft->link & LINK_KIND_MASK) == LINK_NODE;
    return can_open ? bounds_half_area(graft->contents.bounds) : 0;
}

// The last child takes the graft's place. False when memory is out.
static bool open_graft(Salvage *salvage, size_t position) {
    GraftList *grafts = &salvage->grafts;
    if (!list_reserve(grafts, BVH_WIDTH))
        return false;
    const Node *node = target_of(salvage, grafts->items[position].link);
    for (int i = 0; i < BVH_WIDTH; i++) {
        if (node->children[i] == LINK_DONE)
            continue;
        Outcome child = {.graft.link = node->children[i]};
        find_contents(salvage, node, i, &child);
        grafts->items[grafts->count++] = child.graft;
    }
    grafts->items[position] = grafts->items[--grafts->count];
    return true;
}

bool salvage_open_largest(Salvage *salvage, size_t more) {
    const GraftList *grafts = &salvage->grafts;
    for (size_t wanted = grafts->count + more; grafts->count < wanted;) {
        float largest = 0;
        for (size_t i = 0; i < grafts->count; i++)
            largest = fmaxf(largest, area_to_open(&grafts->items[i]));
        if (largest == 0)
            break;
        for (size_t i = 0; i < grafts->count && grafts->count < wanted; i++)
            if (area_to_open(&grafts->items[i]) >= 0.75f * largest && !open_graft(salvage, i))
                return false;
    }
    return true;
}

void salvage_loosen_slivers(Salvage *salvage) {
    GraftList *grafts = &salvage->grafts;
    size_t kept = 0;
    for (size_t i = 0; i < grafts->count; i++) {
        if (is_slender_graft(salvage->lines, &grafts->items[i]))
            loosen_subtree(salvage, grafts->items[i].link);
        else
            grafts->items[kept++] = grafts->items[i];
    }
    grafts->count = kept;
}
