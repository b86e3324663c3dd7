#include "render/photons/caustics.h"

#include <float.h>

// Paths bring the light of a caustic up to this many times white.
#define LIMIT_IN_WHITES 8

// A surface typically shows this share of white.
#define TYPICAL_ALBEDO 0.5

// Photons are worth their time if they spare paths this much variance, in whites squared. It is
// about what all other light has.
#define LEAST_VARIANCE_SPARED 0.25

// Photons for each sample of the whole picture, where all its light is caustic. They then cost a
// little less than the paths do.
#define MOST_PHOTONS_FOR_A_PIXEL 0.75

// The radius in the first round, in pixels. A larger one gives less noise, but noise that
// neighbouring pixels share, which a denoiser takes for detail.
#define FIRST_RADIUS 0.75

// One photon adds at most this many whites to a sample, unless it would be wider than the share of
// the view's width below.
#define BRIGHTEST_PHOTON 16
#define WIDEST_PHOTON (1.0 / 16)

enum { MOST_PHOTONS_KEPT = 1 << 20, FEWEST_PHOTONS = 4096 };      // In a round.
enum { SHORTEST_ROUND = 2, FIRST_ROUND = 4, LONGEST_ROUND = 64 }; // In samples.
enum { FEWEST_SCOUTS = 2, MOST_SCOUTS = 16, TRAINING_VOLLEYS = 3, MOST_TRAINING_PHOTONS = 1 << 16 };

// Rounds take their first sample, over SHORTEST_ROUND, as their key. Others come after those.
enum {
    FIRST_TRAINING_KEY = 1 << 24,
    APART_KEY = FIRST_TRAINING_KEY + MOST_SCOUTS + TRAINING_VOLLEYS
};

// Photons within this many times the spread of the view have found it.
#define NEAR_VIEW 1.5

// Planning.

static float environment_peak(const Environment *sky) {
    if (sky->form == ENVIRONMENT_PANORAMA)
        return sky->panorama.peak * sky->panorama.scale;
    return sky->form == ENVIRONMENT_NONE ? 0
                                         : (float)fmax(vec3_largest(vec3_load(sky->bottom)),
                                                       vec3_largest(vec3_load(sky->top)));
}

static bool has_delta_light(const Lights *lights) {
    bool has = lights->suns.count > 0 && lights->suns.items[lights->suns.count - 1].depth == 0;
    for (size_t i = 0; i < lights->lamps.records.count && !has; i++)
        has = lights->lamps.records.items[i].flags & LAMP_PUNCTUAL;
    return has;
}

// Infinite if some light has no size, or if a texture keeps its radiance from being known.
static double peak_radiance(const Lights *lights) {
    double peak = has_delta_light(lights) ? INFINITY : environment_peak(&lights->environment);
    for (size_t i = 0; i < lights->suns.count; i++)
        peak = fmax(peak, vec3_largest(vec3_load(lights->suns.items[i].radiance)));
    for (size_t i = 0; i < lights->lamps.records.count && peak < INFINITY; i++) {
        const Lamp *lamp = &lights->lamps.records.items[i];
        if (lamp->flags & LAMP_GLOWING) // It gives no photons.
            continue;
        peak = lamp->flags & LAMP_TEXTURED ? INFINITY
                                           : fmax(peak, vec3_largest(vec3_load(lamp->radiance)));
    }
    return peak;
}

// `caustic_light` is what photons add to the picture's mean.
static void set_white(const World *world, double caustic_light, Caustics *caustics) {
    const double least_cover = 0.01;
    const Importance *importance = &caustics->importance;
    caustics->white = (importance->brightness + caustic_light) /
                      (TYPICAL_ALBEDO * fmax(importance->cover, least_cover));
    Volley *volley = &caustics->volley;
    volley->radiance_limit = (float)clamp(LIMIT_IN_WHITES * caustics->white, FLT_MIN, FLT_MAX);
    volley->skips_environment =
        environment_peak(&world->lights.environment) <= volley->radiance_limit;
}

