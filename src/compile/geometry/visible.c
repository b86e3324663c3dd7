#include "compile/geometry/visible.h"

#include "compile/geometry/specks.h"

typedef struct {
    Layout *layout;
    Thing *prototypes;     // What is seen of each.
    bool *is_given_matter; // For each: an instance gives it a material that shows.
    LIST(Thing) things;
} Search;

// A lamp that hides from the camera counts as absent.
static int32_t flags_of(const Search *search, uint32_t material) {
    const MaterialBuilder *materials = search->layout->materials;
    const Material *record = &materials->records.items[material];
    bool is_hidden = (record->flags & EMITS) && materials->traits.items[record->traits].hides_front;
    return record->flags | (is_hidden ? IS_ABSENT : 0);
}

// It is on average over all directions, and 0 only where space is flattened to a line or a point.
static double area_scale(const Transform *transform) {
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        Vec3 side =
            vec3_cross(transform_column(transform, i), transform_column(transform, (i + 1) % 3));
        squares += vec3_dot(side, side);
    }
    return sqrt(squares / 3);
}

static Clump moved(Clump clump, const Transform *transform, Vec3 offset) {
    if (!(clump.area > 0))
        return clump_empty();
    Vec3 center = transform_point(transform, vec3_add(box_center(clump.box), offset));
    Vec3 half = vec3_scale(box_size(clump.box), 0.5), reach;
    for (int i = 0; i < 3; i++) {
        const double *row = transform->m[i];
        reach.axis[i] = fabs(row[0]) * half.x + fabs(row[1]) * half.y + fabs(row[2]) * half.z;
    }
    double area = clump.area * area_scale(transform);
    return area > 0 ? (Clump){{vec3_sub(center, reach), vec3_add(center, reach)}, area}
                    : clump_empty();
}

static Clump whole_of(const Piece *piece) {
    if (piece->data)
        return piece->data->clumps.whole;
    double radius = object_number(piece->shape, "radius");
    return (Clump){{vec3(-radius, -radius, -radius), vec3(radius, radius, radius)},
                   4 * M_PI * radius * radius};
}

static Thing thing_of_piece(const Search *search, size_t prototype, const Piece *piece) {
    int32_t flags = flags_of(search, piece->material);
    if ((flags & IS_ABSENT) && !search->is_given_matter[prototype])
        return (Thing){clump_empty()};
    return (Thing){moved(whole_of(piece), piece->transform, piece->offset), is_lamp(flags)};
}

static Thing thing_of_instance(const Search *search, const LaidInstance *instance) {
    const Vec3 zero = {0};
    Thing thing = search->prototypes[instance->prototype];
    int32_t flags = instance->material == NO_MATERIAL ? 0 : flags_of(search, instance->material);
    if (flags & IS_ABSENT)
        return (Thing){clump_empty()};
    if (instance->carried != &identity_transform)
        thing.clump = moved(thing.clump, instance->carried, zero);
    Clump start = moved(thing.clump, instance->start, zero);
    if (instance->end != instance->start)
        start.box = box_union(start.box, moved(thing.clump, instance->end, zero).box);
    return (Thing){start, thing.glows || is_lamp(flags)};
}

// Only the world has instances.
static size_t instance_count(const Search *search, size_t prototype) {
    return prototype == 0 ? search->layout->instances.count : 0;
}

// Adds it to the sum. Returns whether there is anything to see.
static bool add_up(Thing *sum, Thing thing) {
    *sum = (Thing){clump_union(sum->clump, thing.clump), sum->glows || thing.glows};
    return thing.clump.area > 0;
}

static Thing sum_of(const Search *search, size_t prototype) {
    Thing sum = {clump_empty()};
    const PieceList *pieces = &search->layout->prototypes.items[prototype];
    for (size_t i = 0; i < pieces->count; i++) {
        Piece *piece = &pieces->items[i];
        piece->is_unseen = !add_up(&sum, thing_of_piece(search, prototype, piece));
    }
    for (size_t i = 0; i < instance_count(search, prototype); i++) {
        LaidInstance *instance = &search->layout->instances.items[i];
        instance->is_unseen = !add_up(&sum, thing_of_instance(search, instance));
    }
    return sum;
}

