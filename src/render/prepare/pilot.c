#include "render/prepare/pilot.h"

#include <float.h>
#include <string.h>

#include "base/sort.h"
#include "render/prepare/metering.h"

// A round has a sample in each cell of the grid. An adaptive render takes at least the fewest, and
// more for a large picture.
enum { FEWEST_ROUNDS = 8, MOST_ROUNDS = 64, PIXELS_FOR_A_SAMPLE = 16 };

// The bounds on least_samples, for a pixel and for the picture.
enum { MOST_FOR_A_PIXEL = 8192, MOST_FOR_THE_PICTURE = 1 << 27 };

// A sample's light, by its brightest channel.
typedef struct {
    float direct, indirect, alpha;
} Reading;

struct PilotSamples {
    bool has_round[MOST_ROUNDS];
    Reading readings[MOST_ROUNDS * GRID_CELLS];
};

PilotSamples *pilot_samples_create(void) {
    return calloc(1, sizeof(PilotSamples));
}

typedef struct {
    Engine *engine;
    const Kernel *kernel;
    Job job;
    bool is_split; // Otherwise all light counts as direct.
    const atomic_bool *is_cancelled;
    bool *has_round;
    Reading *readings;
    size_t count, most;
    bool has_surface[GRID_CELLS];
    float direct_sums[GRID_CELLS]; // Over the rounds.
} Rounds;

// Where there are media, the guides give all the sky to the denoiser, even if it is black.
static bool is_black_sky(const Guide *guide) {
    return vec3_largest(vec3_load(guide->albedo)) == 0 &&
           vec3_length(vec3_load(guide->normal)) == 0;
}

// What the first round's samples met. Lamps and sky count as white, in any unit of light.
static const Guide *trace_guides(const Rounds *taken) {
    Workspace *space = taken->engine->workspaces[0];
    Job job = taken->job;
    job.white = 0x1p-64f;
    job.photons = NULL;
    job.learned = NULL;
    grid_ids(&job.world->settings, 0, space->ids);
    taken->kernel->guide(space->kernel, &job, space->ids, GRID_CELLS, true, space->guides);
    for (Guide *guide = space->guides; guide < space->guides + GRID_CELLS; guide++)
        guide->cover = is_black_sky(guide) ? 0 : guide->cover;
    return space->guides;
}

// The share of white that the surfaces typically show, in the channel that is brightest in each.
static double typical_lightness(const Guide *guides, bool shows_sky) {
    const double sky = 0.6;      // Where it is in view, it is exposed as a pale wall would be.
    const double darkest = 0.04; // Even black things have a sheen.
    double sum = 0, seen = 0;
    for (const Guide *guide = guides; guide < guides + GRID_CELLS; guide++) {
        double open = shows_sky ? 1 - guide->cover : 0;
        double color = guide->clear > 0 ? 1 : vec3_largest(vec3_load(guide->albedo));
        sum += guide->cover * fmin(fmax(color, darkest), 1) + open * sky;
        seen += guide->cover + open;
    }
    return seen > 0 ? sum / seen : 1;
}

static float level_of(const float color[3]) {
    float level = fmaxf(color[0], fmaxf(color[1], color[2]));
    return level > 0 && isfinite(level) ? level : 0;
}

static void take_round(void *context, size_t index, int worker) {
    const Rounds *taken = context;
    Workspace *space = taken->engine->workspaces[worker];
    size_t round = taken->count + index;
    if (taken->has_round[round] || *taken->is_cancelled)
        return;
    taken->has_round[round] = true;
    Job job = taken->job;
    job.clamp = 0; // So that all indirect light is excess.
    job.excess = taken->is_split ? space->excess : NULL;
    sample_grid(taken->kernel, &job, (uint32_t)round, space);
    for (size_t i = 0; i < GRID_CELLS; i++) {
        float all = level_of(space->samples[i].color);
        float indirect = job.excess ? fminf(level_of(job.excess[i].color), all) : 0;
        taken->readings[round * GRID_CELLS + i] =
            (Reading){all - indirect, indirect, fmaxf(space->samples[i].alpha, 0)};
    }
}