// What a volley's photons come to, over the whole picture.
typedef struct {
    double light;
    double noise;           // The root mean square of what one photon makes of their value.
    double variance_spared; // Paths would find the same light in samples as bright as its source.
} Yield;

static Yield weigh_volley(const Caustics *caustics, double *values) {
    const Volley *volley = &caustics->volley;
    Yield yield = {0};
    for (const PhotonRun *run = volley->runs.items; run < volley->runs.items + volley->runs.count;
         run++) {
        FOR_RUN (photon, volley, run) {
            Worth worth = photon_worth(&caustics->importance, photon);
            values[photon->start] += worth.value;
            yield.light += worth.light;
            yield.variance_spared += worth.value * volley->radiance_limit / photon->path_share;
        }
    }
    for (uint32_t i = 0; i < volley->count; i++)
        yield.noise += values[i] * values[i];
    yield.noise = sqrt(yield.noise * volley->count);
    return yield;
}

static double distance_from_view(const Importance *view, const Photon *photon) {
    double distance = vec3_length(vec3_sub(vec3_load(photon->point), view->center));
    return isnan(distance) ? INFINITY : distance;
}

// In a close-up, so few photons land in view that they teach nothing. Those that land nearest are
// then given as much worth again as all have, which draws the next volley nearer. Returns how far
// from the view those are.
static double reward_nearest(const Caustics *caustics, double *values) {
    enum { NEAREST = 48 };
    const Volley *volley = &caustics->volley;
    const Importance *view = &caustics->importance;
    size_t count = volley->photons.count;
    double least[NEAREST], worth = 0; // In rising order.
    for (size_t i = 0; i < count; i++) {
        double distance = distance_from_view(view, &volley->photons.items[i]);
        size_t place = i < NEAREST ? i : NEAREST - 1;
        if (i >= NEAREST && distance >= least[place])
            continue;
        for (; place > 0 && least[place - 1] > distance; place--)
            least[place] = least[place - 1];
        least[place] = distance;
    }
    double reach = count > 0 ? least[(count < NEAREST ? count : NEAREST) - 1] : 0;
    if (reach <= NEAR_VIEW * view->spread)
        return reach;
    for (uint32_t i = 0; i < volley->count; i++)
        worth += values[i];
    for (size_t i = 0; i < count; i++)
        if (distance_from_view(view, &volley->photons.items[i]) <= reach)
            values[volley->photons.items[i].start] += worth / NEAREST;
    return reach;
}

// What training has found so far.
typedef struct {
    uint32_t volleys;
    Yield yield;  // Of the last,
    double reach; // and how near the view it came, if it was looking for the view.
    PhotonFindings found;
} Progress;

static bool train_once(Engine *engine, const Kernel *kernel, const Job *job, uint32_t photon_count,
                       bool looks_for_view, Caustics *caustics, Progress *training) {
    Volley *volley = &caustics->volley;
    volley_clear(volley);
    volley->key = FIRST_TRAINING_KEY + training->volleys++;
    volley->count = photon_count;
    double *values = calloc(volley->count, sizeof *values);
    bool ok =
        values && volley_shoot(engine, kernel, job, &caustics->aim, NULL, volley) == WORK_DONE;
    if (ok) {
        training->yield = weigh_volley(caustics, values);
        training->reach = looks_for_view ? reward_nearest(caustics, values) : 0;
        set_white(job->world, training->yield.light, caustics);
        ok = aim_learn(&caustics->aim, values, volley->count, volley->key);
    }
    for (size_t i = 0; ok && i < volley->runs.count; i++) {
        training->found.in_solids += volley->runs.items[i].found.in_solids;
        training->found.copies += volley->runs.items[i].found.copies;
    }
    free(values);
    return ok;
}