static bool list_thing(Search *search, Thing thing) {
    return !(thing.clump.area > 0) || list_push(&search->things, thing);
}

static bool list_piece(Search *search, size_t prototype, const Piece *piece) {
    Thing thing = thing_of_piece(search, prototype, piece);
    if (piece->is_unseen || !piece->data || piece->data->clumps.parts.count == 0)
        return list_thing(search, thing);
    const Clumps *clumps = &piece->data->clumps;
    bool ok = true;
    for (size_t i = 0; ok && i < clumps->parts.count; i++) {
        thing.clump = moved(clumps->parts.items[i], piece->transform, piece->offset);
        ok = list_thing(search, thing);
    }
    return ok;
}

static bool list_things(Search *search, size_t prototype) {
    const PieceList *pieces = &search->layout->prototypes.items[prototype];
    bool ok = true;
    search->things.count = 0;
    for (size_t i = 0; ok && i < pieces->count; i++)
        ok = list_piece(search, prototype, &pieces->items[i]);
    for (size_t i = 0; ok && i < instance_count(search, prototype); i++)
        ok = list_thing(search, thing_of_instance(search, &search->layout->instances.items[i]));
    return ok;
}

// False when memory is out.
static bool find_seen(Search *search, size_t prototype) {
    Thing *seen = &search->prototypes[prototype];
    *seen = sum_of(search, prototype);
    if (!(seen->clump.area > 0) || clump_is_compact(seen->clump))
        return true;
    if (!list_things(search, prototype))
        return false;
    if (!leave_out_specks(search->things.items, search->things.count, &seen->clump))
        return true;
    for (size_t i = 0; i < instance_count(search, prototype); i++) {
        LaidInstance *instance = &search->layout->instances.items[i];
        instance->is_unseen |= box_is_empty(
            box_overlap(thing_of_instance(search, instance).clump.box, seen->clump.box));
    }
    return true;
}

static void count_everything(Layout *layout, Box *boxes) {
    const Box nothing = box_empty();
    for (size_t p = 0; p < layout->prototypes.count; p++) {
        boxes[p] = (Box){nothing.high, nothing.low};
        for (size_t i = 0; i < layout->prototypes.items[p].count; i++)
            layout->prototypes.items[p].items[i].is_unseen = false;
    }
    for (size_t i = 0; i < layout->instances.count; i++)
        layout->instances.items[i].is_unseen = false;
}

const Box *visible_find(Layout *layout) {
    const double margin = 1e-3; // Of a box's size. No point is left out for less than that.
    size_t count = layout->prototypes.count;
    Box *boxes = ARENA_NEW(&layout->arena, Box, count);
    Search search = {layout, ARENA_NEW(&layout->arena, Thing, count),
                     ARENA_NEW(&layout->arena, bool, count)};
    bool ok = boxes && search.prototypes && search.is_given_matter;
    for (size_t i = 0; ok && i < layout->instances.count; i++) {
        const LaidInstance *instance = &layout->instances.items[i];
        search.is_given_matter[instance->prototype] |=
            instance->material != NO_MATERIAL &&
            !(flags_of(&search, instance->material) & IS_ABSENT);
    }
    for (size_t p = count; ok && p-- > 0;) { // The world last, after those that it places.
        ok = find_seen(&search, p);
        Box box = search.prototypes[p].clump.box;
        boxes[p] = box_is_empty(box) ? box : box_padded(box, margin * vec3_length(box_size(box)));
    }
    list_free(&search.things);
    if (ok && box_is_empty(boxes[0]))
        count_everything(layout, boxes);
    return ok ? boxes : NULL;
}
