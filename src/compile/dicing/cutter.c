#include "compile/dicing/cutter.h"

enum {
    MOST_HALVINGS = 22, // Of one edge. A float has no more digits.
    DEEPEST_SPLIT = 96
};

void batch_free(Batch *batch) {
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        list_free(&batch->attributes[i]);
    list_free(&batch->joints);
    list_free(&batch->indices);
    list_free(&batch->hidden_indices);
}

static bool pay(Cutter *cutter) {
    uint64_t spent = atomic_fetch_add(&cutter->allowance->spent, cutter->unpaid) + cutter->unpaid;
    cutter->unpaid = 0;
    return (double)spent <= cutter->allowance->most;
}

bool cutter_finish(Cutter *cutter) {
    patch_free(&cutter->patch);
    list_free(&cutter->marks);
    list_free(&cutter->outline);
    return pay(cutter);
}

bool cutter_make_mark(Cutter *cutter, Site site, const SurfacePoint *point, uint32_t joint,
                      Mark *mark) {
    Batch *batch = cutter->batch;
    *mark = mark_of(site, point);
    mark->vertex = batch ? (uint32_t)batch->joints.count : 0;
    for (int a = 0; batch && a < ATTRIBUTE_COUNT; a++)
        for (int i = 0; i < cutter->widths[a]; i++)
            if (!list_push(&batch->attributes[a], point->attributes[a][i]))
                return false;
    return !batch || list_push(&batch->joints, joint);
}

// Edges.

// Whether a straight edge with blended normals would show. `allowed` is the gauge's length there.
static bool bends(const Mark *a, const Mark *b, const SurfacePoint *middle, double length,
                  double allowed) {
    // The first is a share of `allowed`. The second keeps smooth UVs from sliding on flat parts.
    const double most_sag = 1 / 16.0, longest = 16, most_turn = 0.3, most_normal_error = 0.01;
    Vec3 chord = vec3_lerp(vec3_load(a->position), vec3_load(b->position), 0.5);
    Vec3 from = vec3_load(a->normal), to = vec3_load(b->normal);
    Vec3 normal = vec3_normalize(vec3_add(from, to));
    return length > longest * allowed ||
           vec3_length(vec3_sub(vec3_load(middle->position), chord)) > most_sag * allowed ||
           vec3_length(vec3_sub(from, to)) > most_turn ||
           vec3_length(vec3_sub(vec3_load(middle->normal), normal)) > most_normal_error;
}

// Pushes the marks between a and b, in order.
static bool halve(Cutter *cutter, const Mark *a, const Mark *b, int halvings) {
    enum { MOST_UNPAID = 4096 };
    const Gauge *gauge = cutter->gauge;
    if (halvings == 0)
        return true;
    Vec3 from = vec3_load(a->position), to = vec3_load(b->position);
    double length = vec3_length(vec3_sub(to, from));
    bool is_by_length = gauge->levels == NO_LEVELS;
    double allowed = is_by_length ? gauge_length(gauge, vec3_lerp(from, to, 0.5)) : 0;
    if (is_by_length && !(length > allowed))
        return true;
    Site site = site_between(a->site, b->site, 0.5);
    SurfacePoint point = patch_evaluate(&cutter->patch, site);
    if (gauge->spares_flats && !bends(a, b, &point, length, allowed))
        return true;
    Mark middle;
    cutter->unpaid += 2; // A triangle on each side.
    return (cutter->unpaid < MOST_UNPAID || pay(cutter)) &&
           cutter_make_mark(cutter, site, &point, NO_JOINT, &middle) &&
           halve(cutter, a, &middle, halvings - 1) && list_push(&cutter->marks, middle) &&
           halve(cutter, &middle, b, halvings - 1);
}

static bool cut_edge(Cutter *cutter, Mark a, Mark b, int halvings, Side *side) {
    side->from = (uint32_t)cutter->marks.count;
    bool ok = list_push(&cutter->marks, a) && halve(cutter, &a, &b, halvings);
    side->to = (uint32_t)cutter->marks.count;
    return ok && list_push(&cutter->marks, b);
}

bool cutter_cut_edge(Cutter *cutter, Mark a, Mark b, Side *side) {
    int levels = cutter->gauge->levels;
    return cut_edge(cutter, a, b, levels == NO_LEVELS ? MOST_HALVINGS : levels, side);
}

// Triangles. Each is three sides, anticlockwise.

static Side reversed(Side side) {
    return (Side){side.to, side.from};
}

static uint32_t middle_of(Side side) {
    return (side.from + side.to) / 2;
}

static Side first_half(Side side) {
    return (Side){side.from, middle_of(side)};
}

static Side second_half(Side side) {
    return (Side){middle_of(side), side.to};
}

static bool join(Cutter *cutter, uint32_t from, uint32_t to, int halvings, Side *side) {
    return cut_edge(cutter, cutter->marks.items[from], cutter->marks.items[to], halvings, side);
}

static double squared_distance(const Cutter *cutter, uint32_t a, uint32_t b) {
    const Mark *marks = cutter->marks.items;
    Vec3 along = vec3_sub(vec3_load(marks[a].position), vec3_load(marks[b].position));
    return vec3_dot(along, along);
}