static bool is_worth_photons(const Caustics *caustics, Yield yield) {
    return yield.variance_spared >
           LEAST_VARIANCE_SPARED * caustics->white * caustics->white * caustics->importance.cover;
}

// In proportion to their noise, photons would give the least mean error for the time. By its root,
// a small caustic is nearly as clean as a large one. The mean with their light holds back where few
// of them come to anything.
static void set_budget(Yield yield, Caustics *caustics) {
    const Importance *importance = &caustics->importance;
    double share =
        yield.light > 0
            ? fmin(sqrt(yield.noise * yield.light) / (importance->brightness + yield.light), 1)
            : 0;
    double kept_for_each = (double)caustics->volley.photons.count / caustics->volley.count;
    caustics->photons_for_a_sample =
        MOST_PHOTONS_FOR_A_PIXEL * importance->pixels * importance->cover * sqrt(share);
    caustics->most_photons = MOST_PHOTONS_KEPT / fmax(kept_for_each, 1);
}

// Small volleys, for as long as they come nearer to the view.
static bool scout(Engine *engine, const Kernel *kernel, const Job *job, Caustics *caustics,
                  Progress *training) {
    const double least_approach = 0.7;
    double before;
    do {
        before = training->volleys > 0 ? training->reach : INFINITY;
        if (!train_once(engine, kernel, job, FEWEST_PHOTONS, true, caustics, training))
            return false;
    } while (training->volleys < FEWEST_SCOUTS ||
             (training->volleys < MOST_SCOUTS && training->reach < least_approach * before &&
              training->reach > NEAR_VIEW * caustics->importance.spread));
    return true;
}

// A rough look comes first, since it often shows that there is nothing to find.
static bool train(Engine *engine, const Kernel *kernel, const Job *job, Caustics *caustics) {
    Volley *volley = &caustics->volley;
    volley->checks = (PhotonChecks){job->world->lights.lamps.records.count > 0, true};
    Progress training = {0};
    if (!scout(engine, kernel, job, caustics, &training))
        return false;
    // Paths could never make up for what that look missed of a light with no size.
    bool is_promising = is_worth_photons(caustics, training.yield);
    if (!is_promising && !has_delta_light(&job->world->lights))
        return true;

    set_budget(training.yield, caustics);
    uint32_t count =
        (uint32_t)clamp(caustics->photons_for_a_sample, 2 * FEWEST_PHOTONS, MOST_TRAINING_PHOTONS);
    bool ok = importance_survey(engine, kernel, job, MOST_SURVEY_ROUNDS, &caustics->importance);
    for (int i = 0; ok && i < TRAINING_VOLLEYS; i++)
        ok = train_once(engine, kernel, job, count, false, caustics, &training);
    // Rounding makes a few starts at an edge seem to be on a copy.
    volley->checks =
        (PhotonChecks){training.found.in_solids > 0, training.found.copies > count / 1000};
    caustics->has_photons = ok && (is_promising || is_worth_photons(caustics, training.yield));
    set_budget(training.yield, caustics);
    return ok;
}

static bool may_have_caustics(const World *world) {
    const Settings *settings = &world->settings;
    return settings->uses_photons && settings->integrator == INTEGRATOR_PATH &&
           settings->bounces > 1 && (world->materials.all_flags & MAY_FOCUS) &&
           !world->lights.is_empty;
}

static bool plan(Engine *engine, const Kernel *kernel, const Job *job, Caustics *caustics) {
    const World *world = job->world;
    if (!may_have_caustics(world))
        return true;
    importance_glance(engine, kernel, job, &caustics->importance);
    set_white(world, 0, caustics);
    // Photons would take too little from the paths of a light that is not far over the limit.
    if (peak_radiance(&world->lights) <= 4.0 * caustics->volley.radiance_limit)
        return true;
    return importance_survey(engine, kernel, job, 1, &caustics->importance) &&
           aim_create(world, &caustics->importance, &caustics->aim) &&
           (caustics->aim.targets.count == 0 || train(engine, kernel, job, caustics));
}

