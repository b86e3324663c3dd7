// A texture's value at one point, for the compiler. It is the kernel's own code with one lane, so
// it is the same on every processor, and agrees with what materials show.
#pragma once

#include "world/textures.h"

typedef struct {
    float uv[2], uv2[2], position[3], color[4];
} TextureQuery;

float lookup_number(const Textures *textures, const Input *input, const TextureQuery *query);
