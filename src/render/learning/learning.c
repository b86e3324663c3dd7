#include "render/learning/learning.h"

// Round 0 has no paths, and makes tables that change nothing. The next is short, and tells whether
// to go on. Each of the others is twice as long as the last.
enum { SCOUTING_ROUND = 1, MOST_SCOUTING_BATCHES = 8, TRAINING_ROUNDS = 4 };

// Learning makes a sample cost about half as much again. It pays only where samples have this much
// relative variance, and if it cuts that by this factor even before paths branch.
#define LEAST_VARIANCE 1.5
#define LEAST_GAIN 1.2

// The paths of all the rounds.
enum { PATHS_FOR_A_PIXEL = 16, FEWEST_PATHS = 1 << 16, MOST_PATHS = 400000, MOST_STEPS = 1 << 21 };

// Paths with more rays than the first are fewer, so that training takes no longer. Those with more
// than the second spend their time in media or under surfaces, where nothing is learned.
enum { USUAL_RAYS = 16, MOST_RAYS = 100 };

// What is learned from fewer would steer paths away from light that they had not yet found.
enum { FEWEST_EFFECTIVE_PATHS = 10 };

// A smaller picture would need thousands of samples to repay any training.
enum { FEWEST_PIXELS = 16 * 16 + 1 };

static void tables_free(Tables *tables) {
    list_free(&tables->cells.nodes);
    free(tables->records);
    free(tables->bounces);
    free(tables->skies);
    free(tables->visibilities);
    *tables = (Tables){0};
}

typedef bool Learner(const Evidence *evidence, Tables *tables);

static bool learn_spots_and_bounces(const Evidence *evidence, Tables *tables) {
    return learn_hot_spots(evidence, tables) && learn_bounces(evidence, tables);
}

// They write to different members of the tables.
static Learner *const learners[] = {learn_spots_and_bounces, learn_sky, learn_lamps,
                                    learn_light_kinds};

typedef struct {
    const Evidence *evidence;
    Tables *tables;
    atomic_bool has_failed;
} Lesson;

static void run_learner(void *context, size_t number, int worker) {
    (void)worker;
    Lesson *lesson = context;
    if (!learners[number](lesson->evidence, lesson->tables))
        lesson->has_failed = true;
}

static bool fill_tables(const Evidence *evidence, Pool *pool, Tables *tables) {
    if (!(tables->records = calloc(tables->cells.count, sizeof *tables->records)))
        return false;
    tables->records[PLAIN_CELL].as_usual = 1;
    tables->learned = (Learned){tables->cells.nodes.items, tables->records};
    Lesson lesson = {evidence, tables};
    pool_for(pool, COUNT_OF(learners), run_learner, &lesson);
    return !lesson.has_failed;
}

// Too few paths find such a scene's light to tell how much learning gains. Branching always does.
static bool is_very_noisy(Noise noise) {
    return noise.common_variance > 2 * LEAST_VARIANCE || noise.lucky_share > 0.25;
}

// Makes new tables from the paths so far, or else ends the training.
static bool learn(const World *world, Pool *pool, Training *training) {
    Tables *tables = &training->tables;
    const TrainingPaths *paths = &training->paths;
    tables_free(tables);
    double mean = mean_light(paths);
    Evidence evidence = {
        world, paths, .to_unit = mean > 0 ? (float)clamp(1 / mean, 0x1p-100, 0x1p100) : 1,
        .round = training->round, .is_last = training->round == SCOUTING_ROUND + TRAINING_ROUNDS};
    NodeLight *light = NULL;
    if (!cells_build(paths, pool, &tables->cells) ||
        !(evidence.light = light = measure_light(paths, &tables->cells, evidence.to_unit)))
        return false;
    Noise noise = measure_noise(&evidence);
    if (training->round == SCOUTING_ROUND) {
        training->plain_noise = noise;
        // If no path has found any light, there may be some that is rarer still.
        training->is_hard = is_very_noisy(noise) || (mean == 0 && training->steps_for_a_path > 0);
        training->is_done = (!training->is_hard && noise.common_variance < LEAST_VARIANCE) ||
                            training->rays_for_a_path > MOST_RAYS;
    } else if (evidence.is_last) {
        training->is_done = true;
        training->is_useful = effective_paths(paths) >= FEWEST_EFFECTIVE_PATHS &&
                              (training->is_hard || LEAST_GAIN * noise.common_variance <
                                                        training->plain_noise.common_variance);
    }
    bool ok = (training->is_done && !training->is_useful) || fill_tables(&evidence, pool, tables);
    if (ok && training->is_useful)
        learn_branching(&evidence, noise, tables);
    free(light);
    return ok;
}

