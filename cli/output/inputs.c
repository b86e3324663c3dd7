#include "output/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "output/outputs.h"

enum { IDENTITY_SIZE = 48 };

// The same text for all names of a file. False if it does not exist.
static bool identify(const char *path, char identity[IDENTITY_SIZE]) {
    struct stat status;
    return path && stat(path, &status) == 0 &&
           snprintf(identity, IDENTITY_SIZE, "%llx:%llx", (unsigned long long)status.st_dev,
                    (unsigned long long)status.st_ino) > 0;
}

// A series makes its folders later, so the path may only lead to the file then. It may be NULL.
static void add_file(json_t *existing, const char *path) {
    char identity[IDENTITY_SIZE], *real = path ? real_path(path) : NULL;
    if (identify(real, identity))
        json_object_set_new(existing, identity, required(json_string_nocheck(path)));
    free(real);
}

static void add_passes(json_t *existing, const char *picture, const char *passes) {
    for (size_t length; (length = next_pass(&passes)) > 0; passes += length) {
        char *path = pass_path(picture, passes, length);
        add_file(existing, path);
        free(path);
    }
}

static void add_outputs(json_t *existing, const Outputs *outputs, const char *passes) {
    for (size_t i = 0; i < outputs->picture_count; i++) {
        char *partial = partial_path(outputs->pictures[i]);
        add_passes(existing, outputs->pictures[i], passes);
        add_passes(existing, partial, passes);
        free(partial);
    }
    add_file(existing, outputs->checkpoint);
    add_file(existing, outputs->stats);
    add_file(existing, outputs->cameras);
}

static void add_series(json_t *existing, const Arguments *arguments, const Series *series,
                       const SceneVariant *scene, const char *passes) {
    for (long shot = 0; shot < series_length(series); shot++) {
        Outputs outputs = outputs_of(arguments, series, scene, series_shot(series, shot).number);
        add_outputs(existing, &outputs, passes);
        outputs_free(&outputs);
    }
    char *journal = journal_path(arguments, series, scene);
    add_file(existing, journal);
    free(journal);
}

// The files that the command might replace or remove: their paths, by their identities.
static json_t *existing_outputs(const Arguments *arguments, const Series *series,
                                ir_context *context) {
    json_t *existing = required(json_object());
    char *passes = possible_passes(arguments);
    for (size_t i = 0; i < arguments->file_count; i++) {
        SceneVariants variants = variants_to_render(arguments, context, arguments->files[i]);
        for (size_t j = 0; j < variants.count; j++)
            add_series(existing, arguments, series, &variants.items[j], passes);
        scene_variants_free(&variants);
    }
    free(passes);
    return existing;
}

static Outcome check_input(const json_t *existing, const char *input, const char *reader) {
    char identity[IDENTITY_SIZE];
    const json_t *output = identify(input, identity) ? json_object_get(existing, identity) : NULL;
    return output ? stop(FAILED, "%s: %s reads this file, or names it; save under another name",
                         json_string_value(output), reader)
                  : DONE;
}

// A scene that cannot be read is reported when its turn comes, but what it names is kept even so.
// The files of --env and --set are those of every scene, so each render guards them.
static Outcome check_scene(ir_context *context, const char *path, const json_t *existing) {
    ir_scene *scene;
    Outcome outcome = outcome_of(context, ir_scene_create(context, &scene));
    if (outcome == DONE && ir_scene_load(scene, path) == IR_OUT_OF_MEMORY)
        outcome = stop(FAILED, "%s: %s", path, ir_error(context));
    for (const char *input = NULL; outcome == DONE && (input = ir_scene_next_input(scene, input));)
        outcome = check_input(existing, input, path);
    ir_scene_destroy(scene);
    return outcome;
}

static Outcome check_scenes(const Arguments *arguments, ir_context *context,
                            const json_t *existing) {
    Outcome outcome = DONE;
    ir_on_warning(context, NULL, NULL);
    ir_context_set(context, "strict", "false"); // Or a warning would hide the files after it.
    for (size_t i = 0; i < arguments->file_count && outcome == DONE; i++)
        outcome = check_scene(context, arguments->files[i], existing);
    ir_context_set(context, "strict", arguments_have(arguments, "--strict") ? "true" : "false");
    return outcome;
}

Outcome inputs_check_none_replaced(const Arguments *arguments, const Series *series,
                                   ir_context *context) {
    const char *camera = arguments_value(arguments, "--camera");
    bool is_batch = arguments->file_count > 1;
    if (!is_batch && !is_camera_file(camera))
        return DONE;
    json_t *existing = existing_outputs(arguments, series, context);
    Outcome outcome = is_camera_file(camera) ? check_input(existing, camera, "--camera") : DONE;
    if (outcome == DONE && is_batch && json_object_size(existing) > 0)
        outcome = check_scenes(arguments, context, existing);
    json_decref(existing);
    return outcome;
}
