// The builder's first stage: a box for each primitive, instance and graft.
#include "base/system.h"
#include "bvh/slivers.h"

// A ray is rounded again on entering an instance, as the corners of its box are here.
#define INSTANCE_PADDING (2 * BVH_PADDING)

typedef struct {
    Float4 center, radii;
} Ellipsoid;

// The one that touches the middles of the faces of a prototype's box.
static Ellipsoid fitted_ellipsoid(const Tree *tree) {
    Bounds box = bounds_padded(tree->run.bounds, INSTANCE_PADDING);
    return (Ellipsoid){(box.low + box.high) / 2, (box.high - box.low) / 2};
}

Bounds instance_bounds(const Builder *builder, const Instance *instance) {
    const Tree *tree = &builder->trees[instance->prototype];
    Ellipsoid inner = fitted_ellipsoid(tree);
    Bounds outer = bounds_empty();
    // Between two keys each point moves in a straight line, so the keys' boxes suffice.
    for (uint32_t k = 0; k < instance->key_count; k++) {
        const Affine *key = &builder->geometry->keys.items[instance->first_key + k];
        Float4 center = {key->m[0][3], key->m[1][3], key->m[2][3]}, reach = {0}, squares = {0};
        for (int axis = 0; axis < 3; axis++) {
            Float4 column = {key->m[0][axis], key->m[1][axis], key->m[2][axis]};
            Float4 half_edge = column * inner.radii[axis];
            center += column * inner.center[axis];
            reach += max4(half_edge, -half_edge);
            squares += half_edge * half_edge;
        }
        Float4 round = {sqrtf(squares[0]), sqrtf(squares[1]), sqrtf(squares[2])};
        float rounding = INSTANCE_PADDING * largest3(reach);
        reach = min4(round * tree->bulge + rounding, reach);
        outer = bounds_union(outer, (Bounds){center - reach, center + reach});
    }
    return bounds_padded(outer, INSTANCE_PADDING);
}

OrientedBox instance_box(const Builder *builder, const Instance *instance) {
    const OrientedBox *inner = &builder->trees[instance->prototype].box;
    const Affine *key = &builder->geometry->keys.items[instance->first_key];
    OrientedBox outer = {{key->m[0][3], key->m[1][3], key->m[2][3]}};
    for (int axis = 0; axis < 3; axis++) {
        Float4 column = {key->m[0][axis], key->m[1][axis], key->m[2][axis]};
        outer.center += column * inner->center[axis];
        for (int edge = 0; edge < 3; edge++)
            outer.half_edges[edge] += column * inner->half_edges[edge][axis];
    }
    return outer;
}

// Items of one tree and one kind, with consecutive numbers. Spheres and curves count as one kind.
typedef struct {
    Run run;
    uint32_t tree, first_number;
    float bulge;
    bool has_filters;
} Batch;

typedef struct {
    Builder *builder;
    LIST(Batch) batches;
    uint32_t grafts_added;
    bool has_filters;
} Boxer;

// Appends items to a tree, in batches that are yet to be boxed.
static bool add_items(Boxer *boxer, uint32_t tree, uint32_t first_number, uint32_t count) {
    Run *run = &boxer->builder->trees[tree].run;
    for (uint32_t done = 0, length; done < count; done += length, run->end += length) {
        length = count - done < BATCH_LENGTH ? count - done : BATCH_LENGTH;
        Batch batch = {{.begin = run->end, .end = run->end + length}, tree, first_number + done};
        if (!list_push(&boxer->batches, batch))
            return false;
    }
    return true;
}