bool caustics_plan(Engine *engine, const Kernel *kernel, const Job *job, Caustics *caustics) {
    if (caustics->is_planned)
        return true;
    bool ok = plan(engine, kernel, job, caustics);
    if (!caustics->has_photons)
        caustics_free(caustics);
    caustics->is_planned = ok;
    return ok;
}

// Rounds.

// Rounds grow as far as memory allows, so that more paths meet each photon. The first are short,
// since adaptive sampling sees the photons' noise only by comparing rounds.
PhotonRound caustics_round_at(const Caustics *caustics, uint32_t sample) {
    uint32_t length = FIRST_ROUND;
    for (uint32_t from = 2 * FIRST_ROUND; sample >= from && length < LONGEST_ROUND; from *= 4)
        length *= 2;
    while (length > SHORTEST_ROUND &&
           length * caustics->photons_for_a_sample > caustics->most_photons)
        length /= 2;
    uint32_t first = sample / length * length;
    double count =
        clamp(length * caustics->photons_for_a_sample, FEWEST_PHOTONS, caustics->most_photons);
    return (PhotonRound){first, first + length, first / SHORTEST_ROUND, (uint32_t)count};
}

PhotonRound caustics_round_apart(uint32_t photon_count) {
    return (PhotonRound){0, FIRST_ROUND, APART_KEY, photon_count};
}

// The radius falls as the sixth root of the samples, at which bias and noise fall alike.
// Neighbouring wavelengths are told apart more finely at the same rate.
static bool build_map(const Job *job, PhotonRound round, Pool *pool, Caustics *caustics) {
    const int first_group_bits = 2, most_group_bits = 7;
    double shrink = sqrt(cbrt(FIRST_ROUND / fmax(round.end, FIRST_ROUND)));
    // Where memory allows a round fewer photons than one sample needs, each must cover more of it.
    double scarcity = fmax(caustics->photons_for_a_sample / round.photon_count, 1);
    RadiusRule rule = {&caustics->importance, FIRST_RADIUS * sqrt(scarcity) * shrink};
    rule.widest = WIDEST_PHOTON * shrink;
    rule.brightest = BRIGHTEST_PHOTON * caustics->white / shrink;
    int group_bits = (int)fmin(first_group_bits - log2(shrink), most_group_bits);
    return photon_grids_build(&caustics->volley, &rule,
                              job->world->settings.is_spectral ? group_bits : 0, pool,
                              &caustics->grids);
}

WorkOutcome caustics_shoot(Engine *engine, const Kernel *kernel, PhotonRound round,
                           const atomic_bool *is_cancelled, Caustics *caustics, Job *job) {
    Volley *volley = &caustics->volley;
    job->photons = NULL;
    if (!caustics->has_photons)
        return WORK_DONE;
    if (volley->key != round.key || volley->count != round.photon_count) {
        volley_clear(volley);
        volley->key = round.key;
        volley->count = round.photon_count;
        caustics->has_map = false;
    }
    if (!caustics->has_map) {
        WorkOutcome outcome =
            volley_shoot(engine, kernel, job, &caustics->aim, is_cancelled, volley);
        if (outcome != WORK_DONE)
            return outcome;
        if (!build_map(job, round, engine->pool, caustics))
            return WORK_OUT_OF_MEMORY;
    }
    caustics->has_map = true;
    job->photons = &caustics->grids.map;
    return WORK_DONE;
}

void caustics_drop_photons(Caustics *caustics) {
    volley_free(&caustics->volley);
    photon_grids_free(&caustics->grids);
    caustics->has_map = false;
}

void caustics_free(Caustics *caustics) {
    caustics_drop_photons(caustics);
    aim_free(&caustics->aim);
    importance_free(&caustics->importance);
    *caustics = (Caustics){0};
}
