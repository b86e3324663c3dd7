// Measures the light that leaves each cell, and from that, where paths should branch or end.
#include "render/learning/tables.h"

// A pixel counts as at least this share of the picture's mean, so that dark ones are not
// overworked.
#define DARK_SHARE 0.33

// A pair of paths is lucky if it has more relative variance than this.
#define LUCKY_VARIANCE 400

// Branching may give paths this many times as many vertices, over the whole picture.
#define MOST_GROWTH 4

double mean_light(const TrainingPaths *paths) {
    double sum = 0, count = 0;
    FOR_STEPS (step, paths) {
        sum += step->is_first ? light_brought(step) : 0;
        count += step->is_first;
    }
    return count > 0 ? sum / count : 0;
}

double effective_paths(const TrainingPaths *paths) {
    double sum = 0, squares = 0;
    FOR_STEPS (step, paths) {
        double light = step->is_first ? light_brought(step) : 0;
        sum += light;
        squares += light * light;
    }
    return squares > 0 ? sum * sum / squares : 0;
}

NodeLight *measure_light(const TrainingPaths *paths, const Cells *cells, float to_unit) {
    const float own_share = 0.7f;
    NodeLight *light = calloc(cells->nodes.count, sizeof *light);
    if (!light)
        return NULL;
    FOR_STEPS (step, paths) {
        NodeLight *own = &light[step->node];
        float direct = step->direct * to_unit, indirect = step->indirect * to_unit;
        *own = (NodeLight){own->count + 1, own->direct + direct, own->indirect + indirect,
                           own->all_squares + (direct + indirect) * (direct + indirect),
                           own->indirect_squares + indirect * indirect};
    }
    cells_sum_up(cells, (float *)light, FLOATS_IN(NodeLight));
    for (size_t node = 0; node < cells->nodes.count; node++) {
        int32_t parent = parent_of(cells, node);
        NodeLight *own = &light[node], above = parent == NO_PARENT ? (NodeLight){0} : light[parent];
        float share = own->count == 0 ? 0 : parent == NO_PARENT ? 1 : own_share;
        float mine = own->count > 0 ? share / own->count : 0, theirs = 1 - share;
        *own = (NodeLight){own->count, mine * own->direct + theirs * above.direct,
                           mine * own->indirect + theirs * above.indirect,
                           mine * own->all_squares + theirs * above.all_squares,
                           mine * own->indirect_squares + theirs * above.indirect_squares};
    }
    return light;
}

Noise measure_noise(const Evidence *evidence) {
    Noise noise = {0};
    double count = 0, light = 0, relative_light = 0;
    FOR_STEPS (step, evidence->paths) {
        if (!step->is_first || step->round != evidence->round)
            continue;
        const NodeLight *cell = &evidence->light[step->node];
        double own = light_brought(step);
        double likely = step->throughput * (cell->direct + cell->indirect) + DARK_SHARE;
        double difference = (own - step->twin_light) * evidence->to_unit / likely;
        double variance = step->matte > LEAST_MATTE ? difference * difference / 2 : 0;
        noise.variance += variance;
        noise.common_variance += fmin(variance, LUCKY_VARIANCE);
        if (step->side == MEDIUM_SIDE)
            noise.medium_variance += fmin(variance, LUCKY_VARIANCE);
        else if (variance > LUCKY_VARIANCE)
            noise.lucky_share += own;
        if (step->matte > LEAST_MATTE)
            noise.bounced_share += step->throughput * (step->indirect - step->emitted) / likely;
        light += own;
        relative_light += own / likely;
        count++;
    }
    return light > 0 ? (Noise){noise.variance / count, noise.common_variance / count,
                               noise.medium_variance / count, noise.lucky_share / light,
                               noise.bounced_share / relative_light}
                     : (Noise){0};
}

// About how many times more vertices the training paths would have had, if they had branched.
static double growth_by_branching(const TrainingPaths *paths, const Tables *tables) {
    const double most_branches = pow(MOST_BRANCHES, DEEPEST_FORKS);
    double plain = 0, branched = 0;
    FOR_STEPS (first, paths) {
        double pixel = 0, branches = 1;
        for (const Step *step = first; first->is_first; step += step->next) {
            const LearnedCell *cell = &tables->records[cell_of(&tables->cells, step->node)];
            if (step == first)
                pixel = (double)step->throughput * cell->radiance + tables->learned.dark;
            if (step->matte > LEAST_MATTE)
                branches =
                    fmax(branches, fmin(step->throughput / pixel * cell->branching, most_branches));
            plain++;
            branched += branches;
            if (step->next == NO_STEP)
                break;
        }
    }
    return plain > 0 ? branched / plain : 1;
}

// One very bright training path can make every cell seem worth many branches.
static void limit_growth(const TrainingPaths *paths, Tables *tables) {
    for (int i = 0; i < 32 && growth_by_branching(paths, tables) > MOST_GROWTH; i++)
        for (size_t cell = 0; cell < tables->cells.count; cell++) {
            tables->records[cell].branching /= 2;
            tables->records[cell].survival /= 2;
        }
}

// A path is worth effort in proportion to what it is likely to add to its pixel (Vorba and Křivánek
// 2016), or better, to the noise that it adds (Rath et al. 2022). The second is the harder to
// measure, so this takes the geometric mean of the two. The factors gave the least time to equal
// error in rooms.
void learn_branching(const Evidence *evidence, Noise noise, Tables *tables) {
    const double branching = 0.8, survival = 2.5, least_variance = 0.1;
    const Cells *cells = &tables->cells;
    double variance = fmax(noise.variance, least_variance), unit = 1 / evidence->to_unit;
    for (size_t node = 0; node < cells->nodes.count; node++) {
        if (cell_of(cells, node) < 0)
            continue;
        const NodeLight *light = &evidence->light[node];
        LearnedCell *record = &tables->records[cell_of(cells, node)];
        double all = light->direct + light->indirect;
        record->radiance = (float)(unit * all);
        record->branching =
            (float)(unit * branching * sqrt(all * sqrt(light->all_squares / variance)));
        record->survival =
            (float)(unit * survival *
                    sqrt(light->indirect * sqrt(light->indirect_squares / variance)));
    }
    tables->learned.dark = (float)(unit * DARK_SHARE);
    limit_growth(evidence->paths, tables);
}
