#include "compile/dicing/dicing.h"

#include "compile/dicing/budget.h"
#include "compile/dicing/view.h"
#include "compile/geometry/piece.h"
#include "compile/geometry/visible.h"
#include "scene/shape_types.h"

// A piece that is to be diced.
typedef struct {
    Piece *piece;
    uint32_t prototype;
    const Box *bounds; // Of its cage, or of the whole of which that is a part.
    size_t job;
} Use;

typedef struct {
    Layout *layout;
    LIST(Use) uses;     // In the order of their prototypes.
    size_t *first_uses; // For each prototype, and then the end.
    LIST(DicingJob) jobs;
    LIST(GaugeDraft) drafts; // For each job.
    Map wholes, job_numbers, map_numbers;
} Plan;

// Meshes that each draw some faces of one surface must be diced alike where they meet. They are
// taken to be those that stand in the same place. NULL when memory is out.
static const Box *find_bounds(Plan *plan, const Piece *piece, uint32_t prototype) {
    if (!object_has(piece->shape, "faces"))
        return &piece->data->bounds;
    Digest key = digest_of(digest_of(prototype, piece->offset), *piece->transform);
    MapValue *entry = map_insert(&plan->wholes, &key, sizeof key);
    if (entry && !entry->pointer && (entry->pointer = ARENA_NEW(&plan->layout->arena, Box, 1)))
        *(Box *)entry->pointer = box_empty();
    Box *whole = entry ? entry->pointer : NULL;
    if (whole)
        *whole = box_union(*whole, piece->data->bounds);
    return whole;
}

static bool note_displaced(Plan *plan, const Object *shape, Dicing *dicing) {
    MapValue *entry = map_insert(&plan->map_numbers, &shape, sizeof(Object *));
    if (!entry || (!entry->number && !list_push(&dicing->displaced, shape)))
        return false;
    entry->number = entry->number ? entry->number : dicing->displaced.count;
    return true;
}

// False when memory is out.
static bool find_uses(Plan *plan, Dicing *dicing) {
    Layout *layout = plan->layout;
    if (!(plan->first_uses = ARENA_NEW(&layout->arena, size_t, layout->prototypes.count + 1)))
        return false;
    for (uint32_t p = 0; p < layout->prototypes.count; p++) {
        for (size_t i = 0; i < layout->prototypes.items[p].count; i++) {
            Piece *piece = &layout->prototypes.items[p].items[i];
            if (!piece->mesh || !shape_is_diced(piece->shape))
                continue;
            Use use = {piece, p, find_bounds(plan, piece, p)};
            if (!use.bounds || !list_push(&plan->uses, use) ||
                (shape_is_displaced(piece->shape) && !note_displaced(plan, piece->shape, dicing)))
                return false;
        }
        plan->first_uses[p + 1] = plan->uses.count;
    }
    return true;
}

static Digest digest_recipe(const Object *shape, const HeightMap *map, const Gauge *own) {
    int32_t words[3] = {shape_subdivision(shape)};
    if (words[0] != SUBDIVISION_NONE) {
        words[1] = object_word(shape, "boundary");
        words[2] = object_word(shape, "linear_uvs");
    }
    Digest digest = digest_number(object_digest_own(shape), map ? map->digest : 0);
    return digest_of(digest_of(digest, words), *own);
}

// Identical shapes share a job. False when memory is out.
static bool assign_job(Plan *plan, Use *use, const HeightMaps *maps) {
    const Object *shape = use->piece->shape;
    const MapValue *number = map_find(&plan->map_numbers, &shape, sizeof(Object *));
    DicingJob job = {{shape, number ? &maps->maps[number->number - 1] : NULL,
                      dice_own_gauge(shape, *use->bounds)},
                     .cage = use->piece->mesh};
    job.recipe = digest_recipe(shape, job.order.map, &job.order.gauge);
    job.follows_view = gauge_is_open(&job.order.gauge);
    MapValue *entry = map_insert(&plan->job_numbers, &job.recipe, sizeof job.recipe);
    if (!entry || (!entry->number && !(list_push(&plan->jobs, job) &&
                                       list_push(&plan->drafts, (GaugeDraft){job.order.gauge}))))
        return false;
    entry->number = entry->number ? entry->number : plan->jobs.count;
    use->job = entry->number - 1;
    // Other repeats in the world become instances: see repeats.h.
    double *copies = &plan->jobs.items[use->job].copies;
    *copies +=
        *copies == 0 || use->prototype != 0 || is_lamp(piece_flags(plan->layout, use->piece));
    return true;
}