static void box_batch(void *context, size_t item, int worker) {
    (void)worker;
    const Boxer *boxer = context;
    const Geometry *geometry = boxer->builder->geometry;
    Batch *batch = &boxer->batches.items[item];
    const BoxedItems *boxed = boxer->builder->boxed;
    Item *items = boxer->builder->items;
    LinkKind kind = kind_of(geometry, batch->first_number);
    bool has_filters = false;
    for (uint32_t i = batch->run.begin, number = batch->first_number; i < batch->run.end;
         i++, number++) {
        Bounds bounds;
        if (kind == LINK_TRIANGLES) {
            bounds = facet_bounds(triangle_facet(geometry, number));
            has_filters |= triangle_is_filtered(geometry, number);
        } else if (boxed) {
            bounds = boxed->box(boxed->context, number);
        } else if (kind != LINK_INSTANCE) {
            bounds = round_bounds(geometry, number);
            has_filters |= sphere_is_filtered(geometry, number);
        } else if (graft_of(boxer->builder, number)) {
            bounds = graft_of(boxer->builder, number)->contents.bounds;
        } else {
            uint32_t instance = number - first_instance_number(geometry);
            bounds = instance_bounds(boxer->builder, &geometry->instances.items[instance]);
        }
        items[i] = item_make(bounds, number);
    }
    batch->run = run_measure(items, batch->run.begin, batch->run.end);
    batch->has_filters = has_filters;
}

static void box_batches(Boxer *boxer) {
    pool_for(boxer->builder->pool, boxer->batches.count, box_batch, boxer);
    for (size_t i = 0; i < boxer->batches.count; i++) {
        const Batch *batch = &boxer->batches.items[i];
        run_include(&boxer->builder->trees[batch->tree].run, &batch->run);
        boxer->has_filters |= batch->has_filters;
    }
}

static void measure_bulge(void *context, size_t item, int worker) {
    (void)worker;
    const Boxer *boxer = context;
    Batch *batch = &boxer->batches.items[item];
    if (batch->tree == 0)
        return;
    const Tree *tree = &boxer->builder->trees[batch->tree];
    Ellipsoid fitted = fitted_ellipsoid(tree);
    Float4 padding = xyz_only(tree->run.bounds.low) - (fitted.center - fitted.radii);
    float most = 0;
    for (uint32_t i = batch->run.begin; i < batch->run.end; i++) {
        const Item *box = &boxer->builder->items[i];
        Float4 corner = max4(fitted.center - xyz_only(box->low), box->high - fitted.center);
        corner = (corner + padding) / fitted.radii;
        float square = corner[0] * corner[0] + corner[1] * corner[1] + corner[2] * corner[2];
        most = square > most ? square : most;
    }
    batch->bulge = sqrtf(most);
}

static void measure_bulges(Boxer *boxer) {
    pool_for(boxer->builder->pool, boxer->batches.count, measure_bulge, boxer);
    for (size_t i = 0; i < boxer->batches.count; i++) {
        Tree *tree = &boxer->builder->trees[boxer->batches.items[i].tree];
        tree->bulge = fmaxf(tree->bulge, boxer->batches.items[i].bulge);
    }
}

static void fit_box(void *context, size_t number, int worker) {
    (void)worker;
    const Builder *builder = context;
    Tree *tree = &builder->trees[number];
    if (number > 0 && !tree->is_kept && !tree->is_empty)
        fit_prototype_box(builder->geometry, &builder->geometry->prototypes.items[number], tree);
}

// The first bit from `at` on that has the value, or `end`.
static uint32_t find_bit(const uint64_t *bits, uint32_t at, uint32_t end, bool value) {
    for (size_t place = at; place < end; place += 64 - place % 64) {
        uint64_t word = (value ? bits[place / 64] : ~bits[place / 64]) >> place % 64;
        if (word)
            return place + __builtin_ctzll(word) < end ? (uint32_t)place + __builtin_ctzll(word)
                                                       : end;
    }
    return end;
}

// An update takes only those that no graft holds.
static bool add_loose_items(Boxer *boxer, uint32_t tree, uint32_t first, uint32_t count) {
    const Remains *remains = boxer->builder->remains;
    if (!remains)
        return add_items(boxer, tree, first, count);
    for (uint32_t at = first, end = first + count; at < end;) {
        uint32_t begin = find_bit(remains->is_loose, at, end, true);
        at = find_bit(remains->is_loose, begin, end, false);
        if (!add_items(boxer, tree, begin, at - begin))
            return false;
    }
    return true;
}

