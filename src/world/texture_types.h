// The types of texture and their choices, in the order of their tables and words.
#pragma once

typedef enum {
    TEXTURE_IMAGE,
    TEXTURE_CHECKER,
    TEXTURE_NOISE,
    TEXTURE_SCALE,
    TEXTURE_MIX,
    TEXTURE_VERTEX_COLOR,
    TEXTURE_SPECTRUM, // It is the same everywhere, so it never becomes a node.
    // These have no table: only mixes of materials make them.
    TEXTURE_RATIO, // a / b, or 0 where b is.
    TEXTURE_STEP   // 1 where a reaches b, else 0.
} TextureType;

typedef enum { CHANNEL_RGB, CHANNEL_R, CHANNEL_G, CHANNEL_B, CHANNEL_A, CHANNEL_MEAN } Channel;

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR, WRAP_BLACK } Wrap;

typedef enum { LOOKUP_BILINEAR, LOOKUP_NEAREST, LOOKUP_BICUBIC } Lookup;

typedef enum { ENCODING_AUTO, ENCODING_SRGB, ENCODING_LINEAR } Encoding;

typedef enum { MAPPING_UV, MAPPING_UV2, MAPPING_POSITION } TextureMapping;