static void show_prototype(Plan *plan, const DicingView *view, uint32_t prototype, Transform pose) {
    for (size_t i = plan->first_uses[prototype]; i < plan->first_uses[prototype + 1]; i++) {
        const Use *use = &plan->uses.items[i];
        if (plan->jobs.items[use->job].follows_view)
            gauge_draft_add(&plan->drafts.items[use->job], view, *use->bounds,
                            transform_compose(pose, piece_placing(use->piece)));
    }
}

// False when memory is out.
static bool fit_gauges(Plan *plan, DicingView view, Box reserved) {
    const Layout *layout = plan->layout;
    const Box *visible = visible_find(plan->layout);
    if (!visible)
        return false;
    dicing_view_resolve(&view, box_union(visible[0], reserved));
    show_prototype(plan, &view, 0, identity_transform);
    for (size_t i = 0; i < layout->instances.count; i++) {
        const LaidInstance *instance = &layout->instances.items[i];
        show_prototype(plan, &view, instance->prototype,
                       transform_compose(*instance->start, *instance->carried));
        if (instance->end != instance->start)
            show_prototype(plan, &view, instance->prototype,
                           transform_compose(*instance->end, *instance->carried));
    }
    for (size_t i = 0; i < plan->jobs.count; i++)
        plan->jobs.items[i].order.gauge = plan->drafts.items[i].gauge;
    return true;
}

// A cage may have nothing left once its collapsed faces are dropped, and then it stays as it is.
static void give_results(const Plan *plan) {
    for (const Use *use = plan->uses.items; use < plan->uses.items + plan->uses.count; use++) {
        ShapeData *result = plan->jobs.items[use->job].result;
        if (result->mesh.triangle_count > 0) {
            use->piece->data = result;
            use->piece->mesh = &result->mesh;
        }
    }
}

static Digest digest_heights(const Dicing *dicing, const HeightMaps *maps) {
    Digest digest = 0;
    for (size_t i = 0; i < dicing->displaced.count; i++)
        digest = digest_number(digest, maps->maps[i].digest);
    return digest;
}

static bool run_plan(Plan *plan, Dicing *dicing, const HeightMaps *maps, const Scene *scene,
                     const World *world, Pool *pool) {
    dicing->heights = digest_heights(dicing, maps);
    bool follows_view = false;
    for (size_t i = 0; i < plan->uses.count; i++) {
        if (!assign_job(plan, &plan->uses.items[i], maps))
            return report_no_memory(scene->report);
        follows_view |= plan->jobs.items[plan->uses.items[i].job].follows_view;
    }
    DicingView view = dicing_view(scene, &world->settings);
    dicing->view = follows_view ? dicing_view_digest(scene, &world->settings) : 0;
    if (follows_view && !fit_gauges(plan, view, world->reserved))
        return report_no_memory(scene->report);
    if (!budget_dice(plan->jobs.items, plan->jobs.count, view.budget, plan->layout->cache, pool))
        return false;
    give_results(plan);
    return true;
}

bool dicing_run(Dicing *dicing, Layout *layout, const Scene *scene, const World *world,
                Pool *pool) {
    dicing->view = dicing->heights = dicing->displaced.count = 0;
    if (!layout->has_cages)
        return true;
    Plan plan = {layout};
    HeightMaps maps = {0};
    bool ok = (find_uses(&plan, dicing) || report_no_memory(scene->report)) &&
              height_maps_compile(dicing->displaced.items, dicing->displaced.count,
                                  layout->materials->textures.cache, pool, &maps) &&
              (plan.uses.count == 0 || run_plan(&plan, dicing, &maps, scene, world, pool));
    height_maps_free(&maps);
    list_free(&plan.uses);
    list_free(&plan.jobs);
    list_free(&plan.drafts);
    map_free(&plan.wholes);
    map_free(&plan.job_numbers);
    map_free(&plan.map_numbers);
    return ok;
}

// Asking for the images also keeps them in their caches.
bool dicing_is_current(const Dicing *dicing, const Scene *scene, const Settings *settings,
                       Cache *images, Pool *pool) {
    if (dicing->view != 0 && dicing->view != dicing_view_digest(scene, settings))
        return false;
    HeightMaps maps;
    bool is_current = height_maps_compile(dicing->displaced.items, dicing->displaced.count, images,
                                          pool, &maps) &&
                      digest_heights(dicing, &maps) == dicing->heights;
    height_maps_free(&maps);
    return is_current;
}
