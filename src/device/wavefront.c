#include "device/wavefront.h"

// The GPU idles while the host looks at its counters, and between looks it may take empty steps.
enum { STEPS_BETWEEN_LOOKS = 4 };

static void add(Wavefront *wavefront, KernelName kernel, uint32_t argument) {
    wavefront->launches[wavefront->count++] = (Launch){kernel, argument};
}

static void add_if(Wavefront *wavefront, bool is_needed, KernelName kernel) {
    if (is_needed)
        add(wavefront, kernel, 0);
}

static void add_tracing(Wavefront *wavefront, const World *world, QueueName queue) {
    const Bvh *bvh = &world->bvh;
    KernelName closest = KERNEL_closest_plain, any = KERNEL_any_plain;
    if (bvh->has_spheres || bvh->has_instances || bvh->has_oriented)
        closest = KERNEL_closest_shapes, any = KERNEL_any_shapes;
    if (bvh->has_curves)
        closest = KERNEL_closest_curves, any = KERNEL_any_curves;
    if (bvh->has_filters || hides_ground(world))
        closest = KERNEL_closest_filtered, any = KERNEL_any_filtered;
    bool wants_any = queue == QUEUE_SHADOWED && !may_have_panes(world);
    wavefront->launches[wavefront->count++] =
        (Launch){wants_any ? any : closest, queue, .is_persistent = true};
    if (has_splats(world))
        add(wavefront, KERNEL_splats, queue);
}

static void add_shading(Wavefront *wavefront, const World *world) {
    bool is_used[MATERIAL_TYPE_COUNT] = {[MATERIAL_DIFFUSE] = world_has(world, HAS_SUBSURFACE)};
    for (size_t i = 0; i < world->materials.records.count; i++)
        is_used[world->materials.records.items[i].type] = true;
    is_used[MATERIAL_MIX] = false; // Sorting has chosen from it.
    for (int type = 0; type < MATERIAL_TYPE_COUNT; type++)
        add_if(wavefront, is_used[type], (KernelName)(FIRST_SHADING_KERNEL + type));
}

// Up to where every living path has its hit.
static void add_start_of_step(Wavefront *wavefront, const World *world, DeviceTask task) {
    if (needs_locating(world, task) && camera_is_one_point(world))
        add(wavefront, KERNEL_locate, LOCATE_CAMERA);
    wavefront->first_of_step = wavefront->count;
    add(wavefront, KERNEL_turn, 0);
    add(wavefront, KERNEL_start, 0);
    add_tracing(wavefront, world, QUEUE_ALIVE);
    add_if(wavefront, world_has(world, hidden_backs_of(world)), KERNEL_see_past);
    if (needs_locating(world, task) && !camera_is_one_point(world))
        add(wavefront, KERNEL_locate, LOCATE_EACH_PATH);
}

static void add_rest_of_light(Wavefront *wavefront, const Job *job) {
    const World *world = job->world;
    add(wavefront, world_has(world, HAS_MEDIUM) ? KERNEL_fly : KERNEL_sort, 0);
    add_if(wavefront, job->learned, KERNEL_resume);
    add_if(wavefront, world_has(world, HAS_SUBSURFACE), KERNEL_walk);
    add(wavefront, KERNEL_escape, 0);
    add_if(wavefront, world_has(world, IS_GROUND), KERNEL_ground);
    add_shading(wavefront, world);
    add_if(wavefront, world_has(world, HAS_MEDIUM), KERNEL_medium);
    add_tracing(wavefront, world, QUEUE_SHADOWED);
    add_if(wavefront, attenuates_shadows(world), KERNEL_attenuate);
    add(wavefront, KERNEL_advance, 0);
}

static void add_rest_of_guides(Wavefront *wavefront, const World *world, DeviceTask task) {
    add(wavefront, KERNEL_note, 0);
    if (task == TASK_DENOISER_GUIDES) {
        add_shading(wavefront, world);
        add(wavefront, KERNEL_follow_mirrors, 0);
    }
}

