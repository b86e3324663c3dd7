#include "compile/dicing/budget.h"

#include "base/limits.h"

// What dicing by one gauge has been found to add.
typedef struct {
    double triangles;
    bool is_exact; // Otherwise it gave up, and there are more.
} Cost;

static void release_cost(void *cost) {
    (void)cost;
}

static Digest key_of(const DicingJob *job) {
    return digest_of(job->recipe, job->order.gauge);
}

static void discard_mesh(DicingJob *job) {
    arena_free(&job->arena);
    job->arena = (Arena){.shares_no_blocks = true};
    job->is_made = false;
}

static DiceOutcome make_mesh(DicingJob *job, double most, Pool *pool, double *added) {
    DiceOutcome outcome = dice(&job->order, most, pool, &job->arena, &job->mesh, added);
    job->is_made = outcome == DICED;
    return outcome;
}

// A surface that is only smoothed needs few triangles for each of its cage's, even from close by.
// But halving cuts a face that is a mere needle as finely across as along, and only a coarser gauge
// helps that, so it is not left to spend the whole budget first.
static double most_worth_trying(const DicingJob *job) {
    const double for_any_cage = 1 << 19, for_each_triangle = 1 << 12;
    return job->follows_view && job->order.gauge.spares_flats
               ? for_any_cage + for_each_triangle * job->cage->triangle_count
               : INFINITY;
}

// Takes the job's triangles from those that are `left`.
static DiceOutcome spend(DicingJob *job, Cache *cache, Pool *pool, double *left) {
    Digest key = digest_text(key_of(job), "cost");
    Cost *cost = cache_find(cache, key);
    if (!cost && !(cost = cache_add(cache, key, &(Cost){-1}, sizeof *cost, release_cost))) {
        report_set_no_memory(job->order.shape->scene->report);
        return DICING_FAILED;
    }
    double most = fmin(*left / job->copies, most_worth_trying(job)), added;
    if (!cost->is_exact && cost->triangles < most) {
        DiceOutcome outcome = make_mesh(job, most, pool, &added);
        if (outcome == DICING_FAILED)
            return outcome;
        *cost = (Cost){outcome == DICED ? added : most, outcome == DICED};
    }
    if (!cost->is_exact || cost->triangles > most)
        return DICED_TOO_FINELY;
    *left = fmax(*left - cost->triangles * job->copies, 0);
    return DICED;
}

static bool dice_by_own_gauges(DicingJob *jobs, size_t count, Cache *cache, Pool *pool,
                               double *left) {
    double expected = 0;
    for (DicingJob *job = jobs; job < jobs + count; job++) {
        if (!job->follows_view)
            expected += job->copies * demand_at(gauge_estimate(&job->order.gauge, job->cage), 1);
        if (expected > *left)
            return dice_refuse(job->order.shape);
    }
    for (DicingJob *job = jobs; job < jobs + count; job++) {
        DiceOutcome outcome = job->follows_view ? DICED : spend(job, cache, pool, left);
        if (outcome != DICED)
            return outcome == DICED_TOO_FINELY && dice_refuse(job->order.shape);
    }
    return true;
}

// Coarseness goes in steps, so that a small edit seldom dices all shapes again.
static double coarseness_at(int step) {
    return exp2(step / 4.0);
}

static int estimate_step(const DicingJob *jobs, size_t count, double budget) {
    const double safe_share = 0.9;
    const int last_step = 1000;
    Demand sum = {0};
    for (const DicingJob *job = jobs; job < jobs + count; job++) {
        Demand one = job->follows_view ? gauge_estimate(&job->order.gauge, job->cage) : (Demand){0};
        sum = (Demand){sum.by_area + job->copies * one.by_area,
                       sum.by_length + job->copies * one.by_length};
    }
    int step = 0;
    while (step < last_step && demand_at(sum, coarseness_at(step)) > safe_share * budget)
        step++;
    return step;
}

static DiceOutcome try_coarseness(DicingJob *jobs, size_t count, double coarseness, double budget,
                                  Cache *cache, Pool *pool) {
    for (DicingJob *job = jobs; job < jobs + count; job++) {
        if (job->follows_view) {
            discard_mesh(job);
            job->order.gauge.coarseness = coarseness;
        }
    }
    DiceOutcome outcome = DICED;
    for (DicingJob *job = jobs; outcome == DICED && job < jobs + count; job++)
        if (job->follows_view)
            outcome = spend(job, cache, pool, &budget);
    return outcome;
}

// It ends, since a gauge that is coarse enough adds nothing.
static bool dice_by_view(DicingJob *jobs, size_t count, double budget, Cache *cache, Pool *pool) {
    const double noticeable = 2;
    int step = estimate_step(jobs, count, budget);
    DiceOutcome outcome;
    for (int stride = 1; (outcome = try_coarseness(jobs, count, coarseness_at(step), budget, cache,
                                                   pool)) == DICED_TOO_FINELY;
         stride++)
        step += stride;
    if (outcome == DICED && coarseness_at(step) >= noticeable)
        report_notice(jobs->order.shape->scene->report, NOWHERE,
                      "subdivided and displaced shapes are much coarser than render.dicing_rate "
                      "asks, to stay within %.0f triangles; raise render.dicing_budget for more "
                      "detail",
                      budget);
    return outcome == DICED;
}

static bool find_result(DicingJob *job, Cache *cache, Pool *pool) {
    if ((job->result = cache_find(cache, key_of(job))))
        return true;
    if (!job->is_made && make_mesh(job, INFINITY, pool, &(double){0}) != DICED)
        return false;
    job->result = shape_data_adopt(cache, key_of(job), &job->mesh, &job->arena);
    return job->result || report_no_memory(job->order.shape->scene->report);
}

bool budget_dice(DicingJob *jobs, size_t count, double budget, Cache *cache, Pool *pool) {
    for (size_t i = 0; i < count; i++)
        discard_mesh(&jobs[i]);
    double left = MOST_GENERATED_TRIANGLES;
    bool ok = dice_by_own_gauges(jobs, count, cache, pool, &left) &&
              dice_by_view(jobs, count, fmin(budget, left), cache, pool);
    for (size_t i = 0; i < count; i++) {
        ok = ok && find_result(&jobs[i], cache, pool);
        discard_mesh(&jobs[i]);
    }
    return ok;
}
