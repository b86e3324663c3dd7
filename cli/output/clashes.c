#include "output/clashes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Bounds the time and memory that a huge series spends here.
enum { MOST_SHOTS = 10000 };

typedef struct {
    const Arguments *arguments;
    char *passes;
    json_t *writers;       // For each file's real path, the scene and variant that write it.
    size_t scene, variant; // Those whose files are being claimed.
} Claims;

static Outcome refuse_clash(const Claims *claims, const json_t *writer, const char *path) {
    const char **files = claims->arguments->files;
    size_t scene = (size_t)json_integer_value(json_array_get(writer, 0));
    size_t variant = (size_t)json_integer_value(json_array_get(writer, 1));
    if (scene != claims->scene)
        return stop(WRONG_USAGE, "%s and %s would both write %s; put {stem} or {path} in its name",
                    files[scene], files[claims->scene], path);
    if (variant != claims->variant)
        return stop(WRONG_USAGE,
                    "two variants of %s would both write %s; put {variant} in its name",
                    files[scene], path);
    return stop(WRONG_USAGE, "%s would be written twice; name it once", path);
}

// `path` may be NULL.
static Outcome claim(Claims *claims, const char *path) {
    if (!path)
        return DONE;
    char *real = real_path(path);
    const json_t *writer = json_object_get(claims->writers, real);
    Outcome outcome = writer ? refuse_clash(claims, writer, real) : DONE;
    json_object_set_new_nocheck(
        claims->writers, real,
        json_pack("[II]", (json_int_t)claims->scene, (json_int_t)claims->variant));
    free(real);
    return outcome;
}

// A series' own files are written through a link, and so land on its target.
static Outcome claim_through_link(Claims *claims, const char *path) {
    struct stat status;
    bool is_plain = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    char *target = is_plain ? realpath(path, NULL) : NULL;
    Outcome outcome = claim(claims, target ? target : path);
    free(target);
    return outcome;
}

static Outcome claim_picture(Claims *claims, const char *path) {
    if (!strstr(path, PASS_MARK))
        return claim(claims, path);
    Outcome outcome = DONE;
    const char *passes = is_flow_file(path) ? "flow,backward_flow" : claims->passes;
    for (size_t length; outcome == DONE && (length = next_pass(&passes)) > 0; passes += length) {
        char *file = pass_path(path, passes, length);
        outcome = claim(claims, file);
        free(file);
    }
    return outcome;
}

static Outcome claim_shot(Claims *claims, const Series *series, const SceneVariant *scene,
                          long position) {
    Outputs outputs =
        outputs_of(claims->arguments, series, scene, series_shot(series, position).number);
    Outcome outcome = claim(claims, outputs.checkpoint);
    for (size_t i = 0; i < outputs.picture_count && outcome == DONE; i++)
        outcome = claim_picture(claims, outputs.pictures[i]);
    char *journal = journal_path(claims->arguments, series, scene);
    const char *const of_the_series[] = {outputs.stats, outputs.cameras, journal};
    for (size_t i = 0; position == 0 && i < 3 && outcome == DONE; i++)
        outcome = claim_through_link(claims, of_the_series[i]);
    free(journal);
    outputs_free(&outputs);
    return outcome;
}

static Outcome check_numbered(const Arguments *arguments, const Series *series) {
    for (size_t i = 0; i < arguments->given_count && series_length(series) > 1; i++) {
        Given given = arguments->given[i];
        if (strcmp(given.option->name, "-o") == 0 && !strstr(given.value, "##"))
            return stop(WRONG_USAGE, "%ld pictures would all be %s; put #### in its name",
                        series_length(series), given.value);
    }
    return DONE;
}

static Outcome claim_scene(Claims *claims, const Series *series, ir_context *context) {
    const Arguments *arguments = claims->arguments;
    SceneVariants variants =
        variants_to_render(arguments, context, arguments->files[claims->scene]);
    long shots = 1 + MOST_SHOTS / (long)(arguments->file_count * variants.count);
    Outcome outcome = DONE;
    for (claims->variant = 0; claims->variant < variants.count; claims->variant++)
        for (long i = 0; i < series_length(series) && i < shots && outcome == DONE; i++)
            outcome = claim_shot(claims, series, &variants.items[claims->variant], i);
    scene_variants_free(&variants);
    return outcome;
}

Outcome clashes_check(const Arguments *arguments, const Series *series, ir_context *context) {
    Claims claims = {arguments, possible_passes(arguments), required(json_object())};
    Outcome outcome = check_numbered(arguments, series);
    for (; claims.scene < arguments->file_count && outcome == DONE; claims.scene++)
        outcome = claim_scene(&claims, series, context);
    free(claims.passes);
    json_decref(claims.writers);
    return outcome;
}
