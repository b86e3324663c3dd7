// Writes outlined trees as nodes and leaves, depth first, measuring their boxes on the way up.
#include "base/list.h"
#include "bvh/slabs.h"

// A subtree and where it goes.
typedef struct {
    const Fork *fork; // NULL for a leaf.
    uint32_t begin, end;
    size_t line;
    bool is_root;
} Subtree;

// For a subtree that starts with a node.
static LinkKind node_kind(const Subtree *subtree) {
    return subtree->is_root ? LINK_NODE : fork_kind(subtree->fork);
}

typedef struct {
    Subtree subtrees[BVH_WIDTH];
    int count;
} Children;

// Adds the children that `subtree` dissolves into when it may have `share` of them, and gives their
// order for each octant. Each fork says which of its sides a ray meets first.
static void find_children(Subtree subtree, int share, Children *children, uint32_t order[8]) {
    const Fork *fork = subtree.fork;
    int first_share = fork && share > 1 ? fork->first_share[share - 2] : 0;
    int start = children->count;
    if (first_share == 0) {
        for (int octant = 0; octant < 8; octant++)
            order[octant] = (uint32_t)start;
        children->subtrees[children->count++] = subtree;
        return;
    }
    uint32_t first[8], second[8];
    find_children((Subtree){fork->sides[0], subtree.begin, fork->middle}, first_share, children,
                  first);
    int middle = children->count;
    find_children((Subtree){fork->sides[1], fork->middle, subtree.end}, share - first_share,
                  children, second);
    for (int octant = 0; octant < 8; octant++) {
        // Large things come first: they are few, and a hit on one shortens the ray.
        bool second_is_nearer = fork->axis == AXIS_SIZE || (octant >> fork->axis & 1);
        order[octant] = second_is_nearer
                            ? first[octant] | second[octant] << 4 * (middle - start)
                            : second[octant] | first[octant] << 4 * (children->count - middle);
    }
}

// Writes a node's links and orders, and gives its children their places.
static void start_node(const Builder *builder, char *lines, const Subtree *subtree,
                       Children *children) {
    Node *node = (Node *)(lines + subtree->line * BVH_LINE);
    memset(node->order, 0, sizeof node->order);
    children->count = 0;
    int share = subtree->is_root && !can_be_root(subtree->fork) ? 1 : BVH_WIDTH;
    if (subtree->begin < subtree->end)
        find_children((Subtree){subtree->fork, subtree->begin, subtree->end}, share, children,
                      node->order);
    size_t line = subtree->line + lines_of(node_kind(subtree));
    for (int i = 0; i < children->count; i++) {
        Subtree *child = &children->subtrees[i];
        uint32_t number = builder->numbers[child->begin];
        const Graft *graft = child->fork ? NULL : graft_of(builder, number);
        LinkKind kind = child->fork ? node_kind(child) : kind_of(builder->geometry, number);
        node->children[i] = graft ? graft->link : link_to(line, kind);
        child->line = line;
        line += child->fork ? child->fork->lines : new_lines(builder, number);
    }
    for (int i = children->count; i < BVH_WIDTH; i++) {
        node->children[i] = LINK_DONE;
        for (int octant = 0; octant < 8; octant++)
            node->order[octant] |= (uint32_t)i << 4 * i;
    }
}

// Shadow rays try a node's last child first, so that place goes to the child with the most surface
// for the size of its box (after Nah and Manocha 2014, "SATO: surface area traversal order").
static void rank_children(const Contents *children, int count, uint32_t ranks[BVH_WIDTH]) {
    float density[BVH_WIDTH];
    for (int i = 0; i < BVH_WIDTH; i++) {
        float ratio =
            i < count ? children[i].summary.surface / bounds_half_area(children[i].bounds) : 0;
        density[i] = ratio > 0 ? ratio : 0;
    }
    for (int i = 0; i < BVH_WIDTH; i++) {
        ranks[i] = 0;
        for (int j = 0; j < BVH_WIDTH; j++)
            ranks[i] += j < i ? density[j] <= density[i] : density[j] < density[i];
    }
}

