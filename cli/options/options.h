// The table of options, which drives parsing, their effect on the scene, and --help. Those that
// only set one of the scene's settings come from the library: see setting_options.h.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "irradia.h"

// Bits, so that an option can name several.
typedef enum { RENDER = 1, INFO = 2, COMPARE = 4, VIEW = 8, MERGE = 16 } Command;

// When an option takes effect. Within a phase, options apply in the order written.
typedef enum {
    PHASE_NONE, // The command looks it up by name.
    PHASE_CONTEXT,
    PHASE_IMPORT, // Before the file is read.
    PHASE_CHOOSE, // Replaces the camera or environment that later phases change.
    PHASE_FRAME,  // Takes away the camera's pose, of which a later phase may give a part.
    PHASE_ADJUST
} Phase;

typedef struct Option Option;

// One option as it acts on one scene.
typedef struct {
    const Option *option;
    const char *value; // NULL if the option takes none.
    ir_context *context;
    ir_scene *scene;
} OptionUse;

// Returns NULL, or what is wrong.
typedef const char *Apply(const OptionUse *use);

struct Option {
    const char *name;  // NULL for a heading in the help.
    const char *value; // What the help calls it. NULL if the option takes none.
    const char *help;  // NULL lists the words that its setting takes.
    int commands;
    Phase phase;
    Apply *apply;
    const char *object, *parameter; // What it sets, where `apply` serves several options.
    const char *fallback;           // The value when it is not given, or NULL.
    const char *heading;            // Only a setting's option names its own.
    const json_t *unsets;           // The names of other settings, for set_in_place_of_others.
    bool depends_on_file;           // Its value cannot be checked before the file is read.
    bool is_for_series;             // Otherwise `view` takes every option of RENDER that applies.
};

// NULL where there is none of that name.
const Option *option_named(const char *name, size_t length);

void print_help(void);
void print_help_on_options(void);
