// Takes piles of identical primitives out of a tree. No box can part them, so a ray would test each
// one, though only the first can ever win the tie. Those with alpha stay, since each hides a share.
#include <stdlib.h>

#include "base/random.h"
#include "base/weld.h"
#include "bvh/builder.h"

enum { FEWEST_ITEMS = 1024, FEWEST_IN_A_PILE = 3 };

typedef struct {
    float shape[3][3];
    uint32_t part, kind; // Grafts each have a kind of their own.
} Likeness;

static Likeness likeness_of(const Geometry *geometry, uint32_t number) {
    Likeness likeness = {.kind = kind_of(geometry, number)};
    if (likeness.kind == LINK_INSTANCE)
        return (Likeness){.kind = LINK_INSTANCE + number};
    if (likeness.kind != LINK_TRIANGLES) {
        memcpy(likeness.shape, &geometry->spheres.items[number - geometry->triangles.count],
               (likeness.kind == LINK_CURVES ? 2 : 1) * sizeof(Sphere));
        likeness.shape[2][2] = (float)(knot_of(geometry, number) & KNOT_FORM);
        likeness.part = geometry->sphere_parts.items[number - geometry->triangles.count];
        return likeness;
    }
    const Triangle *triangle = &geometry->triangles.items[number];
    for (int k = 0; k < 3; k++)
        memcpy(likeness.shape[k], geometry->vertices.items[triangle->vertex[k]].position,
               sizeof likeness.shape[k]);
    likeness.part = triangle->part;
    return likeness;
}

// Picks an item from each of `count` equal stretches of the run, and gives for each pick the first
// that is the same. NULL when memory is out.
static uint32_t *match_picks(const Builder *builder, const Run *run, uint32_t count) {
    Likeness *picks = calloc(count, sizeof *picks);
    if (!picks)
        return NULL;
    uint32_t stretch = run_length(run) / count;
    for (uint32_t i = 0; i < count; i++) {
        const Item *item = &builder->items[run->begin + i * stretch + hash64(i) % stretch];
        picks[i] = likeness_of(builder->geometry, item_number(item));
    }
    uint32_t *firsts = weld_keys(picks, sizeof *picks / sizeof(uint32_t), count);
    for (uint32_t i = 0; firsts && i < count; i++)
        if (builder->geometry->part_is_filtered.items[picks[i].part])
            firsts[i] = i;
    free(picks);
    return firsts;
}

// Comparing all would slow every build. A sample finds piles from about the root of the count up,
// and is not set off by models that have each face twice.
static bool look_for_pile(const Builder *builder, const Run *run, bool *has_pile) {
    uint32_t count = (uint32_t)(2 * sqrt(run_length(run)));
    uint32_t *firsts = match_picks(builder, run, count), *sizes = calloc(count, sizeof *sizes);
    bool ok = firsts && sizes;
    for (uint32_t i = 0; ok && i < count; i++)
        *has_pile |= ++sizes[firsts[i]] >= FEWEST_IN_A_PILE;
    free(firsts);
    free(sizes);
    return ok;
}

static bool note_piles(const Builder *builder, const Run *run, const uint32_t *firsts, Bvh *bvh) {
    const Geometry *geometry = builder->geometry;
    if (bvh->part_is_in_pile.count == 0 &&
        !buffer_allocate_zeroed(&bvh->part_is_in_pile, geometry->part_is_filtered.count))
        return false;
    for (uint32_t i = 0; i < run_length(run); i++)
        if (firsts[i] != i) // Copies are in the same part as their first.
            bvh->part_is_in_pile
                .items[likeness_of(geometry, item_number(&builder->items[run->begin + i])).part] =
                true;
    return true;
}

bool drop_copies(Builder *builder, Run *run, Bvh *bvh) {
    bool has_pile = false;
    uint32_t count = run_length(run);
    if (count >= FEWEST_ITEMS && !look_for_pile(builder, run, &has_pile))
        return false;
    if (!has_pile)
        return true;
    uint32_t *firsts = match_picks(builder, run, count);
    if (!firsts || !note_piles(builder, run, firsts, bvh)) {
        free(firsts);
        return false;
    }
    run->end = run->begin;
    for (uint32_t i = 0; i < count; i++)
        if (firsts[i] == i)
            builder->items[run->end++] = builder->items[run->begin + i];
    free(firsts);
    return true;
}
