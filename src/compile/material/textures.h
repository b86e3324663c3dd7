// Textures, compiled into a graph of flat records.
#pragma once

#include "base/pool.h"
#include "bvh/geometry.h"
#include "compile/spectrum/curves.h"
#include "image/image.h"
#include "scene/scene.h"
#include "scene/texture_types.h"

enum { NO_TEXTURE = -1 };

// A value, times a texture if it has one. A number is held in all three channels.
typedef struct {
    float value[3];
    int32_t texture;
    int32_t curve; // In a spectral render, the Curve whose colour is a factor of the value.
} Input;

// Where an image texture finds its three channels.
typedef struct {
    const void *first;   // The first channel of the top left pixel.
    const float *decode; // From an integer to its linear value.
    PixelType type;
    uint32_t pixel_step, channel_step; // In values. A channel step of 0 reads one as grey.
    size_t row_step;
} Texels;

// `type` is that of the texels, apart so that a caller can make it a constant.
static inline float texel_value(const Texels *texels, PixelType type, size_t at) {
    if (type == PIXEL_F32)
        return ((const float *)texels->first)[at];
    return texels->decode[type == PIXEL_U8 ? ((const uint8_t *)texels->first)[at]
                                           : ((const uint16_t *)texels->first)[at]];
}

typedef struct {
    int32_t type, mapping, channel, lookup;
    Affine matrix;
    Input a, b, amount; // For images and vertex colours, a is the factor and b the bias.
    float width, height;
    int32_t wrap_u, wrap_v;
    float octaves, gain, contrast, exponent;
    Texels texels;
    const Object *mapped; // What textures_finish makes the matrix from, if it has one.
    uint32_t picture;
    int32_t visits; // The most nodes that a look-up from here can visit.
    bool is_srgb;
} Texture;

// An image's source until textures_finish, and its pixels afterwards.
typedef struct {
    const char *name;
    Bytes encoded;
    bool owns_encoded;
    Image image;
    CachedImage *cached; // Owns the pixels, unless it is NULL.
} Picture;

// What a texture's value is taken for. Integer images are sRGB for colours and lights only.
typedef enum { USE_COLOR, USE_LIGHT, USE_DATA, USE_NUMBER } TextureUse;

typedef struct {
    LIST(Texture) nodes;
    LIST(Picture) pictures;
    float *decode[2][2]; // By pixel type, then by whether it is sRGB.
    Curves curves;
    Map known_nodes, known_pictures;
} Textures;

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
Input textures_input(Textures *textures, const Object *object, const Param *param);
Input textures_product(Textures *textures, Report *report, Input a, Input b);
Input textures_mix(Textures *textures, Report *report, Input a, Input b, Input amount);
// For two numbers. `type` is TEXTURE_RATIO or TEXTURE_STEP.
Input textures_compare(Textures *textures, Report *report, TextureType type, Input a, Input b);

// Decodes the images, in parallel. `origin` is the world's, in the scene's own coordinates.
bool textures_finish(Textures *textures, Vec3 origin, Pool *pool, Report *report);

// A rough value at those UVs, good enough for telling bright lamps from dim ones.
Vec3 textures_estimate(const Textures *textures, Input input, double u, double v);

// A step that resolves the input's finest detail: in space for the parts that are mapped by
// position, or in UV for the others. Infinity where there are none.
double textures_finest_step(const Textures *textures, Input input, bool by_position);

// Whether any part of the input is mapped that way.
bool textures_use_mapping(const Textures *textures, Input input, TextureMapping mapping);

size_t textures_bytes(const Textures *textures);
void textures_free(Textures *textures);
