// Which material variants of a scene to render, and what {variant} stands for in each.
#pragma once

#include "options/arguments.h"

#define VARIANT_MARK "{variant}"

// A scene in one variant.
typedef struct {
    const char *path;
    char *choice; // For import.variant. NULL leaves that as the options have it.
    char *label;  // Safe in a file's name, and distinct among the scene's. NULL where none is used.
    bool is_one_of_all; // Of --variant all, so names that the user did not give hold the label.
} SceneVariant;

typedef struct {
    SceneVariant *items;
    size_t count;
} SceneVariants;

// Those that the file offers. None where it cannot be read, which loading it will explain.
SceneVariants variants_of_file(ir_context *context, const char *path);

// Those that the options ask for: always at least one.
SceneVariants variants_to_render(const Arguments *arguments, ir_context *context, const char *path);

void scene_variants_free(SceneVariants *variants);

// The position of the one that a value of --variant means, or `count`. `choice` may be NULL.
size_t variants_find(const SceneVariants *variants, const char *choice);

// False where the context has an error to tell.
bool variant_apply(const SceneVariant *variant, ir_scene *scene);
