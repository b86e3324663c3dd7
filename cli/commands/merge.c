// irradia merge STATE... -o FILE
#include <string.h>

#include "commands/commands.h"
#include "output/metadata.h"
#include "output/outputs.h"

// The library looks at nothing else in the scene that holds the changes.
static Outcome check_settings(const Arguments *arguments) {
    for (size_t i = 0; i < arguments->given_count; i++) {
        Given given = arguments->given[i];
        if (strcmp(given.option->name, "--set") == 0 && strncmp(given.value, "image", 5) != 0 &&
            strncmp(given.value, "render", 6) != 0)
            return stop(WRONG_USAGE, "--set %s: a merge can only change how the picture is shown",
                        given.value);
    }
    return DONE;
}

// One file that cannot be written does not cost the user the others.
static Outcome save_pictures(const Arguments *arguments, ir_context *context, ir_render *render) {
    Outputs outputs = outputs_of(arguments, &(Series){0}, &(SceneVariant){arguments->files[0]}, 0);
    const char *passes = arguments_setting(arguments, "--passes", "image.passes");
    if (outputs_get_folders(arguments, &(Series){0}))
        outputs_make_folders(&outputs, passes ? passes : "");
    Outcome outcome = DONE;
    for (size_t i = 0; i < outputs.picture_count; i++) {
        if (outcome_of(context, ir_render_save(render, outputs.pictures[i])) == DONE)
            metadata_attach(render, outputs.pictures[i], false, false);
        else
            outcome = FAILED;
    }
    outputs_free(&outputs);
    return outcome;
}

Outcome run_merge(const Arguments *arguments, ir_context *context) {
    if (arguments->file_count == 0 || !arguments_have(arguments, "-o"))
        return stop(WRONG_USAGE, "name the parts and a picture: irradia merge STATE... -o FILE");
    if (check_settings(arguments) != DONE || outputs_check_passes(arguments) != DONE)
        return WRONG_USAGE;
    ir_scene *changes = NULL;
    ir_render *render = NULL;
    Outcome outcome = outcome_of(context, ir_scene_create(context, &changes));
    if (outcome == DONE)
        outcome = arguments_adjust(arguments, context, "merge", changes);
    if (outcome == DONE)
        outcome = outcome_of(
            context, ir_render_merge(changes, arguments->files, arguments->file_count, &render));
    if (outcome == DONE)
        outcome = save_pictures(arguments, context, render);
    ir_render_destroy(render);
    ir_scene_destroy(changes);
    return outcome;
}