static bool add_triangle(Cutter *cutter, Side a, Side b, Side c) {
    Indices *indices = cutter->is_hidden ? &cutter->batch->hidden_indices : &cutter->batch->indices;
    const Mark *marks = cutter->marks.items;
    return list_push(indices, marks[a.from].vertex) && list_push(indices, marks[b.from].vertex) &&
           list_push(indices, marks[c.from].vertex);
}

static bool bisect(Cutter *cutter, const Side sides[3], int depth) {
    int longest = -1;
    double most = -1;
    for (int i = 0; i < 3; i++) {
        bool has_marks = sides[i].from + 1 != sides[i].to && sides[i].to + 1 != sides[i].from;
        double length = has_marks ? squared_distance(cutter, sides[i].from, sides[i].to) : -1;
        longest = length > most ? i : longest;
        most = fmax(most, length);
    }
    if (longest < 0)
        return add_triangle(cutter, sides[0], sides[1], sides[2]);
    Side base = sides[longest], next = sides[(longest + 1) % 3], last = sides[(longest + 2) % 3];
    Side across;
    bool ok = join(cutter, middle_of(base), last.from, depth < DEEPEST_SPLIT ? MOST_HALVINGS : 0,
                   &across) &&
              bisect(cutter, (Side[]){first_half(base), across, last}, depth + 1) &&
              bisect(cutter, (Side[]){second_half(base), next, reversed(across)}, depth + 1);
    cutter->marks.count = across.from;
    return ok;
}

// Where all edges are halved alike, this makes the regular pattern of subdivision itself.
static bool quarter(Cutter *cutter, const Side sides[3], int levels) {
    if (levels == 0)
        return add_triangle(cutter, sides[0], sides[1], sides[2]);
    size_t before = cutter->marks.count;
    Side inner[3];
    bool ok = true;
    for (int i = 0; ok && i < 3; i++)
        ok =
            join(cutter, middle_of(sides[i]), middle_of(sides[(i + 1) % 3]), levels - 1, &inner[i]);
    for (int i = 0; ok && i < 3; i++)
        ok = quarter(
            cutter,
            (Side[]){second_half(sides[i]), first_half(sides[(i + 1) % 3]), reversed(inner[i])},
            levels - 1);
    ok = ok && quarter(cutter, inner, levels - 1);
    cutter->marks.count = before;
    return ok;
}

static bool fill_triangle(Cutter *cutter, Side a, Side b, Side c) {
    int levels = cutter->gauge->levels;
    const Side sides[] = {a, b, c};
    return levels == NO_LEVELS ? bisect(cutter, sides, 0) : quarter(cutter, sides, levels);
}

// Patches.

static bool fill_quad(Cutter *cutter) {
    const double near_tie = 0.99; // So that rounding does not choose for a square.
    const Side *sides = cutter->outline.items;
    // With levels, the pattern stays the same as the cage deforms.
    int first = cutter->gauge->levels == NO_LEVELS &&
                squared_distance(cutter, sides[1].from, sides[3].from) <
                    near_tie * squared_distance(cutter, sides[0].from, sides[2].from);
    Side diagonal;
    return cutter_cut_edge(cutter, cutter->marks.items[sides[first + 2].from],
                           cutter->marks.items[sides[first].from], &diagonal) &&
           fill_triangle(cutter, sides[first], sides[first + 1], diagonal) &&
           fill_triangle(cutter, sides[first + 2], sides[(first + 3) % 4], reversed(diagonal));
}

// A spoke lies along s in its own sector, and along t in the one before.
static void swap_sector(Cutter *cutter, Side spoke, uint32_t sector) {
    for (uint32_t i = spoke.from; i <= spoke.to; i++) {
        Site *site = &cutter->marks.items[i].site;
        *site = (Site){site->t, site->s, sector};
    }
}

static bool fill_fan(Cutter *cutter) {
    uint32_t size = cutter->patch.size;
    SurfacePoint point = patch_evaluate(&cutter->patch, (Site){0});
    Mark centre;
    if (!cutter_make_mark(cutter, (Site){0}, &point, NO_JOINT, &centre) ||
        !list_reserve(&cutter->outline, size))
        return false;
    Side *rims = cutter->outline.items, *spokes = rims + size;
    for (uint32_t i = 0; i < size; i++) {
        centre.site.sector = i;
        if (!cutter_cut_edge(cutter, centre, cutter->marks.items[rims[i].from], &spokes[i]))
            return false;
    }
    for (uint32_t i = 0; i < size; i++) {
        Side next = spokes[(i + 1) % size];
        swap_sector(cutter, next, i);
        if (!fill_triangle(cutter, spokes[i], rims[i], reversed(next)))
            return false;
        swap_sector(cutter, next, (i + 1) % size);
    }
    return true;
}

bool cutter_fill(Cutter *cutter) {
    const Side *sides = cutter->outline.items;
    return patch_is_fan(&cutter->patch) ? fill_fan(cutter)
           : cutter->patch.size == 4    ? fill_quad(cutter)
                                        : fill_triangle(cutter, sides[0], sides[1], sides[2]);
}
