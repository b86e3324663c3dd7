#include "render/learning/paths.h"

#include <string.h>

#include "base/random.h"

// Sample numbers from here on are no pixel's, so the picture is independent of what it learns from.
enum { FIRST_TRAINING_SAMPLE = 1 << 24 };

typedef struct {
    Engine *engine;
    const Kernel *kernel;
    const Job *job;
    const atomic_bool *is_cancelled;
    PathBatch *batches; // Of the last round.
    size_t count;
} Tracing;

// Each group takes a pixel at random from a run of its own.
void choose_samples(const Settings *settings, uint32_t round, size_t batch, size_t batch_count,
                    uint32_t group_size, SampleId ids[PATHS_IN_A_BATCH]) {
    Random random = {hash64(((uint64_t)round << 24 | batch) << 32 | settings->seed)};
    uint32_t width = (uint32_t)settings->width, first = (uint32_t)batch * PATHS_IN_A_BATCH;
    double pixels = (double)width * settings->height;
    for (uint32_t i = 0; i < PATHS_IN_A_BATCH; i += group_size) {
        double share = (first + i + (double)group_size * random_float(&random)) /
                       ((double)batch_count * PATHS_IN_A_BATCH);
        uint32_t pixel = (uint32_t)fmin(share * pixels, pixels - 1);
        // A small picture's pixels are each taken many times, so the number tells those apart.
        for (uint32_t j = i; j < i + group_size; j++)
            ids[j] = (SampleId){pixel % width | pixel / width << 16,
                                FIRST_TRAINING_SAMPLE + (round << 20) + first + j};
    }
}

static float light_for(float gained, float throughput) {
    float light = gained / throughput;
    return light > 0 && isfinite(light) ? light : 0;
}

// Returns its bin.
static uint16_t pack_direction(const LoggedDirection *logged, PackedDirection packed) {
    for (int i = 0; i < 3; i++)
        packed[i] = (int16_t)(fabsf(logged->direction[i]) < 2
                                  ? clamp(logged->direction[i], -1, 1) * INT16_MAX
                                  : 0);
    return (uint16_t)(logged->bin & (DIRECTION_BINS - 1));
}

// Backwards, since a vertex's light is what its path found afterwards.
static void settle_steps(const TrainingLog *log, const Sample *samples, uint32_t round,
                         Step *steps) {
    int32_t next[PATHS_IN_A_BATCH];
    memset(next, NO_STEP, sizeof next);
    for (int32_t i = (int32_t)log->count - 1; i >= 0; i--) {
        const TrainingVertex *vertex = &log->items[i];
        const float *color = samples[vertex->sample].color;
        float all = (color[0] + color[1] + color[2]) * (1.f / 3), throughput = vertex->throughput;
        int32_t after = next[vertex->sample];
        float at_next = after == NO_STEP ? all : log->items[after].on_arrival;
        Step step = {.throughput = throughput,
                     .matte = vertex->matte,
                     .direct = light_for(vertex->with_shadow - vertex->on_arrival, throughput),
                     .unoccluded = light_for(vertex->unoccluded, throughput),
                     .emitted = light_for(at_next - vertex->with_shadow, throughput),
                     .bsdf_pdf = vertex->bsdf_pdf,
                     .learned_pdf = vertex->learned_pdf,
                     .pdf = vertex->pdf,
                     .next = after == NO_STEP ? NO_STEP : after - i,
                     .side = (uint8_t)vertex->side,
                     .round = (uint8_t)round,
                     .is_first = vertex->is_first};
        memcpy(step.point, vertex->point, sizeof step.point);
        step.bounce_bin = pack_direction(&vertex->bounce, step.bounce);
        step.indirect = step.emitted;
        if (after != NO_STEP)
            step.indirect +=
                light_for(steps[after].throughput * (steps[after].direct + steps[after].indirect),
                          throughput);
        if (step.unoccluded > 0) {
            step.visible = fminf(light_for(vertex->with_shadow - vertex->with_photons, throughput),
                                 step.unoccluded);
            step.light_weight = vertex->light_weight;
            step.source = vertex->source;
            step.sky_bin = pack_direction(&vertex->to_light, step.to_light);
        }
        steps[i] = step;
        next[vertex->sample] = i;
    }
    // A path whose twin met no surface is compared with itself.
    for (uint32_t path = 0; path < PATHS_IN_A_BATCH; path++) {
        if (next[path] == NO_STEP)
            continue;
        const Step *twin = &steps[next[next[path ^ 1] == NO_STEP ? path : path ^ 1]];
        steps[next[path]].twin_light = twin->throughput * (twin->direct + twin->indirect);
    }
}

static void trace_batch(void *context, size_t number, int worker) {
    const Tracing *tracing = context;
    PathBatch *batch = &tracing->batches[number];
    if (batch->steps || *tracing->is_cancelled)
        return;
    Workspace *space = tracing->engine->workspaces[worker];
    TrainingLog log = {space->vertices, 0, COUNT_OF(space->vertices) - 1};
    Job job = *tracing->job;
    job.log = &log;
    choose_samples(&job.world->settings, batch->round, number, tracing->count, batch->group_size,
                   space->ids);
    batch->rays =
        tracing->kernel->render(space->kernel, &job, space->ids, PATHS_IN_A_BATCH, space->samples)
            .rays;
    if (!(batch->steps = calloc(log.count + 1, sizeof(Step))))
        return;
    batch->count = log.count;
    settle_steps(&log, space->samples, batch->round, batch->steps);
}

bool paths_add_round(TrainingPaths *paths, uint32_t round, uint32_t batch_count,
                     uint32_t group_size) {
    if (!list_reserve(paths, batch_count))
        return false;
    for (uint32_t i = 0; i < batch_count; i++)
        paths->items[paths->count++] = (PathBatch){.round = round, .group_size = group_size};
    return true;
}

WorkOutcome paths_trace(Engine *engine, const Kernel *kernel, const Job *job,
                        const atomic_bool *is_cancelled, TrainingPaths *paths) {
    size_t first = paths->count - 1;
    while (first > 0 && paths->items[first - 1].round == paths->items[first].round)
        first--;
    Tracing tracing = {
        engine, kernel, job, is_cancelled, paths->items + first, paths->count - first};
    pool_for(engine->pool, tracing.count, trace_batch, &tracing);
    for (size_t i = 0; i < tracing.count; i++)
        if (!tracing.batches[i].steps)
            return *is_cancelled ? WORK_CANCELLED : WORK_OUT_OF_MEMORY;
    return WORK_DONE;
}

void paths_forget_before(TrainingPaths *paths, uint32_t round) {
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (paths->items[i].round < round)
            free(paths->items[i].steps);
        else
            paths->items[kept++] = paths->items[i];
    }
    paths->count = kept;
}

void paths_free(TrainingPaths *paths) {
    paths_forget_before(paths, UINT32_MAX);
    list_free(paths);
}
