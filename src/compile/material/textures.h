// Compiles textures into a graph of flat records.
#pragma once

#include "base/pool.h"
#include "compile/cache.h"
#include "compile/spectrum/curves.h"
#include "scene/scene.h"
#include "world/textures.h"

// An image, and its source if it is yet to be decoded.
typedef struct {
    const char *name;
    Bytes encoded;
    bool owns_encoded;
    CachedImage *cached;
    uint32_t straight; // The picture that is this one unpremultiplied, or 0.
} Picture;

// What a texture's value is taken for. Integer images are sRGB for colours and lights only.
typedef enum { USE_COLOR, USE_LIGHT, USE_DATA, USE_NUMBER } TextureUse;

typedef struct {
    LIST(Texture) nodes;
    LIST(const Object *) mapped; // For each node, what its matrix is made from. May be NULL.
    LIST(Picture) pictures;
    Curves curves;
    Cache *cache;
    Map known_nodes, known_pictures;
} TextureBuilder;

static inline Input input_constant(Vec3 value) {
    return (Input){{(float)value.x, (float)value.y, (float)value.z}, NO_TEXTURE};
}

static inline Input input_of_tint(Tint tint) {
    Input input = input_constant(tint.rgb);
    input.curve = tint.curve;
    return input;
}

static inline bool input_equal(Input a, Input b) {
    return a.texture == b.texture && a.curve == b.curve && a.value[0] == b.value[0] &&
           a.value[1] == b.value[1] && a.value[2] == b.value[2];
}

static inline bool input_is(Input input, float value) {
    return input_equal(input, input_constant(vec3(value, value, value)));
}

// These report failures in the scene's report. A missing image gives a warning, and the
// parameter's default.
Input textures_input(TextureBuilder *textures, const Object *object, const Param *param);
Input textures_vertex_color(TextureBuilder *textures, Report *report);
Input textures_product(TextureBuilder *textures, Report *report, Input a, Input b);
Input textures_mix(TextureBuilder *textures, Report *report, Input a, Input b, Input amount);
// For two numbers. `type` is TEXTURE_RATIO or TEXTURE_STEP.
Input textures_compare(TextureBuilder *textures, Report *report, TextureType type, Input a,
                       Input b);

// Decodes the images, in parallel. `origin` is the world's, in the scene's own coordinates.
bool textures_finish(TextureBuilder *textures, Vec3 origin, Pool *pool, Report *report,
                     Textures *finished);

// A rough value at those UVs, good enough for telling bright lamps from dim ones.
Vec3 textures_estimate(const Textures *textures, Input input, double u, double v);

// A step that resolves the input's finest detail: in space for the parts that are mapped by
// position, or in UV for the others. Infinity where there are none.
double textures_finest_step(const Textures *textures, Input input, bool by_position);

// Whether any part of the input is mapped that way.
bool textures_use_mapping(const TextureBuilder *textures, Input input, TextureMapping mapping);

void textures_free(TextureBuilder *textures);
