#include "render/learning/audition.h"

// A pixel takes two stratified sets of this many samples, whose difference shows its noise.
enum { SAMPLES_IN_A_SET = 8, PIXELS_IN_A_BATCH = PATHS_IN_A_BATCH / (2 * SAMPLES_IN_A_SET) };

// No round of training has this number, so the tables have not seen these samples.
enum { AUDITION_ROUND = 15 };

// The time of a ray and its shading with what was learned, over that without.
#define LEARNED_RAY_COST 1.2

typedef struct {
    Engine *engine;
    const Kernel *kernel;
    Job plain, learned;
    const atomic_bool *is_cancelled;
    Audition *audition;
} AuditionRun;

typedef struct {
    double means[2];
} PixelSets;

// Returns the count of rays.
static uint64_t trace_sets(const Kernel *kernel, const Job *job, Workspace *space,
                           PixelSets pixels[PIXELS_IN_A_BATCH]) {
    Tally tally = kernel->render(space->kernel, job, space->ids, PATHS_IN_A_BATCH, space->samples);
    for (int i = 0; i < PATHS_IN_A_BATCH; i++) {
        const float *color = space->samples[i].color;
        double light = ((double)color[0] + color[1] + color[2]) / 3;
        pixels[i / (2 * SAMPLES_IN_A_SET)].means[i / SAMPLES_IN_A_SET % 2] +=
            isfinite(light) ? light / SAMPLES_IN_A_SET : 0;
    }
    return tally.rays;
}

static double relative_variance(PixelSets sets, double value) {
    double difference = (sets.means[0] - sets.means[1]) / value;
    return difference * difference;
}

static void try_batch(void *context, size_t number, int worker) {
    const AuditionRun *run = context;
    __auto_type batch = &run->audition->batches[number];
    if (batch->is_done || *run->is_cancelled)
        return;
    Workspace *space = run->engine->workspaces[worker];
    PixelSets plain[PIXELS_IN_A_BATCH] = {0}, learned[PIXELS_IN_A_BATCH] = {0};
    choose_samples(&run->plain.world->settings, AUDITION_ROUND, number, AUDITION_BATCHES,
                   2 * SAMPLES_IN_A_SET, space->ids);
    batch->plain.rays = trace_sets(run->kernel, &run->plain, space, plain);
    batch->learned.rays = trace_sets(run->kernel, &run->learned, space, learned);
    for (int i = 0; i < PIXELS_IN_A_BATCH; i++) {
        double sum =
            plain[i].means[0] + plain[i].means[1] + learned[i].means[0] + learned[i].means[1];
        double value = fmax(sum / 4, 0) + run->learned.learned->dark;
        batch->plain.variance += relative_variance(plain[i], value);
        batch->learned.variance += relative_variance(learned[i], value);
    }
    batch->is_done = true;
}

bool audition_run(Engine *engine, const Kernel *kernel, const Job *job, const Learned *learned,
                  const atomic_bool *is_cancelled, Audition *audition) {
    AuditionRun run = {engine, kernel, *job, *job, is_cancelled, audition};
    run.plain.learned = NULL;
    run.learned.learned = learned;
    pool_for(engine->pool, AUDITION_BATCHES, try_batch, &run);
    for (int i = 0; i < AUDITION_BATCHES; i++)
        if (!audition->batches[i].is_done)
            return false;
    return true;
}

static Score score_add(Score a, Score b) {
    return (Score){a.variance + b.variance, a.rays + b.rays};
}

bool audition_is_passed(const Audition *audition) {
    Score plain = {0}, learned = {0};
    for (int i = 0; i < AUDITION_BATCHES; i++) {
        plain = score_add(plain, audition->batches[i].plain);
        learned = score_add(learned, audition->batches[i].learned);
    }
    return learned.variance * (double)learned.rays * LEARNED_RAY_COST <
           plain.variance * (double)plain.rays;
}
