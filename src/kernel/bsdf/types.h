// What the list in plugins/materials.h says of each type of material.
#pragma once

#include "kernel/lanes/lanes.h"
#include "world/material_types.h"

INLINE int input_count(MaterialType type) {
    static const int counts[MATERIAL_TYPE_COUNT] = {
#define MATERIAL_TYPE(NAME, ...) NAME##_INPUTS,
#include "plugins/materials.h"
    };
    return counts[type];
}

INLINE bool has_bsdf(MaterialType type) {
    static const bool has[MATERIAL_TYPE_COUNT] = {
#define WITH_BSDF(NAME, ...) [MATERIAL_##NAME] = true,
#include "plugins/materials.h"
    };
    return has[type];
}

// The input that is the index of refraction, for a type that may bound a solid. Otherwise 0.
INLINE int ior_input(MaterialType type) {
    static const int inputs[MATERIAL_TYPE_COUNT] = {
#define WITH_REFRACTION(NAME, name, INDEX) [MATERIAL_##NAME] = (INDEX),
#include "plugins/materials.h"
    };
    return inputs[type];
}

INLINE bool may_refract(MaterialType type) {
    return ior_input(type) != 0;
}

// A mass of fibres is more like a cloud than a surface: light scatters in it hundreds of times, and
// photons cannot be counted by its area.
INLINE bool is_fibrous(MaterialType type) {
    return type == MATERIAL_HAIR;
}
