#include "options/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "series/camera_file.h"

static const char *const command_names[] = {[RENDER] = "rendering",
                                            [INFO] = "info",
                                            [COMPARE] = "compare",
                                            [VIEW] = "view",
                                            [MERGE] = "merge"};

static bool is_taken_by(const Option *option, Command command) {
    bool changes_render = (option->commands & RENDER) && option->apply && !option->is_for_series;
    return (option->commands & (int)command) || (command == VIEW && changes_render);
}

static Outcome refuse_option(const char *text, int length) {
    static const char *const meant[][2] = {
        {"--output", "-o"},    {"--out", "-o"},        {"--samples", "--spp"},    {"-spp", "--spp"},
        {"--width", "--size"}, {"--height", "--size"}, {"--resolution", "--size"}};
    for (size_t i = 0; i < sizeof meant / sizeof meant[0]; i++)
        if (strncmp(meant[i][0], text, (size_t)length) == 0 && !meant[i][0][length])
            return stop(WRONG_USAGE, "there is no option %s; did you mean %s?", meant[i][0],
                        meant[i][1]);
    return stop(WRONG_USAGE, "there is no option %.*s; see irradia --help", length, text);
}

// Takes `--name`, `--name=value`, or `--name` and the next word. `*word` ends at the last one used.
static Outcome parse_option(char ***word, Arguments *arguments) {
    const char *text = strcmp(**word, "-h") == 0 ? "--help" : **word;
    int length = (int)strcspn(text, "=");
    const Option *option = option_named(text, (size_t)length);
    if (!option)
        return refuse_option(text, length);
    if (!is_taken_by(option, arguments->command))
        return stop(WRONG_USAGE, "%s is not an option for %s; see irradia --help", option->name,
                    command_names[arguments->command]);
    const char *value = text[length] ? text + length + 1 : NULL;
    if (value && !option->value)
        return stop(WRONG_USAGE, "%s takes no value", option->name);
    if (!value && option->value && (*word)[1] && strncmp((*word)[1], "--", 2) != 0)
        value = *++*word;
    if (option->value && (!value || !*value))
        return stop(WRONG_USAGE, "%s needs a value: %s %s", option->name, option->name,
                    option->value);
    arguments->given[arguments->given_count++] = (Given){option, value};
    return DONE;
}

// A batch goes on past a missing scene, so a word that cannot be one must be caught before it
// starts.
static Outcome check_scene_names(const Arguments *arguments) {
    for (size_t i = 0; i < arguments->file_count; i++) {
        const char *name = arguments->files[i], *dot = strrchr(name, '.');
        if (access(name, F_OK) == 0)
            continue;
        if (!dot)
            return stop(WRONG_USAGE, "%s is neither a file nor an option; see irradia --help",
                        name);
        for (const char *const *picture = (const char *[]){".png", ".jpg", ".webp", ".exr", NULL};
             *picture; picture++)
            if (strcasecmp(dot, *picture) == 0)
                return stop(WRONG_USAGE, "%s is not a scene; to name the picture, write -o %s",
                            name, name);
    }
    return DONE;
}

Outcome arguments_parse(int count, char **words, Arguments *arguments) {
    *arguments = (Arguments){RENDER, .files = required(calloc((size_t)count + 1, sizeof(char *))),
                             .given = required(calloc((size_t)count + 1, sizeof(Given)))};
    if (count < 2)
        return DONE;
    char **word = words + 1;
    for (Command command = INFO; command <= MERGE; command *= 2)
        if (strcmp(*word, command_names[command]) == 0)
            arguments->command = command;
    word += arguments->command != RENDER;

    for (bool only_files = false; *word; word++) {
        if (only_files || (*word)[0] != '-')
            arguments->files[arguments->file_count++] = *word;
        else if (strcmp(*word, "--") == 0)
            only_files = true;
        else if (parse_option(&word, arguments) != DONE)
            return WRONG_USAGE;
    }
    if (arguments_have(arguments, "--look-from") &&
        (arguments_have(arguments, "--orbit") || arguments_have(arguments, "--margin")))
        return stop(WRONG_USAGE, "--orbit and --margin place the camera; leave out --look-from");
    return arguments->command == RENDER && arguments->file_count > 1 ? check_scene_names(arguments)
                                                                     : DONE;
}

void arguments_free(Arguments *arguments) {
    free(arguments->files);
    free(arguments->given);
}

static const Given *find_last(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->given_count; i-- > 0;)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

bool arguments_have(const Arguments *arguments, const char *name) {
    return find_last(arguments, name);
}

