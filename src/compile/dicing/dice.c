#include "compile/dicing/dice.h"

#include "base/limits.h"
#include "compile/dicing/displace.h"

// A point inside one of the cage's edges.
typedef struct {
    float position[3];
    float fraction; // Of the way along it, in its owner's direction.
} EdgePoint;

typedef LIST(EdgePoint) EdgePoints;

typedef struct {
    const DiceOrder *order;
    Cage cage;
    uint8_t widths[ATTRIBUTE_COUNT];
    Allowance allowance;
    atomic_bool has_stopped;
    size_t batch_count, faces_in_a_batch;

    float *vertex_positions; // Where each of the cage's vertices is on the surface.
    float *slants;           // For each corner. NULL for a shape that is not displaced.
    uint32_t *edge_starts;   // For each corner, where its points start among all, and then the end.
    EdgePoints *batch_points, edge_points;
    Batch *batches;
} Dicer;

// First, the vertices and edges.

static Mark mark_at(const Patch *patch, Site site) {
    SurfacePoint point = patch_evaluate(patch, site);
    return mark_of(site, &point);
}

static bool cut_own_edge(Dicer *dicer, Cutter *cutter, uint32_t edge, EdgePoints *points) {
    Patch *patch = &cutter->patch;
    uint32_t corner = patch->first_corner + edge, vertex = dicer->cage.vertices[corner];
    bool owns_vertex = dicer->cage.vertex_owners[vertex] == corner;
    bool owns_edge = dicer->cage.edge_owners[corner] == corner;
    if (!owns_vertex && !owns_edge && !dicer->slants)
        return true;
    Mark start = mark_at(patch, patch_edge_site(patch, edge, 0));
    if (owns_vertex)
        memcpy(&dicer->vertex_positions[3 * (size_t)vertex], start.position, sizeof start.position);
    if (dicer->slants)
        memcpy(&dicer->slants[3 * (size_t)corner], start.normal, sizeof start.normal);
    if (!owns_edge)
        return true;
    Mark end = mark_at(patch, patch_edge_site(patch, edge, 1));
    Side side;
    cutter->marks.count = 0;
    if (!cutter_cut_edge(cutter, start, end, &side) || !list_reserve(points, side.to - 1))
        return false;
    for (uint32_t i = 1; i < side.to; i++) {
        const Mark *mark = &cutter->marks.items[i];
        EdgePoint *point = &points->items[points->count++];
        memcpy(point->position, mark->position, sizeof point->position);
        point->fraction =
            (float)fmax(fabs(mark->site.s - start.site.s), fabs(mark->site.t - start.site.t));
    }
    dicer->edge_starts[corner + 1] = side.to - 1;
    return true;
}

static uint32_t batch_end(const Dicer *dicer, size_t batch) {
    size_t end = (batch + 1) * dicer->faces_in_a_batch, count = dicer->cage.polygons.face_count;
    return (uint32_t)(end < count ? end : count);
}

static void cut_edges(void *context, size_t batch, int worker) {
    (void)worker;
    Dicer *dicer = context;
    Cutter cutter = {{&dicer->cage}, &dicer->order->gauge, &dicer->allowance};
    bool ok = !dicer->has_stopped;
    for (uint32_t face = (uint32_t)(batch * dicer->faces_in_a_batch);
         ok && face < batch_end(dicer, batch); face++) {
        if (!dicer->cage.is_near[face])
            continue;
        ok = patch_choose(&cutter.patch, face);
        for (uint32_t edge = 0; ok && edge < cutter.patch.size; edge++)
            ok = cut_own_edge(dicer, &cutter, edge, &dicer->batch_points[batch]);
    }
    if (!cutter_finish(&cutter) || !ok)
        dicer->has_stopped = true;
}

static bool gather_edge_points(Dicer *dicer) {
    size_t corner_count = polygons_corner_count(&dicer->cage.polygons);
    for (size_t c = 0; c < corner_count; c++)
        dicer->edge_starts[c + 1] += dicer->edge_starts[c];
    EdgePoints *all = &dicer->edge_points;
    if (!list_reserve(all, dicer->edge_starts[corner_count]))
        return false;
    for (size_t batch = 0; batch < dicer->batch_count; batch++)
        for (size_t i = 0; i < dicer->batch_points[batch].count; i++)
            all->items[all->count++] = dicer->batch_points[batch].items[i];
    return true;
}

