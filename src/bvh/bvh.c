// The order of the builder's stages, and the memory of the trees.
#include "base/system.h"
#include "bvh/builder.h"

static void keep_batch_numbers(void *context, size_t batch, int worker) {
    (void)worker;
    const Builder *builder = context;
    for (size_t i = batch * BATCH_LENGTH; i < (batch + 1) * BATCH_LENGTH && i < builder->item_count;
         i++)
        builder->numbers[i] = item_number(&builder->items[i]);
}

static bool reduce_items_to_numbers(Builder *builder) {
    builder->numbers = system_alloc_large(builder->item_count * sizeof *builder->numbers);
    if (!builder->numbers)
        return false;
    pool_for(builder->pool, builder->item_count / BATCH_LENGTH + 1, keep_batch_numbers, builder);
    free(builder->items);
    builder->items = NULL;
    return true;
}

bool bvh_reserve(Bvh *bvh, size_t lines) {
    const size_t most = (size_t)(UINT32_MAX >> LINK_KIND_BITS) * BVH_LINE;
    size_t bytes = bvh->lines.count + lines * BVH_LINE;
    if (bytes > storage_bytes(bvh->lines.storage)) {
        // The room for updates costs no memory until it is written.
        size_t room = (bytes + bytes / 2) / BVH_LINE * BVH_LINE;
        Bvh larger = {0};
        if (bytes > most || !buffer_allocate(&larger.lines, room < most ? room : most))
            return false;
        if (bvh->lines.count > 0)
            memcpy(larger.lines.items, bvh->lines.items, bvh->lines.count);
        buffer_release(&bvh->lines);
        bvh->lines = larger.lines;
    }
    bvh->lines.count = bytes;
    return true;
}

static void recall_trees(const Builder *builder) {
    for (uint32_t i = 0; builder->remains && i < builder->tree_count; i++) {
        const TreeRecord *record = &builder->remains->trees[i];
        if (record->root == LINK_DONE)
            continue;
        builder->trees[i] = (Tree){.run.bounds = {load4(record->low), load4(record->high)},
                                   .bulge = record->bulge,
                                   .is_kept = true,
                                   .is_empty = record->is_empty,
                                   .root = record->root};
        memcpy(&builder->trees[i].box, record->box, sizeof record->box);
    }
}

static bool record_trees(const Builder *builder, Bvh *bvh) {
    if (!buffer_allocate(&bvh->trees, builder->tree_count))
        return false;
    for (uint32_t i = 0; i < builder->tree_count; i++) {
        const Tree *tree = &builder->trees[i];
        TreeRecord *record = &bvh->trees.items[i];
        *record = (TreeRecord){.bulge = tree->bulge, .root = tree->root, tree->is_empty};
        memcpy(record->box, &tree->box, sizeof record->box);
        memcpy(record->low, &tree->run.bounds.low, sizeof record->low);
        memcpy(record->high, &tree->run.bounds.high, sizeof record->high);
    }
    return true;
}

static bool place_trees(const Builder *builder, Bvh *bvh) {
    size_t first = bvh->lines.count / BVH_LINE, line = first;
    for (Tree *tree = builder->trees; tree < builder->trees + builder->tree_count; tree++) {
        if (!tree->is_kept) {
            tree->root = link_to(line, LINK_NODE);
            line += tree->lines;
        }
    }
    bvh->root = builder->trees[0].root;
    return bvh_reserve(bvh, line - first);
}

// The builder has only its inputs.
static bool run_builder(Builder builder, Bvh *bvh) {
    const Geometry *geometry = builder.geometry;
    Pool *pool = builder.pool;
    builder.tree_count = geometry->prototypes.count > 0 ? geometry->prototypes.count : 1;
    builder.trees = calloc(builder.tree_count, sizeof(Tree));
    builder.forks = calloc((size_t)pool_threads(pool), sizeof(Arena));
    if (builder.trees)
        recall_trees(&builder);
    bool ok = builder.trees && builder.forks && make_items(&builder, bvh) &&
              outline_trees(&builder, bvh) && reduce_items_to_numbers(&builder) &&
              place_trees(&builder, bvh) && pack_trees(&builder, bvh->lines.items) &&
              record_trees(&builder, bvh);
    for (int worker = 0; builder.forks && worker < pool_threads(pool); worker++)
        arena_free(&builder.forks[worker]);
    free(builder.forks);
    free(builder.numbers);
    free(builder.items);
    free(builder.trees);
    return ok;
}

bool build_trees(const Geometry *geometry, const Remains *remains, Pool *pool, Bvh *bvh) {
    bvh->has_spheres = geometry->spheres.count > 0;
    bvh->has_curves = geometry->knots.count > 0;
    bvh->has_instances = geometry->instances.count > 0;
    return run_builder((Builder){geometry, remains, pool}, bvh);
}

bool bvh_add_boxed(const BoxedItems *items, Pool *pool, Bvh *bvh) {
    Prototype all = {.sphere_count = items->count};
    Geometry geometry = {.spheres.count = items->count, .prototypes = {&all, 1}};
    return run_builder((Builder){&geometry, .pool = pool, .boxed = items}, bvh);
}

Bounds bvh_root_bounds(const char *lines, Link root) {
    Bounds bounds = bounds_empty();
    for (int child = 0; child < BVH_WIDTH; child++)
        bounds = bounds_union(bounds, child_bounds(link_target(lines, root, LINK_NODE), child));
    return bounds;
}

bool bvh_build(const Geometry *geometry, Pool *pool, Bvh *bvh) {
    *bvh = (Bvh){0};
    bool ok = build_trees(geometry, NULL, pool, bvh);
    if (!ok)
        bvh_free(bvh);
    return ok;
}

void bvh_free(Bvh *bvh) {
    buffer_release(&bvh->lines);
    buffer_release(&bvh->trees);
    buffer_release(&bvh->part_is_in_pile);
    *bvh = (Bvh){0};
}

size_t bvh_bytes(const Bvh *bvh) {
    return bvh->lines.count;
}
