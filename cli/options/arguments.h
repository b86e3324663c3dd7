// The command line, taken apart.
#pragma once

#include "messages.h"
#include "options/options.h"

#define ALL_VARIANTS "all" // As the value of --variant. See series/variants.h.

typedef struct {
    const Option *option;
    const char *value;
} Given;

typedef struct {
    Command command;
    const char **files;
    size_t file_count;
    Given *given; // In the order written.
    size_t given_count;
} Arguments;

// arguments_free is due whatever the outcome.
Outcome arguments_parse(int count, char **words, Arguments *arguments);
void arguments_free(Arguments *arguments);

bool arguments_have(const Arguments *arguments, const char *name);

// Whether any option's value holds that text.
bool arguments_mention(const Arguments *arguments, const char *text);

// The value that the option was last given, or else its fallback, which may be NULL.
const char *arguments_value(const Arguments *arguments, const char *name);
// The same for an option that `--set PATH=VALUE` may stand in for.
const char *arguments_setting(const Arguments *arguments, const char *name, const char *path);

// Sets the context's options, and tries the others on an empty scene, so that a mistyped value
// stops the program before it reads any file.
Outcome arguments_prepare(const Arguments *arguments, ir_context *context);

// Reads a file and changes it as the options say. The caller destroys the scene, which may be NULL,
// whatever the outcome.
Outcome arguments_load(const Arguments *arguments, ir_context *context, const char *path,
                       ir_scene **scene);

// The same, posed at that many seconds into its animation, unless `time` is NULL.
Outcome arguments_load_at(const Arguments *arguments, ir_context *context, const char *path,
                          const double *time, ir_scene **scene);

// Changes a scene that has no file as the options say. Errors call it by `name`.
Outcome arguments_adjust(const Arguments *arguments, ir_context *context, const char *name,
                         ir_scene *scene);

// Lets an option, if it was given, override what has changed the scene since it was loaded.
Outcome arguments_apply_again(const Arguments *arguments, const char *name, ir_context *context,
                              ir_scene *scene);