// Then the faces. The joints are the cage's vertices, and after them the points of its edges.

static bool push_joint(Cutter *cutter, Site site, const float *position, uint32_t joint) {
    SurfacePoint point = patch_evaluate(&cutter->patch, site);
    memcpy(point.position, position, sizeof point.position);
    Mark mark;
    return cutter_make_mark(cutter, site, &point, joint, &mark) && list_push(&cutter->marks, mark);
}

// Leaves a mark at the end of the side, which has only its site so far.
static bool add_side(const Dicer *dicer, Cutter *cutter, uint32_t edge) {
    const Cage *cage = &dicer->cage;
    const Patch *patch = &cutter->patch;
    uint32_t corner = patch->first_corner + edge, vertex = cage->vertices[corner];
    uint32_t owner = cage->edge_owners[corner], first = dicer->edge_starts[owner];
    uint32_t count = dicer->edge_starts[owner + 1] - first, from = (uint32_t)cutter->marks.count;
    bool is_forward = cage->vertices[owner] == vertex;
    bool ok = push_joint(cutter, patch_edge_site(patch, edge, 0),
                         &dicer->vertex_positions[3 * (size_t)vertex], vertex);
    for (uint32_t i = 0; ok && i < count; i++) {
        uint32_t number = first + (is_forward ? i : count - 1 - i);
        const EdgePoint *point = &dicer->edge_points.items[number];
        ok = push_joint(
            cutter,
            patch_edge_site(patch, edge, is_forward ? point->fraction : 1.0 - point->fraction),
            point->position, cage->polygons.vertices.vertex_count + number);
    }
    return ok && list_push(&cutter->marks, (Mark){patch_edge_site(patch, edge, 1)}) &&
           list_push(&cutter->outline, (Side){from, from + count + 1});
}

static bool fill_face(const Dicer *dicer, Cutter *cutter, uint32_t face) {
    cutter->marks.count = cutter->outline.count = 0;
    if (!patch_choose(&cutter->patch, face))
        return false;
    uint32_t size = cutter->patch.size;
    for (uint32_t edge = 0; edge < size; edge++)
        if (!add_side(dicer, cutter, edge))
            return false;
    for (uint32_t edge = 0; edge < size; edge++) {
        Mark *end = &cutter->marks.items[cutter->outline.items[edge].to];
        Site site = end->site;
        *end = cutter->marks.items[cutter->outline.items[(edge + 1) % size].from];
        end->site = site;
    }
    return cutter_fill(cutter);
}

// Where a displaced mesh draws only some faces, those beside them are filled too. They have a say
// in the heights and normals along the border, which then match those of a mesh that draws them.
static void fill_faces(void *context, size_t batch, int worker) {
    (void)worker;
    Dicer *dicer = context;
    const Cage *cage = &dicer->cage;
    Cutter cutter = {{cage, dicer->slants},
                     &dicer->order->gauge,
                     &dicer->allowance,
                     dicer->widths,
                     &dicer->batches[batch]};
    bool ok = !dicer->has_stopped;
    for (uint32_t face = (uint32_t)(batch * dicer->faces_in_a_batch);
         ok && face < batch_end(dicer, batch); face++) {
        cutter.is_hidden = !cage->polygons.is_drawn[face];
        if (!cutter.is_hidden || (dicer->slants && cage->is_near[face]))
            ok = fill_face(dicer, &cutter, face);
    }
    if (!cutter_finish(&cutter) || !ok)
        dicer->has_stopped = true;
}

// The whole.

