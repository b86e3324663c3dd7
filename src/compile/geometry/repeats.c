#include "compile/geometry/repeats.h"

// An instance of fewer triangles saves too little memory to be worth its slower tracing.
enum { FEWEST_TRIANGLES = 32 };

// Pieces with the same mesh, whose materials need the same of it.
typedef struct {
    size_t count;
    bool is_decided;
    uint32_t prototype; // 0 where they stay copies.
} Repeat;

typedef struct {
    Layout *layout;
    Map repeats;
    double copied; // Triangles.
} Search;

static bool may_be_instance(const Piece *piece, int32_t flags) {
    return piece->mesh && piece->mesh->triangle_count >= FEWEST_TRIANGLES && !is_lamp(flags) &&
           !(flags & FOLLOWS_FILE) && can_be_inverted(piece->transform);
}

// Gives NULL for a piece that must stay a copy. False when memory is out.
static bool find_repeat(Search *search, const Piece *piece, Repeat **repeat) {
    int32_t flags = search->layout->materials->records.items[piece->material].flags;
    if (!may_be_instance(piece, flags))
        return true;
    const Digest key[] = {piece->data->contents, flags & (USES_TANGENT | TANGENT_FROM_UV2),
                          piece->doubled ? piece->doubled->digest : 0, piece->shows_back};
    MapValue *entry = map_insert(&search->repeats, key, sizeof key);
    if (!entry ||
        (!entry->pointer && !(entry->pointer = ARENA_NEW(&search->layout->arena, Repeat, 1))))
        return false;
    *repeat = entry->pointer;
    (*repeat)->count++;
    return true;
}

static bool decide(Search *search, const Piece *first, Repeat *repeat) {
    Layout *layout = search->layout;
    double extra = (double)(repeat->count - 1) * first->mesh->triangle_count;
    repeat->is_decided = true;
    if (search->copied + extra <= MOST_COPIED) {
        search->copied += extra;
        return true;
    }
    repeat->prototype = (uint32_t)layout->prototypes.count;
    Piece piece = {first->shape,
                   first->data,
                   first->mesh,
                   &identity_transform,
                   .material = first->material,
                   .doubled = first->doubled,
                   .shows_back = first->shows_back};
    return list_push(&layout->prototypes, (PieceList){0}) &&
           list_push(&layout->prototypes.items[repeat->prototype], piece);
}

static bool add_instance(Layout *layout, const Piece *piece, uint32_t prototype) {
    Transform *pose = ARENA_NEW(&layout->arena, Transform, 1);
    if (!pose)
        return false;
    *pose = transform_compose(*piece->transform, transform_translate(piece->offset));
    LaidInstance instance = {prototype, piece->material,     piece->object,  pose,
                             pose,      &identity_transform, .id = piece->id};
    return list_push(&layout->instances, instance);
}

bool repeats_instance(Layout *layout) {
    Piece *pieces = layout->prototypes.items[0].items;
    size_t count = layout->prototypes.items[0].count, kept = 0;
    Search search = {layout};
    Repeat **repeats = ARENA_NEW(&layout->arena, Repeat *, count);
    bool ok = repeats;
    for (size_t i = 0; ok && i < count; i++)
        ok = find_repeat(&search, &pieces[i], &repeats[i]);
    for (size_t i = 0; ok && i < count; i++) {
        if (repeats[i] && !repeats[i]->is_decided && !decide(&search, &pieces[i], repeats[i]))
            ok = false;
        else if (repeats[i] && repeats[i]->prototype > 0)
            ok = add_instance(layout, &pieces[i], repeats[i]->prototype);
        else
            pieces[kept++] = pieces[i];
    }
    layout->prototypes.items[0].count = kept;
    map_free(&search.repeats);
    return ok;
}