static uint32_t batches_in_round(const Settings *settings, const Training *training) {
    if (training->round == SCOUTING_ROUND)
        return (uint32_t)clamp(2.0 * settings->width * settings->height / PATHS_IN_A_BATCH, 1,
                               MOST_SCOUTING_BATCHES);
    double paths = clamp((double)PATHS_FOR_A_PIXEL * settings->width * settings->height,
                         FEWEST_PATHS, MOST_PATHS);
    paths *= fmin(USUAL_RAYS / training->rays_for_a_path, 1);
    paths = fmin(paths, MOST_STEPS / training->steps_for_a_path);
    return (uint32_t)ceil(
        ldexp(paths / PATHS_IN_A_BATCH, (int)training->round - SCOUTING_ROUND - 1) /
        ((1 << TRAINING_ROUNDS) - 1));
}

static PathsOutcome run_round(Engine *engine, const Kernel *kernel, Job job,
                              const atomic_bool *is_cancelled, Training *training) {
    TrainingPaths *paths = &training->paths;
    if (training->round > 0) {
        bool is_started =
            paths->count > 0 && paths->items[paths->count - 1].round == training->round;
        if (!is_started && !paths_add_round(paths, training->round,
                                            batches_in_round(&job.world->settings, training)))
            return PATHS_OUT_OF_MEMORY;
        job.learned = &training->tables.learned;
        PathsOutcome outcome = paths_trace(engine, kernel, &job, is_cancelled, paths);
        if (outcome != PATHS_DONE)
            return outcome;
        paths_forget_before(paths, training->round - 1);
    }
    for (size_t i = 0; training->round == SCOUTING_ROUND && i < paths->count; i++) {
        double path_count = (double)paths->count * PATHS_IN_A_BATCH;
        training->steps_for_a_path += paths->items[i].count / path_count;
        training->rays_for_a_path += (double)paths->items[i].rays / path_count;
    }
    if (!learn(job.world, engine->pool, training))
        return PATHS_OUT_OF_MEMORY;
    training->round++;
    return PATHS_DONE;
}

static bool may_learn(const World *world) {
    const Settings *settings = &world->settings;
    return settings->learns && settings->integrator == INTEGRATOR_PATH && settings->bounces > 0 &&
           !world->lights.is_empty && settings->width * settings->height >= FEWEST_PIXELS;
}

PathsOutcome training_run(Engine *engine, const Kernel *kernel, const atomic_bool *is_cancelled,
                          Training *training, Job *job) {
    PathsOutcome outcome = PATHS_DONE;
    training->is_done |= !may_learn(job->world);
    while (outcome == PATHS_DONE && !training->is_done)
        outcome = run_round(engine, kernel, *job, is_cancelled, training);
    if (outcome == PATHS_OUT_OF_MEMORY)
        training_free(training);
    if (training->is_done) {
        paths_free(&training->paths);
        if (!training->is_useful)
            tables_free(&training->tables);
    }
    job->learned = training_result(training);
    return outcome;
}

const Learned *training_result(const Training *training) {
    return training->is_useful ? &training->tables.learned : NULL;
}

void training_free(Training *training) {
    paths_free(&training->paths);
    tables_free(&training->tables);
    *training = (Training){0};
}
