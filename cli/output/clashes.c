#include "output/clashes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Bounds the time and memory that a huge series spends here.
enum { MOST_SHOTS = 10000 };

typedef struct {
    const Arguments *arguments;
    char *passes;
    json_t *scenes; // Which one writes each file, by its real path.
    size_t scene;
} Claims;

// `path` may be NULL.
static Outcome claim(Claims *claims, const char *path) {
    if (!path)
        return DONE;
    const char **files = claims->arguments->files;
    char *real = real_path(path);
    const json_t *earlier = json_object_get(claims->scenes, real);
    size_t other = (size_t)json_integer_value(earlier);
    Outcome outcome = DONE;
    if (!earlier)
        json_object_set_new_nocheck(claims->scenes, real, json_integer((json_int_t)claims->scene));
    else if (other == claims->scene)
        outcome = stop(WRONG_USAGE, "%s would be written twice; name it once", real);
    else
        outcome =
            stop(WRONG_USAGE, "%s and %s would both write %s; put {stem} or {path} in its name",
                 files[other], files[claims->scene], real);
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
    const char *passes = claims->passes;
    for (size_t length; outcome == DONE && (length = next_pass(&passes)) > 0; passes += length) {
        char *file = pass_path(path, passes, length);
        outcome = claim(claims, file);
        free(file);
    }
    return outcome;
}

static Outcome claim_shot(Claims *claims, const Series *series, long position) {
    const char *scene_path = claims->arguments->files[claims->scene];
    Outputs outputs =
        outputs_of(claims->arguments, series, scene_path, series_shot(series, position).number);
    Outcome outcome = claim(claims, outputs.checkpoint);
    for (size_t i = 0; i < outputs.picture_count && outcome == DONE; i++)
        outcome = claim_picture(claims, outputs.pictures[i]);
    char *journal = journal_path(claims->arguments, series, scene_path);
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

Outcome clashes_check(const Arguments *arguments, const Series *series, ir_context *context) {
    Claims claims = {arguments, possible_passes(arguments, context), required(json_object())};
    Outcome outcome = check_numbered(arguments, series);
    long shots = 1 + MOST_SHOTS / (long)arguments->file_count;
    for (; claims.scene < arguments->file_count && outcome == DONE; claims.scene++)
        for (long i = 0; i < series_length(series) && i < shots && outcome == DONE; i++)
            outcome = claim_shot(&claims, series, i);
    free(claims.passes);
    json_decref(claims.scenes);
    return outcome;
}