bool arguments_mention(const Arguments *arguments, const char *text) {
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].value && strstr(arguments->given[i].value, text))
            return true;
    return false;
}

const char *arguments_value(const Arguments *arguments, const char *name) {
    const Given *given = find_last(arguments, name);
    return given ? given->value : option_named(name, strlen(name))->fallback;
}

const char *arguments_setting(const Arguments *arguments, const char *name, const char *path) {
    size_t length = strlen(path);
    for (size_t i = arguments->given_count; i-- > 0;) {
        Given given = arguments->given[i];
        if (strcmp(given.option->name, name) == 0)
            return given.value;
        if (strcmp(given.option->name, "--set") == 0 && strncmp(given.value, path, length) == 0 &&
            given.value[length] == '=')
            return given.value + length + 1;
    }
    return NULL;
}

static Phase phase_of(Given given, Command command) {
    if (command != INFO && strcmp(given.option->name, "--variant") == 0 &&
        strcmp(given.value, ALL_VARIANTS) == 0)
        return PHASE_NONE; // The command shows each in turn.
    bool sets_import =
        strcmp(given.option->name, "--set") == 0 && strncmp(given.value, "import", 6) == 0;
    if (strcmp(given.option->name, "--camera") == 0 && is_camera_file(given.value))
        return PHASE_FRAME; // It holds the light still, so that must have been chosen.
    return sets_import ? PHASE_IMPORT : given.option->phase;
}

// `path` is the scene's file, or NULL for the trial on an empty scene.
static Outcome apply_phases(const Arguments *arguments, OptionUse use, const char *path,
                            Phase first, Phase last) {
    for (Phase phase = first; phase <= last; phase++) {
        for (size_t i = 0; i < arguments->given_count; i++) {
            Given given = arguments->given[i];
            if (phase_of(given, arguments->command) != phase ||
                (!path && given.option->depends_on_file))
                continue;
            use.option = given.option;
            use.value = given.value;
            const char *problem = given.option->apply(&use);
            if (problem)
                return stop(WRONG_USAGE, "%s%s%s %s: %s", path ? path : "", path ? ": " : "",
                            given.option->name, given.value ? given.value : "", problem);
        }
    }
    return DONE;
}

Outcome arguments_prepare(const Arguments *arguments, ir_context *context) {
    OptionUse use = {.context = context};
    Outcome outcome = apply_phases(arguments, use, NULL, PHASE_CONTEXT, PHASE_CONTEXT);
    if (outcome == DONE)
        outcome = outcome_of(context, ir_scene_create(context, &use.scene));
    if (outcome == DONE)
        outcome = apply_phases(arguments, use, NULL, PHASE_IMPORT, PHASE_ADJUST);
    ir_scene_destroy(use.scene);
    return outcome;
}

Outcome arguments_load(const Arguments *arguments, ir_context *context, const char *path,
                       ir_scene **scene) {
    return arguments_load_at(arguments, context, path, NULL, scene);
}

Outcome arguments_load_at(const Arguments *arguments, ir_context *context, const char *path,
                          const double *time, ir_scene **scene) {
    *scene = NULL;
    Outcome outcome = outcome_of(context, ir_scene_create(context, scene));
    OptionUse use = {.context = context, .scene = *scene};
    if (outcome == DONE)
        outcome = apply_phases(arguments, use, path, PHASE_IMPORT, PHASE_IMPORT);
    if (outcome == DONE && time && !set_numbers(*scene, "import", "time", time, 1))
        outcome = stop(FAILED, "%s", ir_error(context));
    if (outcome == DONE)
        outcome = outcome_of(context, ir_scene_load(*scene, path));
    if (outcome == DONE)
        outcome = apply_phases(arguments, use, path, PHASE_CHOOSE, PHASE_ADJUST);
    return outcome;
}

Outcome arguments_adjust(const Arguments *arguments, ir_context *context, const char *name,
                         ir_scene *scene) {
    return apply_phases(arguments, (OptionUse){.context = context, .scene = scene}, name,
                        PHASE_CHOOSE, PHASE_ADJUST);
}

Outcome arguments_apply_again(const Arguments *arguments, const char *name, ir_context *context,
                              ir_scene *scene) {
    const Given *given = find_last(arguments, name);
    const char *problem =
        given ? given->option->apply(&(OptionUse){given->option, given->value, context, scene})
              : NULL;
    return problem ? stop(WRONG_USAGE, "%s %s: %s", name, given->value, problem) : DONE;
}
