#include "consistency.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "job/interrupt.h"
#include "ranks.h"

// Returns the first place where rank 0 has another number, or `count`.
static size_t first_difference(const uint32_t *mine, size_t count) {
    Blob theirs = ranks_broadcast(0, mine, count * sizeof *mine);
    size_t i = 0;
    while (i < count && i * sizeof *mine < theirs.size &&
           memcmp(&mine[i], theirs.bytes + i * sizeof *mine, sizeof *mine) == 0)
        i++;
    free(theirs.bytes);
    return i;
}

static uint32_t add_text(uint32_t sum, const char *text) {
    return (uint32_t)crc32_z(sum, (const Bytef *)text, strlen(text) + 1);
}

Outcome check_same_options(const Arguments *arguments) {
    uint32_t sum = (uint32_t)arguments->file_count;
    for (const Given *given = arguments->given; given < arguments->given + arguments->given_count;
         given++)
        if (given->option->phase != PHASE_CONTEXT)
            sum = add_text(add_text(sum, given->option->name), given->value ? given->value : "");
    return ranks_agree(first_difference(&sum, 1) == 1
                           ? DONE
                           : stop(WRONG_USAGE,
                                  "this rank's options differ from rank 0's; give every rank "
                                  "the same command line"));
}

json_t *stats_of(ir_render *render) {
    const char *text;
    return required(ir_render_stats(render, &text) == IR_OK ? json_loads(text, 0, NULL) : NULL);
}

static bool has_same_stat(ir_render *render, const char *key) {
    json_t *stats = stats_of(render);
    char *text = required(json_dumps(json_object_get(stats, key), JSON_ENCODE_ANY));
    uint32_t sum = add_text(0, text);
    free(text);
    json_decref(stats);
    return first_difference(&sum, 1) == 1;
}

// The state of a part with no tiles is little more than the render's identity. Taking it also
// gives this rank the default stopping rules of rank 0.
Outcome check_same_render(ir_context *context, ir_render *render, bool ranks_save) {
    // From here, a rank that left early would have mpirun kill others with work to save.
    interrupt_install(false);
    const void *bytes = NULL;
    size_t size = 0;
    bool ok = ir_render_set_part(render, UINT32_MAX - 1, UINT32_MAX) == IR_OK &&
              ir_render_get_state(render, &bytes, &size) == IR_OK &&
              ir_render_set_part(render, 0, 1) == IR_OK;
    Outcome outcome = ranks_agree(ok ? DONE : stop(FAILED, "%s", ir_error(context)));
    if (outcome != DONE)
        return outcome;
    Blob state = ranks_broadcast(0, bytes, size);
    // Rank 0 hears of another build from the tiles that come back, but whole pictures do not.
    rank_mute(!rank_is_root() && !ranks_save);
    ir_status status = ir_render_put_state(render, state.bytes, state.size);
    rank_mute(!rank_is_root());
    if (status != IR_OK)
        outcome = stop(FAILED, "cannot share rank 0's work: %s; give every rank the same files",
                       ir_error(context));
    free(state.bytes);
    if (ranks_save && !has_same_stat(render, "denoised") && outcome == DONE)
        outcome =
            stop(FAILED, "this rank differs from rank 0 in having the denoiser; install that on "
                         "every machine, or add --no-denoise");
    if (!has_same_stat(render, "stop") && outcome == DONE)
        outcome = stop(FAILED,
                       "this rank's scene differs from rank 0's in the stopping rules; give every "
                       "rank the same files");
    return ranks_agree(outcome);
}

// A file that no rank can read is alike too. It fails when its turn comes.
static uint32_t sum_file(const char *path) {
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream)
        return 0;
    Bytef start[1 << 14];
    size_t size = fread(start, 1, sizeof start, stream);
    fclose(stream);
    return (uint32_t)crc32_z((uint32_t)status.st_size, start, size);
}

Outcome check_same_series(const Arguments *arguments, const Series *series) {
    const char *cameras = arguments_value(arguments, "--camera");
    uint32_t sums[] = {(uint32_t)series_length(series),
                       is_camera_file(cameras) ? sum_file(cameras) : 0};
    return ranks_agree(
        first_difference(sums, 2) == 2
            ? DONE
            : stop(FAILED,
                   "this rank's cameras differ from rank 0's; give every rank the same files"));
}

Outcome check_same_variants(const char *path, const SceneVariants *variants) {
    return ranks_agree(
        first_difference(&(uint32_t){(uint32_t)variants->count}, 1) == 1
            ? DONE
            : stop(FAILED, "%s has other variants than rank 0's; give every rank the same files",
                   path));
}

static Outcome check_same_files(const Arguments *arguments) {
    size_t count = arguments->file_count;
    uint32_t *sums = required(calloc(count, sizeof *sums));
    for (size_t i = 0; i < count; i++)
        sums[i] = sum_file(arguments->files[i]);
    size_t odd = first_difference(sums, count);
    free(sums);
    return ranks_agree(
        odd == count ? DONE
                     : stop(FAILED, "%s differs from rank 0's; give every rank the same files",
                            arguments->files[odd]));
}

static Outcome make_test_render(const Arguments *arguments, ir_context *context,
                                ir_render **render) {
    static const char *const names[] = {"--unbiased", "--denoise", "--no-denoise"};
    ir_scene *scene = NULL;
    ir_object *ball;
    bool ok = ir_scene_create(context, &scene) == IR_OK &&
              ir_scene_add(scene, "objects", "sphere", NULL, &ball) == IR_OK &&
              ir_scene_set(scene, "environment", "studio") == IR_OK &&
              ir_scene_set(scene, "image.size", "[64, 64]") == IR_OK &&
              ir_scene_set(scene, "render.spp", "1") == IR_OK;
    for (size_t i = 0; ok && i < sizeof names / sizeof *names; i++)
        ok = arguments_apply_again(arguments, names[i], context, scene) == DONE;
    ok = ok && ir_render_create(scene, render) == IR_OK;
    Outcome outcome = ok ? DONE : stop(FAILED, "%s", ir_error(context));
    ir_scene_destroy(scene);
    return outcome;
}

Outcome check_same_batch(const Arguments *arguments, ir_context *context) {
    ir_render *render = NULL;
    Outcome outcome = check_same_files(arguments);
    if (outcome == DONE)
        outcome = ranks_agree(make_test_render(arguments, context, &render));
    if (outcome == DONE)
        outcome = check_same_render(context, render, true);
    ir_render_destroy(render);
    return outcome;
}
