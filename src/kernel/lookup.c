#include "kernel/lookup.h"

#include "kernel/texture/texture.h"

float lookup_number(const Textures *textures, const Input *input, const TextureQuery *query) {
    const float *position = query->position, *color = query->color;
    TexturePoint point = {.uv = {splat(query->uv[0]), splat(query->uv[1])},
                          .uv2 = {splat(query->uv2[0]), splat(query->uv2[1])},
                          .position = v3(position[0], position[1], position[2]),
                          .color = {v3(color[0], color[1], color[2]), splat(color[3])}};
    InputLanes lanes = {v3(input->value[0], 0, 0), splat_int(input->texture)};
    return input_value(textures, lanes, &point, ALL_LANES).x[0];
}