// A node's inputs come before it. -1 when memory is out.
static int texture_depth(const Textures *textures) {
    int *depths = malloc((textures->nodes.count + 1) * sizeof *depths), deepest = 0;
    for (size_t i = 0; depths && i < textures->nodes.count; i++) {
        const Texture *node = &textures->nodes.items[i];
        const int32_t inputs[] = {node->a.texture, node->b.texture, node->amount.texture};
        depths[i] = 1;
        for (size_t k = 0; k < COUNT_OF(inputs); k++)
            if (inputs[k] >= 0 && (size_t)inputs[k] < i && depths[inputs[k]] >= depths[i])
                depths[i] = depths[inputs[k]] + 1;
        deepest = depths[i] > deepest ? depths[i] : deepest;
    }
    deepest = depths ? deepest : -1;
    free(depths);
    return deepest;
}

bool wavefront_plan(const Job *job, DeviceTask task, Wavefront *wavefront) {
    const World *world = job->world;
    *wavefront = (Wavefront){.is_spectral = task == TASK_LIGHT && world->settings.is_spectral,
                             .texture_depth = texture_depth(&world->textures)};
    bool is_guiding = task == TASK_GUIDES || task == TASK_DENOISER_GUIDES;
    if (task != TASK_SURVEY)
        add_start_of_step(wavefront, world, task);
    if (task == TASK_LIGHT)
        add_rest_of_light(wavefront, job);
    else if (is_guiding)
        add_rest_of_guides(wavefront, world, task);
    add_if(wavefront, task == TASK_PREVIEW, KERNEL_preview);
    wavefront->end_of_step = wavefront->count;
    add(wavefront,
        task == TASK_SURVEY ? KERNEL_survey
        : is_guiding        ? KERNEL_add_guides
                            : KERNEL_add_samples,
        0);
    return wavefront->texture_depth >= 0;
}

Program wavefront_program(const Wavefront *wavefront) {
    return (Program){wavefront->launches, wavefront->count, wavefront->is_spectral,
                     wavefront->texture_depth};
}

static void take_step(const Wavefront *wavefront, Backend *backend, uint32_t busy_tracks) {
    for (size_t i = wavefront->first_of_step; i < wavefront->end_of_step; i++) {
        Launch launch = wavefront->launches[i];
        backend->launch(backend, launch, launch.kernel == KERNEL_turn ? 1 : busy_tracks);
    }
}

// No later step has more.
static uint32_t count_busy_tracks(const Constants *constants, const Counters *counters) {
    const uint32_t *next = counters->next_counts;
    if (counters->first_fresh_sample + counters->fresh_count < constants->sample_count)
        return constants->track_count;
    return next[QUEUE_ALIVE] + next[QUEUE_ENTERING] + next[QUEUE_RESUMED];
}

static bool follow_paths(const Wavefront *wavefront, Backend *backend, const Constants *constants,
                         const atomic_bool *is_cancelled, Tally *tally) {
    Counters counters = {.next_counts[QUEUE_FREE] = constants->track_count};
    backend->upload(backend, constants->counters, &counters, sizeof counters);
    for (size_t i = 0; i < wavefront->first_of_step; i++)
        backend->launch(backend, wavefront->launches[i], 1);
    for (uint32_t busy; (busy = count_busy_tracks(constants, &counters)) > 0;) {
        for (int step = 0; step < STEPS_BETWEEN_LOOKS; step++)
            take_step(wavefront, backend, busy);
        backend->download(backend, &counters, constants->counters, sizeof counters);
        if (*is_cancelled || !report_ok(backend->problem))
            return false;
    }
    backend->launch(backend, (Launch){KERNEL_turn}, 1); // It counts the last step's work.
    backend->download(backend, &counters, constants->counters, sizeof counters);
    *tally = counters.tally;
    return true;
}

bool wavefront_run(const Wavefront *wavefront, Backend *backend, const Constants *constants,
                   const atomic_bool *is_cancelled, Tally *tally) {
    *tally = (Tally){0};
    backend->set_constants(backend, constants);
    if (wavefront->end_of_step > 0 &&
        !follow_paths(wavefront, backend, constants, is_cancelled, tally))
        return false;
    backend->launch(backend, wavefront->launches[wavefront->end_of_step], constants->order_count);
    return report_ok(backend->problem);
}
