// Learns which lights each cell can see: of what kind, and which branches of the tree of lamps.
#include "render/learning/tables.h"

// Kinds of light.

typedef struct {
    float lamps, environment, suns;
    float samples; // That got through.
} KindSums;

// Leaves the light of each kind as its share.
static void settle_kinds(KindSums *own, const KindSums *parent) {
    const float samples_to_trust = 4;
    float all = own->lamps + own->environment + own->suns;
    float trust = all > 0 && isfinite(all) ? own->samples / (own->samples + samples_to_trust) : 0;
    KindSums mine = trust > 0
                        ? (KindSums){own->lamps / all, own->environment / all, own->suns / all}
                        : (KindSums){0};
    KindSums above = parent ? *parent : (KindSums){0};
    *own = (KindSums){above.lamps + trust * (mine.lamps - above.lamps),
                      above.environment + trust * (mine.environment - above.environment),
                      above.suns + trust * (mine.suns - above.suns)};
}

bool learn_light_kinds(const Evidence *evidence, Tables *tables) {
    const float most_share = 0.75f, least_to_sky = 0.125f;
    const Lights *lights = &evidence->world->lights;
    bool has_sky_and_sun = lights->environment.weight > 0 && lights->suns.count > 0;
    const Cells *cells = &tables->cells;
    KindSums *sums = calloc(cells->nodes.count, sizeof *sums);
    if (!sums)
        return false;
    FOR_STEPS (step, evidence->paths) {
        KindSums *own = &sums[step->node];
        *(step->source == SOURCE_ENVIRONMENT ? &own->environment
          : step->source == SOURCE_SUN       ? &own->suns
                                             : &own->lamps) += step->visible * evidence->to_unit;
        own->samples += (float)(step->visible > 0);
    }
    cells_sum_up(cells, (float *)sums, FLOATS_IN(KindSums));
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        KindSums *own = &sums[node];
        settle_kinds(own, parent == NO_PARENT ? NULL : &sums[parent]);
        if (cell < 0)
            continue;
        LearnedCell *record = &tables->records[cell];
        record->to_lamps = most_share * own->lamps;
        record->to_environment = most_share * own->environment;
        record->to_suns = most_share * own->suns;
        if (!evidence->is_last && has_sky_and_sun) // The sun would leave too few to find a window.
            record->to_environment = fmaxf(record->to_environment, least_to_sky);
        record->as_usual = 1 - record->to_lamps - record->to_environment - record->to_suns;
    }
    free(sums);
    return true;
}

// Lamps.

// For one child of a node of the lamps' tree.
typedef struct {
    float samples, unoccluded, visible;
} ChildSums;

static void add_lamp_sample(const Evidence *evidence, const Step *step, size_t rows,
                            ChildSums *sums) {
    const LampNode *nodes = evidence->world->lights.lamps.nodes.items;
    size_t row = 0;
    for (int32_t link = 0; link >= 0 && row < rows;) {
        const int32_t *first = nodes[link].first_lamp;
        size_t child =
            (step->source >= first[1]) + (step->source >= first[2]) + (step->source >= first[3]);
        ChildSums *own = &sums[LAMP_NODE_WIDTH * row + child];
        *own = (ChildSums){own->samples + 1, own->unoccluded + step->unoccluded * evidence->to_unit,
                           own->visible + step->visible * evidence->to_unit};
        link = nodes[link].link[child];
        row = LAMP_NODE_WIDTH * row + 1 + child;
    }
}

// Enough whole levels to tell the lamps apart, where there are few.
static size_t rows_for(size_t lamp_count) {
    size_t rows = 1;
    for (size_t reach = 2; reach < lamp_count && rows < MOST_LAMP_ROWS;
         reach *= LAMP_NODE_WIDTH - 1)
        rows = LAMP_NODE_WIDTH * rows + 1;
    return rows;
}

bool learn_lamps(const Evidence *evidence, Tables *tables) {
    const float samples_to_trust = 2, least_visibility = evidence->is_last ? 0.02f : 0.05f;
    const Cells *cells = &tables->cells;
    const Lamps *lamps = &evidence->world->lights.lamps;
    if (lamps->records.count < 2 || lamps->by_power.count > 0)
        return true;
    size_t rows = rows_for(lamps->records.count), width = LAMP_NODE_WIDTH * rows;
    size_t stride = width + LAMP_NODE_WIDTH;
    ChildSums *sums = calloc(cells->nodes.count * width, sizeof *sums);
    tables->learned.visibilities = tables->visibilities =
        malloc(cells->count * stride * sizeof(float));
    tables->learned.lamp_rows = (int32_t)rows;
    if (!sums || !tables->visibilities) {
        free(sums);
        return false;
    }
    FOR_STEPS (step, evidence->paths)
        if (step->unoccluded > 0 && step->source >= 0)
            add_lamp_sample(evidence, step, rows, sums + step->node * width);
    cells_sum_up(cells, (float *)sums, width * FLOATS_IN(ChildSums));

    for (size_t i = 0; i < cells->count * stride; i++)
        tables->visibilities[i] = 1;
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        for (size_t i = 0; i < width; i++) { // `visible` becomes a share.
            ChildSums *own = &sums[node * width + i];
            float above = parent == NO_PARENT ? 1 : sums[(size_t)parent * width + i].visible;
            float trust = own->samples / (own->samples + samples_to_trust);
            bool is_known = own->unoccluded > 0 && isfinite(own->unoccluded);
            own->visible =
                is_known ? above + trust * (own->visible / own->unoccluded - above) : above;
            if (cell >= 0)
                tables->visibilities[(size_t)cell * stride + i] =
                    fmaxf(own->visible, least_visibility);
        }
    }
    free(sums);
    return true;
}