// Trees must come from the last to the first, as their grafts do.
static bool add_grafts(Boxer *boxer, uint32_t tree) {
    const Builder *builder = boxer->builder;
    const GraftList *grafts = builder->remains ? &builder->remains->grafts : &(GraftList){0};
    uint32_t first = boxer->grafts_added;
    while (boxer->grafts_added < grafts->count && grafts->items[boxer->grafts_added].tree == tree)
        boxer->grafts_added++;
    return add_items(boxer, tree, first_graft_number(builder->geometry) + first,
                     boxer->grafts_added - first);
}

static void drop_last_knots(const Builder *builder, Run *run) {
    uint32_t kept = run->begin;
    for (uint32_t i = run->begin; i < run->end; i++) {
        uint32_t number = item_number(&builder->items[i]);
        builder->items[kept] = builder->items[i];
        kept += kind_of(builder->geometry, number) != LINK_CURVES ||
                !(knot_of(builder->geometry, number) & KNOT_LAST);
    }
    run->end = kept;
}

static bool box_primitives(Boxer *boxer, Bvh *bvh) {
    Builder *builder = boxer->builder;
    const Geometry *geometry = builder->geometry;
    // The world comes last, so that its instances can follow.
    for (uint32_t number = geometry->prototypes.count; number-- > 0;) {
        const Prototype *prototype = &geometry->prototypes.items[number];
        Tree *tree = &builder->trees[number];
        if (tree->is_kept)
            continue;
        tree->run = run_measure(NULL, builder->item_count, builder->item_count);
        if (!add_loose_items(boxer, number, prototype->first_triangle, prototype->triangle_count) ||
            !add_loose_items(boxer, number, geometry->triangles.count + prototype->first_sphere,
                             prototype->sphere_count) ||
            !add_grafts(boxer, number))
            return false;
        tree->is_empty = run_length(&tree->run) == 0;
        builder->item_count = tree->run.end;
    }
    box_batches(boxer);
    measure_bulges(boxer);
    pool_for(builder->pool, geometry->prototypes.count, fit_box, builder);
    buffer_release(&bvh->part_is_in_pile);
    for (size_t i = 0; !builder->boxed && i < geometry->prototypes.count; i++) {
        if (geometry->knots.count > 0)
            drop_last_knots(builder, &builder->trees[i].run);
        if (!drop_copies(builder, &builder->trees[i].run, bvh))
            return false;
    }
    return true;
}

static bool box_instances(Boxer *boxer) {
    Builder *builder = boxer->builder;
    const Geometry *geometry = builder->geometry;
    uint32_t first_number = first_instance_number(geometry), count = geometry->instances.count;
    boxer->batches.count = 0;
    for (uint32_t first = 0, i = 0; i <= count; i++) {
        // Instances of nothing have no box, and are left out.
        if (i < count && !builder->trees[geometry->instances.items[i].prototype].is_empty)
            continue;
        if (!add_loose_items(boxer, 0, first_number + first, i - first))
            return false;
        first = i + 1;
    }
    builder->item_count = builder->trees[0].run.end;
    box_batches(boxer);
    return true;
}

bool make_items(Builder *builder, Bvh *bvh) {
    const Geometry *geometry = builder->geometry;
    uint64_t most =
        geometry->instances.count + (builder->remains ? builder->remains->grafts.count : 0);
    for (size_t i = 0; i < geometry->prototypes.count; i++)
        most += geometry->prototypes.items[i].triangle_count +
                geometry->prototypes.items[i].sphere_count;
    if (most > INT32_MAX)
        return false;
    // An update touches few of these, and would pay for the whole of a huge page.
    builder->items = builder->remains ? malloc(most * sizeof(Item) + 1)
                                      : system_alloc_large(most * sizeof(Item));
    Boxer boxer = {builder};
    bool ok = builder->items && box_primitives(&boxer, bvh) && box_instances(&boxer);
    bvh->has_filters |= boxer.has_filters;
    list_free(&boxer.batches);
    return ok;
}
