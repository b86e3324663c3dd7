// The parameter tables. One table for each type of object drives validation, the scene file,
// `--set` and the reference manual.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"

typedef enum {
    KIND_NONE,
    KIND_SHAPE,
    KIND_MATERIAL,
    KIND_TEXTURE,
    KIND_MEDIUM,
    KIND_LIGHT,
    KIND_CAMERA,
    KIND_ENVIRONMENT,
    KIND_SETTINGS,
    KIND_COUNT
} Kind;

typedef enum {
    PARAM_FLAG,
    PARAM_INTEGER,
    PARAM_NUMBER,
    PARAM_PAIR,      // Two numbers, or one for both.
    PARAM_SIZE,      // The same, in whole numbers.
    PARAM_VECTOR,    // Three numbers.
    PARAM_TRIPLE,    // Three numbers, or one for all.
    PARAM_COLOR,     // The same, or "#rrggbb".
    PARAM_TRANSFORM, // The identity by default.
    PARAM_WORD,      // One of `words`; the first by default.
    PARAM_TEXT,
    PARAM_PATH,    // Relative to the file that gives it.
    PARAM_OBJECT,  // Of `kind`.
    PARAM_OBJECTS, // A list of them.
    PARAM_POINTS,  // An array of positions.
    PARAM_FLOATS,  // An array with `width` numbers to an element.
    PARAM_INDICES, // The same, in whole numbers from 0.
    PARAM_BYTES
} ParamType;

// A command-line option that sets a setting.
typedef struct {
    const char *heading; // In --help.
    const char *name;    // One that starts with "--no-" sets a flag to false.
    const char *value;   // What the help calls it. NULL for a flag.
    const char *help;    // NULL lists the setting's words.
    const char *unsets;  // "a|b": the settings that a file chose to go with its own value.
} SettingOption;

typedef struct {
    const char *name;
    ParamType type;
    const char *description;
    double initial[3];
    double low, high;  // The range of each number. Both 0 stands for any that a float can hold.
    const char *words; // "a|b|c". A numeric parameter takes these in place of numbers.
    Kind kind;         // KIND_TEXTURE on a number or colour lets a texture stand in for it.
    bool is_data : 1; // Its images hold plain numbers even if it is a colour, so they are not sRGB.
    bool is_light : 1;      // A spectrum that stands in for it is of a light, not of a ratio.
    bool only_spectrum : 1; // No other type of texture can.
    bool word_by_default : 1;
    bool is_optional : 1; // Being unset differs from having any value, so it has no default.
    unsigned char width;

    // Only for settings.
    bool keeps_samples : 1;       // A checkpoint serves whatever its value.
    bool merge_may_change : 1;    // Parts can be joined with another value.
    bool is_biased : 1;           // It is 0 for all but the path integrator, and when unbiased.
    bool is_retired : 1;          // It is accepted, so that old scenes open, and has no effect.
    const SettingOption *options; // Up to one with no name. May be NULL.
} Param;

#define DEFAULT(...) .initial = {__VA_ARGS__}
#define RANGE(from, to) .low = (from), .high = (to)
#define UNIT RANGE(0, 1)
#define NOT_NEGATIVE RANGE(0, FLT_MAX)
#define POSITIVE RANGE(FLT_MIN, FLT_MAX)
#define TEXTURED .kind = KIND_TEXTURE
#define SPECTRUM TEXTURED, .only_spectrum = true
#define OPTIONAL .is_optional = true
#define LIGHT .is_light = true
#define STOPPING_RULE .keeps_samples = true
#define DISPLAY .keeps_samples = true, .merge_may_change = true
#define BIASED .is_biased = true
#define RETIRED .is_retired = true
#define OPTIONS(...) .options = ((const SettingOption[]){__VA_ARGS__, {NULL}})

typedef struct {
    const Param *items;
    size_t count;
} Params;

#define PARAMS(array)                                                                              \
    { array, COUNT_OF(array) }

typedef struct {
    const char *name;
    const char *description;
    Params own;
    Params shared[3]; // With other types of the kind.
} ObjectType;

typedef struct {
    const char *name;
    const ObjectType *types; // The first is the one that a scene file may leave unnamed.
    size_t type_count;
} KindTable;

extern const KindTable shape_table, material_table, texture_table, medium_table, light_table,
    camera_table, environment_table, settings_table;

// Shared by the `import` settings and the `file` shape.
enum { IMPORT_PARAM_COUNT = 5 };
extern const Param import_params[IMPORT_PARAM_COUNT];

const KindTable *kind_table(Kind kind);

// A type's parameters, its own first. NULL past the last.
const Param *type_param(const ObjectType *type, size_t position);
const Param *type_find_param(const ObjectType *type, const char *name);

// How many numbers a parameter holds; 0 if it is not numeric.
int param_number_count(const Param *param);

// The position of `word` in the parameter's words, or -1.
int param_find_word(const Param *param, const char *word);

// What the parameter takes, in words that finish "... must be ".
void param_describe(const Param *param, char *text, size_t size);
