// The numbers of the types of material and of their inputs, from the list in plugins/materials.h.
// A type's inputs are its own parameters: numbers and flags in x, and a word as its position.
#pragma once

// MATERIAL_DIFFUSE and the like.
typedef enum {
#define MATERIAL_TYPE(NAME, ...) MATERIAL_##NAME,
#include "plugins/materials.h"
    MATERIAL_TYPE_COUNT
} MaterialType;

// DIFFUSE_COLOR and the like, from 0 for each type, and their count as DIFFUSE_INPUTS.
#define INPUT(CONSTANT, ...) CONSTANT
#define MATERIAL_TYPE(NAME, name, description, shared, ...)                                        \
    enum { NAME##_NO_INPUT = -1, ##__VA_ARGS__, NAME##_INPUTS };
#include "plugins/materials.h"

// The first input of every type but mix and volume.
enum { INPUT_COLOR };

// The greatest count. An array cannot be empty, so each is one longer.
typedef union {
#define MATERIAL_TYPE(NAME, name, ...) char name[NAME##_INPUTS + 1];
#include "plugins/materials.h"
} InputCounts;
enum { MOST_INPUTS = sizeof(InputCounts) - 1 };

typedef enum { SIDES_BOTH, SIDES_FRONT, SIDES_BACK } Sides;

#define GLASS_WORDS                                                                                \
    "none|bk7|baf10|f2|fk51a|lasf9|sf5|sf10|sf11|diamond|polycarbonate|sapphire|silica|water|"     \
    "zirconia"