static bool prepare(Dicer *dicer) {
    enum { FEWEST_BATCHES = 256, LARGEST_BATCH = 512 };
    const Polygons *polygons = &dicer->cage.polygons;
    const Mesh *mesh = &polygons->vertices;
    const uint8_t widths[] = {3,
                              3,
                              mesh->uvs ? 2 : 0,
                              mesh->uvs2 ? 2 : 0,
                              mesh->colors ? 3 : 0,
                              mesh->alphas ? 1 : 0,
                              dicer->order->map ? 3 : 0};
    memcpy(dicer->widths, widths, sizeof dicer->widths);
    size_t faces = (size_t)clamp((double)polygons->face_count / FEWEST_BATCHES, 1, LARGEST_BATCH);
    size_t corners = polygons_corner_count(polygons);
    size_t batches = (polygons->face_count + faces - 1) / faces;
    Arena *arena = &dicer->cage.arena;
    if (!(dicer->vertex_positions = ARENA_NEW(arena, float, 3 * (size_t)mesh->vertex_count)) ||
        !(dicer->edge_starts = ARENA_NEW(arena, uint32_t, corners + 1)) ||
        !(dicer->batch_points = ARENA_NEW(arena, EdgePoints, batches)) ||
        !(dicer->batches = ARENA_NEW(arena, Batch, batches)))
        return false;
    dicer->faces_in_a_batch = faces;
    dicer->batch_count = batches;
    return !dicer->order->map || (dicer->slants = ARENA_NEW(arena, float, 3 * corners));
}

// False when memory is out, or the allowance is spent.
static bool cut_all(Dicer *dicer, Pool *pool, Stitched *stitched) {
    if (!prepare(dicer))
        return false;
    pool_for(pool, dicer->batch_count, cut_edges, dicer);
    if (dicer->has_stopped || !gather_edge_points(dicer) ||
        (dicer->slants && !displace_find_slants(&dicer->cage, dicer->slants)))
        return false;
    pool_for(pool, dicer->batch_count, fill_faces, dicer);
    return !dicer->has_stopped &&
           stitch(dicer->batches, dicer->batch_count, dicer->widths,
                  dicer->cage.polygons.vertices.vertex_count + dicer->edge_points.count, stitched);
}

DiceOutcome dice(const DiceOrder *order, double most, Pool *pool, Arena *arena, Mesh *mesh,
                 double *added) {
    Report *report = order->shape->scene->report;
    Dicer dicer = {order, .allowance.most = most};
    Stitched stitched = {0};
    bool ok = cage_of_shape(order->shape, &dicer.cage) && cut_all(&dicer, pool, &stitched) &&
              (!order->map || displace(order->shape, order->map, pool, &stitched)) &&
              stitched_make_mesh(&stitched, dicer.widths, arena, mesh);
    if (ok)
        mesh->offset = dicer.cage.polygons.vertices.offset;
    *added = (double)dicer.allowance.spent;
    for (size_t i = 0; i < dicer.batch_count; i++) {
        list_free(&dicer.batch_points[i]);
        batch_free(&dicer.batches[i]);
    }
    list_free(&dicer.edge_points);
    stitched_free(&stitched);
    cage_free(&dicer.cage);
    if (ok || *added > most)
        return ok ? DICED : DICED_TOO_FINELY;
    report_set_no_memory(report); // Any other error has come first, and stays.
    return DICING_FAILED;
}

Gauge dice_own_gauge(const Object *shape, Box bounds) {
    // Floats hold the ends of a shorter edge too roughly to give it a normal.
    const double least_share = 0x1p-18;
    double reach = fmax(vec3_length(bounds.low), vec3_length(bounds.high));
    Gauge gauge = {NO_LEVELS, .longest = INFINITY, .shortest = least_share * reach,
                   .coarseness = 1};
    if (object_has(shape, "levels"))
        gauge.levels = (int32_t)object_number(shape, "levels");
    else if (object_has(shape, "edge_length"))
        gauge.longest = object_number(shape, "edge_length");
    else
        gauge.spares_flats = !shape_is_displaced(shape);
    return gauge;
}

bool dice_refuse(const Object *shape) {
    return report_error(shape->scene->report, shape->location,
                        "subdivision and displacement would make too many triangles, as the limit "
                        "is %d; %s",
                        MOST_GENERATED_TRIANGLES,
                        object_has(shape, "levels") ? "lower 'levels'" : "raise the edge length");
}