static void take_rounds_up_to(Rounds *taken, size_t rounds) {
    rounds = rounds < taken->most ? rounds : taken->most;
    if (rounds <= taken->count)
        return;
    pool_for(taken->engine->pool, rounds - taken->count, take_round, taken);
    for (size_t i = taken->count * GRID_CELLS; i < rounds * GRID_CELLS; i++)
        taken->direct_sums[i % GRID_CELLS] += taken->readings[i].direct;
    taken->count = rounds;
}

// The first round's mean direct light, and the share of the picture that is surfaces or sky. A
// surface counts even if its sample is black, since most are where light is hard to find.
static double mean_direct(const Rounds *taken, double *covered) {
    const double share_kept = 0.98; // Lamps in view, and their glints, are not typical.
    float levels[GRID_CELLS];
    size_t count = 0;
    *covered = 0;
    for (size_t i = 0; i < GRID_CELLS; i++) {
        Reading reading = taken->readings[i];
        if (taken->has_surface[i] || reading.direct + reading.indirect > 0) {
            levels[count++] = reading.direct;
            *covered += reading.alpha / GRID_CELLS;
        }
    }
    sort_floats(levels, count);
    double sum = 0;
    for (size_t i = 0; i < count && (sum == 0 || (double)i < share_kept * (double)count); i++)
        sum += levels[i];
    return sum / GRID_CELLS;
}

// A square of the grid's cells.
typedef struct {
    int left, top, side;
} Region;

#define WHOLE_GRID ((Region){0, 0, GRID_SIDE})

// A sample is rare if it is this many times the mean of its region's covered part, and the direct
// light in its own cell. What the soot in a flame scatters is bright for the picture, but common
// there, so the blocks that it lights meet it themselves.
#define RARE 20

typedef struct {
    double count;
    double cover;  // The share of the samples that met a surface or any light.
    double direct; // The mean, with no sample above `brightest`.
    // Of the indirect light, and of its square. With a `level`, of its rare part.
    double mean, squares;
} Moments;

static Moments moments_of(const Rounds *taken, Region region, double level, double brightest) {
    Moments sums = {.count = (double)taken->count * region.side * region.side};
    for (size_t round = 0; round < taken->count; round++) {
        for (int y = region.top; y < region.top + region.side; y++) {
            const Reading *row = &taken->readings[round * GRID_CELLS + (size_t)y * GRID_SIDE];
            for (const Reading *at = row + region.left; at < row + region.left + region.side;
                 at++) {
                ptrdiff_t cell = (at - taken->readings) % GRID_CELLS;
                double own =
                    level > 0 ? RARE * (double)taken->direct_sums[cell] / (double)taken->count : 0;
                double above = fmax(at->indirect - fmax(level, own), 0);
                sums.direct += at->direct < brightest ? at->direct : brightest;
                sums.cover += taken->has_surface[cell] || at->direct + at->indirect > 0;
                sums.mean += above;
                sums.squares += above * above;
            }
        }
    }
    return (Moments){sums.count, sums.cover / sums.count, sums.direct / sums.count,
                     sums.mean / sums.count, sums.squares / sums.count};
}

static bool is_settled(Moments light, double direct) {
    const double tolerance = 0.15;
    return sqrt(light.squares / light.count) < tolerance * (direct + light.mean);
}

static bool take_more_rounds(Rounds *taken) {
    size_t before = taken->count;
    take_rounds_up_to(taken, 2 * before);
    return taken->count > before;
}

// Returns the picture's mean.
static double settle(Rounds *taken, double direct) {
    Moments light;
    do
        light = moments_of(taken, WHOLE_GRID, 0, 0);
    while (!is_settled(light, direct) && take_more_rounds(taken));
    return direct + light.mean;
}

// A quarter that is mostly surfaces and has no light so far may only be short of luck.
static bool are_quarters_settled(const Rounds *taken, double brightness) {
    const int half = GRID_SIDE / 2;
    for (int i = 0; i < 4; i++) {
        Moments light =
            moments_of(taken, (Region){i % 2 * half, i / 2 * half, half}, 0, RARE * brightness);
        if (light.cover > 0.5 && !is_settled(light, light.direct))
            return false;
    }
    return true;
}

