// A material while it is being compiled.
#pragma once

#include "compile/material/materials.h"

typedef struct {
    MaterialBuilder *materials;
    const Object *object;
    // Whose normal and bump maps it takes: its own, or those of a mix around it.
    const Object *mapped;
    const Transform *file_pose; // May be NULL.
    Material record;
    Input inputs[MOST_INPUTS];
    Input emission; // Before its strength and temperature.
    Traits traits;
    bool is_cloudy; // Its own parameters fill it with a medium,
    uint32_t haze;  // which has this number.
} Draft;

// Runs the rule of the draft's type, if it has one. Its inputs and emission have been read.
void draft_apply_rule(Draft *draft);

static inline Input grey(double value) {
    return input_constant(vec3(value, value, value));
}

static inline Input product(Draft *draft, Input a, Input b) {
    return textures_product(&draft->materials->textures, draft->object->scene->report, a, b);
}

static inline void flag_if(Draft *draft, bool condition, int32_t flags) {
    draft->record.flags |= condition ? flags : 0;
}

static inline bool is_textured(Input input) {
    return input.texture != NO_TEXTURE;
}