// Writes the bounds of a node's children, and moves each child to its rank.
static Contents finish_node(const Builder *builder, char *lines, const Subtree *subtree,
                            const Contents *children, int count) {
    Node *node = (Node *)(lines + subtree->line * BVH_LINE), ranked = {0};
    uint32_t ranks[BVH_WIDTH];
    rank_children(children, count, ranks);
    Contents all = node_contents(node_kind(subtree));
    for (int i = 0; i < BVH_WIDTH; i++) {
        Contents child = i < count ? children[i] : (Contents){bounds_empty()};
        for (int axis = 0; axis < 3; axis++) {
            ranked.planes[axis][0][ranks[i]] = child.bounds.low[axis];
            ranked.planes[axis][1][ranks[i]] = child.bounds.high[axis];
        }
        ranked.children[ranks[i]] = node->children[i];
        for (int octant = 0; octant < 8; octant++)
            ranked.order[octant] |= ranks[node->order[octant] >> 4 * i & 7] << 4 * i;
        if (i < count)
            contents_add_child(&all, &child);
    }
    ranked.summary = all.summary;
    *node = ranked;
    if (node_kind(subtree) == LINK_ORIENTED)
        fit_slabs(builder, lines, (OrientedNode *)node);
    return all;
}

static Contents pack_subtree(const Builder *builder, char *lines, const Subtree *subtree) {
    if (!subtree->fork && !subtree->is_root) {
        const Graft *graft = graft_of(builder, builder->numbers[subtree->begin]);
        return graft ? graft->contents
                     : pack_leaf(builder, subtree->begin, subtree->end,
                                 lines + subtree->line * BVH_LINE);
    }
    Children children;
    Contents contents[BVH_WIDTH];
    start_node(builder, lines, subtree, &children);
    for (int i = 0; i < children.count; i++)
        contents[i] = pack_subtree(builder, lines, &children.subtrees[i]);
    return finish_node(builder, lines, subtree, contents, children.count);
}

typedef struct {
    Subtree subtree;
    size_t first_child; // If the subtree was too long for one thread, its children's jobs.
    int child_count;
    Contents contents;
} Job;

typedef struct {
    const Builder *builder;
    char *lines;
    LIST(Job) jobs; // The first are the trees.
} Packer;

static bool list_jobs(Packer *packer) {
    const Builder *builder = packer->builder;
    for (const Tree *tree = builder->trees; tree < builder->trees + builder->tree_count; tree++) {
        Subtree whole = {tree->top, tree->run.begin, tree->run.end, tree->root >> LINK_KIND_BITS,
                         true};
        if (!list_push(&packer->jobs, (Job){whole}))
            return false;
    }
    for (size_t i = 0; i < packer->jobs.count; i++) {
        Job *job = &packer->jobs.items[i];
        if (job->subtree.end - job->subtree.begin <= longest_job(builder))
            continue;
        Children children;
        start_node(builder, packer->lines, &job->subtree, &children);
        job->first_child = packer->jobs.count;
        job->child_count = children.count;
        for (int child = 0; child < children.count; child++)
            if (!list_push(&packer->jobs, (Job){children.subtrees[child]}))
                return false;
    }
    return true;
}

static void do_short_job(void *context, size_t item, int worker) {
    (void)worker;
    const Packer *packer = context;
    Job *job = &packer->jobs.items[item];
    if (job->child_count == 0 && !(job->subtree.is_root && packer->builder->trees[item].is_kept))
        job->contents = pack_subtree(packer->builder, packer->lines, &job->subtree);
}

static void finish_long_jobs(const Packer *packer) {
    for (size_t i = packer->jobs.count; i-- > 0;) {
        Job *job = &packer->jobs.items[i];
        Contents children[BVH_WIDTH];
        for (int child = 0; child < job->child_count; child++)
            children[child] = packer->jobs.items[job->first_child + child].contents;
        if (job->child_count > 0)
            job->contents = finish_node(packer->builder, packer->lines, &job->subtree, children,
                                        job->child_count);
    }
}

bool pack_trees(const Builder *builder, char *lines) {
    Packer packer = {builder, lines};
    bool ok = list_jobs(&packer);
    if (ok) {
        pool_for(builder->pool, packer.jobs.count, do_short_job, &packer);
        finish_long_jobs(&packer);
    }
    list_free(&packer.jobs);
    return ok;
}