// The light that a region's error is a share of. A dim region that lamps reach directly is only
// where their light fades out, as on the ground far from a fire, so it is judged as part of the
// picture. One that they do not reach may be a room of its own, unless it is as good as black.
static double error_scale(Moments light, double brightness) {
    const double dim = 0.1, black = 0.01;
    return fmax(light.direct + light.mean,
                clamp(RARE * light.direct, black * brightness, dim * brightness));
}

// Common light is left to the noise target. The error allowed grows as the root of the region's
// area falls, but less than that, as the worst of many regions counts.
static uint32_t least_samples(const Rounds *taken, Region region, double brightness) {
    const Settings *settings = &taken->job.world->settings;
    double tolerance = 0.005 * pow((double)GRID_SIDE / region.side, 0.85);
    double pixels = (double)settings->width * settings->height;
    Moments all = moments_of(taken, region, 0, RARE * brightness);
    double mean = all.direct + all.mean, share = (double)region.side * region.side / GRID_CELLS;
    if (mean == 0)
        return 1;
    double rare_squares = moments_of(taken, region, RARE * mean / all.cover, 0).squares;
    double scale = share < 1 ? error_scale(all, brightness) : mean;
    // The edge of a model is no large region, though it may be all the light that one has.
    double needed = rare_squares / pow(tolerance * scale, 2) * (share < 1 ? all.cover : 1);
    uint32_t least = 1;
    while (least * pixels * share < needed && least < MOST_FOR_A_PIXEL &&
           2 * least * pixels <= MOST_FOR_THE_PICTURE)
        least *= 2;
    return least;
}

// Each region takes the most that it, its quarter or the whole picture needs.
static void find_least_samples(const Rounds *taken, Pilot *pilot) {
    const int cells = GRID_SIDE / REGIONS_ACROSS;
    for (int side = GRID_SIDE; side >= cells; side /= 2) {
        for (int i = 0, across = GRID_SIDE / side; i < across * across; i++) {
            Region region = {i % across * side, i / across * side, side};
            uint32_t least = least_samples(taken, region, pilot->brightness);
            for (int y = region.top / cells; y < (region.top + side) / cells; y++)
                for (int x = region.left / cells; x < (region.left + side) / cells; x++)
                    if (pilot->least_samples[y][x] < least)
                        pilot->least_samples[y][x] = least;
        }
    }
}

// The scale comes first, so that it is the same whatever the stopping rules are.
static void measure(Rounds *taken, bool is_adaptive, Pilot *pilot) {
    const Settings *settings = &taken->job.world->settings;
    take_rounds_up_to(taken, 1);
    const Guide *guides = trace_guides(taken);
    double lightness = typical_lightness(guides, settings->shows_environment);
    for (int i = 0; i < GRID_CELLS; i++)
        taken->has_surface[i] = guides[i].cover > 0;
    double covered, direct = mean_direct(taken, &covered);
    double mean = covered > 0 ? settle(taken, direct) : 0;
    *pilot = (Pilot){.brightness = mean > 0 ? (float)fmin(mean / covered, FLT_MAX) : 1};
    pilot->white = (float)fmin(pilot->brightness / lightness, FLT_MAX);
    if (!is_adaptive || mean == 0)
        return;
    double pixels = (double)settings->width * settings->height;
    take_rounds_up_to(taken,
                      (size_t)fmax(pixels / (PIXELS_FOR_A_SAMPLE * GRID_CELLS), FEWEST_ROUNDS));
    while (!are_quarters_settled(taken, pilot->brightness) && take_more_rounds(taken))
        continue;
    find_least_samples(taken, pilot);
}

bool pilot_run(Engine *engine, const Kernel *kernel, const Job *job, bool is_adaptive,
               const atomic_bool *is_cancelled, PilotSamples *samples, Pilot *pilot) {
    bool is_split = job->world->settings.is_biased && !job->world->lights.is_empty;
    Rounds taken = {engine,
                    kernel,
                    *job,
                    is_split,
                    is_cancelled,
                    samples->has_round,
                    samples->readings,
                    .most = is_split ? MOST_ROUNDS : 1};
    Pilot measured;
    measure(&taken, is_adaptive, &measured);
    if (memchr(taken.has_round, false, taken.count))
        return false;
    *pilot = measured;
    return true;
}
