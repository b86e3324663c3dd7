#include "compile/medium/voxel_pool.h"

#include "scene/scene.h"

// One grid's words, which may lie among others' in the world's buffer.
struct PooledGrid {
    BUFFER(float) words;
    VoxelFacts facts; // As if they came first.
};

static VoxelFacts describe(const VoxelSources *sources, const GridDraft *draft, GlowSurvey glow) {
    const SparseGrid *density = &sources->grids[FIELD_DENSITY];
    double typical = density->sum > 0 ? density->sum_of_squares / density->sum : 0;
    return (VoxelFacts){draft->grid,
                        transform_compose(density->placement, transform_translate(draft->origin)),
                        sources->is_dense,
                        sources->is_level_set,
                        typical > 0 ? typical * cbrt(density->sum / typical) : 0,
                        glow};
}

static bool build(const Object *medium, bool glows, PooledGrid *pooled) {
    VoxelSources sources;
    GridDraft draft = {medium};
    GlowSurvey glow = {0};
    bool ok = sources_read(medium, &sources) && bricks_build(&sources, &draft) &&
              (!glows || glow_survey(&sources, &draft, &glow)) && bricks_finish(&draft) &&
              (buffer_adopt_list(&pooled->words, &draft.words) ||
               report_no_memory(medium->scene->report));
    if (ok)
        pooled->facts = describe(&sources, &draft, glow);
    sources_free(&sources);
    draft_free(&draft);
    return ok;
}

static void release_pooled(void *pooled) {
    buffer_release(&((PooledGrid *)pooled)->words);
}

static Digest key_of(const Object *medium, bool glows) {
    Digest key = digest_number(sources_digest(medium), glows);
    const double heat[] = {
        object_word(medium, "blackbody"), object_word(medium, "temperature_scale"),
        object_number(medium, "temperature_scale"), object_has(medium, "temperature_offset"),
        object_number(medium, "temperature_offset")};
    return glows && medium_has_field(medium, FIELD_TEMPERATURE) ? digest_of(key, heat) : key;
}

// NULL after a report.
static PooledGrid *find_pooled(Cache *cache, const Object *medium, bool glows) {
    Digest key = key_of(medium, glows);
    PooledGrid *found = cache_find(cache, key), made = {0};
    if (!found && build(medium, glows, &made) &&
        !(found = cache_add(cache, key, &made, sizeof made, release_pooled)))
        report_set_no_memory(medium->scene->report);
    return found;
}

bool voxel_pool_add(VoxelPool *pool, Cache *cache, const Object *medium, bool glows,
                    VoxelFacts *facts) {
    PooledGrid *pooled = find_pooled(cache, medium, glows);
    if (!pooled)
        return false;
    MapValue *place = map_insert(&pool->first_of_grid, &pooled, sizeof(PooledGrid *));
    if (!place || (place->number == 0 && !list_push(&pool->grids, pooled)))
        return report_no_memory(medium->scene->report);
    if (place->number == 0) {
        place->number = pool->count + 1;
        pool->count += pooled->words.count;
    }
    if (!check_voxel_count(medium, pool->count))
        return false;
    uint32_t first = (uint32_t)place->number - 1;
    *facts = pooled->facts;
    facts->grid.first_word = first;
    facts->grid.table += first;
    facts->glow.record.first_heat += (int32_t)(first / ROW_WORDS);
    facts->glow.record.first_cell += (int32_t)(first / ROW_WORDS);
    return true;
}

static bool are_joined(const VoxelPool *pool) {
    const PooledGrid *first = pool->grids.items[0];
    size_t at = 0;
    for (size_t i = 0; i < pool->grids.count; i++) {
        const PooledGrid *grid = pool->grids.items[i];
        if (grid->words.storage != first->words.storage ||
            grid->words.items != first->words.items + at)
            return false;
        at += grid->words.count;
    }
    return at * sizeof(float) == storage_bytes(first->words.storage);
}

bool voxel_pool_finish(const VoxelPool *pool, Media *media) {
    if (pool->grids.count == 0)
        return true;
    if (are_joined(pool)) {
        buffer_share(&media->words, &pool->grids.items[0]->words);
        media->words.count = pool->count;
        return true;
    }
    if (!buffer_allocate(&media->words, pool->count))
        return false;
    float *next = media->words.items;
    for (size_t i = 0; i < pool->grids.count; i++) {
        PooledGrid *grid = pool->grids.items[i];
        size_t count = grid->words.count;
        memcpy(next, grid->words.items, count * sizeof(float));
        buffer_share(&grid->words, &media->words);
        grid->words.items = next;
        grid->words.count = count;
        next += count;
    }
    return true;
}

void voxel_pool_free(VoxelPool *pool) {
    list_free(&pool->grids);
    map_free(&pool->first_of_grid);
}
