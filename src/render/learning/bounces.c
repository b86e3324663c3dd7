// Learns where each cell's bounces should go, and how many of them.
#include "base/system.h"
#include "render/learning/mixture.h"
#include "render/learning/tables.h"

// The shares of bounces that a cell may choose to take from what it has learned.
static const float bounce_shares[] = {0, 0.25f, 0.5f, 0.7f, 0.85f};
enum { SHARE_CHOICES = COUNT_OF(bounce_shares), TRAINING_CHOICE = 2 };

typedef struct {
    MixtureSums mixture;
    float squares[SHARE_CHOICES]; // What the light's would have been, with each share.
} BounceSums;

static void add_bounce(const Evidence *evidence, const Learned *learned, const Step *step,
                       bool is_latest, BounceSums *sums) {
    float light = bounce_light(evidence, step);
    mixture_add(learned, step, step->bounce, step->bounce_bin, light, &sums->mixture);
    for (int i = 0; is_latest && light > 0 && i < SHARE_CHOICES; i++) {
        float pdf =
            step->bsdf_pdf + bounce_shares[i] * step->matte * (step->learned_pdf - step->bsdf_pdf);
        sums->squares[i] += light * light * step->pdf / pdf;
    }
}

// Leaves `squares` relative to those of training.
static void settle_bounces(BounceSums *own, const BounceSums *parent) {
    mixture_settle(&own->mixture, parent ? &parent->mixture : NULL);
    float usual = own->squares[TRAINING_CHOICE];
    bool is_known = usual > 0 && isfinite(usual);
    for (int i = 0; i < SHARE_CHOICES; i++) {
        float inherited = parent ? parent->squares[i] : (float)(i != TRAINING_CHOICE) + 1;
        own->squares[i] = !is_known ? inherited
                          : parent  ? (own->squares[i] / usual + inherited) / 2
                                    : own->squares[i] / usual;
    }
}

static float best_share(const BounceSums *sums) {
    int best = TRAINING_CHOICE;
    for (int i = 0; i < SHARE_CHOICES; i++)
        best = sums->squares[i] < sums->squares[best] ? i : best;
    return bounce_shares[best];
}

bool learn_bounces(const Evidence *evidence, Tables *tables) {
    const Cells *cells = &tables->cells;
    BounceSums *sums = calloc(cells->nodes.count, sizeof *sums);
    tables->learned.bounces = tables->bounces =
        system_alloc_large(cells->count * sizeof *tables->bounces);
    if (!sums || !tables->bounces) {
        free(sums);
        return false;
    }
    FOR_STEPS (step, evidence->paths)
        if (step->matte > 0 && step->bsdf_pdf > 0)
            add_bounce(evidence, &tables->learned, step,
                       evidence->is_last && step->round == evidence->round, &sums[step->node]);
    cells_sum_up(cells, (float *)sums, FLOATS_IN(BounceSums));

    histogram_write_table(NULL, &tables->bounces[PLAIN_CELL]);
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node), cell = cell_of(cells, node);
        BounceSums *own = &sums[node];
        settle_bounces(own, parent == NO_PARENT ? NULL : &sums[parent]);
        if (cell < 0)
            continue;
        LearnedCell *record = &tables->records[cell];
        mixture_write(&own->mixture, &tables->bounces[cell], record->bounce_portal_shares);
        record->bounce_share = own->mixture.light > 0 ? best_share(own) : 0;
    }
    free(sums);
    return true;
}
