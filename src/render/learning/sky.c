// Learns where each cell can see the sky.
#include "base/system.h"
#include "render/learning/mixture.h"
#include "render/learning/tables.h"

typedef struct {
    MixtureSums mixture;
    float visible, unoccluded;
} SkySums;

static void add_sky_sample(const Evidence *evidence, const Learned *learned, const Step *step,
                           SkySums *sums) {
    if (step->unoccluded == 0 || step->source != SOURCE_ENVIRONMENT || step->light_weight < 1e-6f)
        return;
    float to_whole = evidence->to_unit / step->light_weight;
    sums->visible += step->visible * to_whole;
    sums->unoccluded += step->unoccluded * to_whole;
    mixture_add(learned, step, step->to_light, step->sky_bin, step->visible * to_whole,
                &sums->mixture);
}

bool learn_sky(const Evidence *evidence, Tables *tables) {
    const float most_share = 0.8f;
    const Cells *cells = &tables->cells;
    if (evidence->world->lights.environment.weight == 0)
        return true;
    SkySums *sums = calloc(cells->nodes.count, sizeof *sums);
    tables->learned.skies = tables->skies =
        system_alloc_large(cells->count * sizeof *tables->skies);
    if (!sums || !tables->skies) {
        free(sums);
        return false;
    }
    FOR_STEPS (step, evidence->paths)
        add_sky_sample(evidence, &tables->learned, step, &sums[step->node]);
    cells_sum_up(cells, (float *)sums, FLOATS_IN(SkySums));

    histogram_write_table(NULL, &tables->skies[PLAIN_CELL]);
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        SkySums *own = &sums[node], *above = parent == NO_PARENT ? NULL : &sums[parent];
        double openness = own->unoccluded > 0 ? own->visible / own->unoccluded : 0;
        mixture_settle(&own->mixture, above ? &above->mixture : NULL);
        if (cell < 0)
            continue;
        LearnedCell *record = &tables->records[cell];
        mixture_write(&own->mixture, &tables->skies[cell], record->sky_portal_shares);
        // Under a sky that is mostly open, its own table is finer.
        if (own->mixture.light > 0)
            record->sky_share = most_share * (float)clamp(2 - 3 * openness, 0, 1);
    }
    free(sums);
    return true;
}
