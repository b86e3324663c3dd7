// What the parts of the KTX2 reader share.
#pragma once

#include "image/codec.h"
#include "image/ktx2/bits.h"

typedef enum {
    CODING_LEVELS, // Integers or floats, as an Image has them.
    CODING_HALVES,
    CODING_B10G11R11,
    CODING_E5B9G9R9,
    CODING_ETC1S,
    CODING_UASTC
} Coding;

typedef struct {
    Coding coding;
    PixelType type; // Once decoded.
    int channels;
    // For each of RGBA, the channel that holds it, as a letter of "rgba"; or else '0' or '1'.
    const char *swizzle;
} TexelFormat;

// From the header's vkFormat and the data format descriptor. False for one that is not supported.
bool texel_format_find(uint32_t vk_format, Span descriptor, TexelFormat *format);

// What one picture takes, with no supercompression. ETC1S has no such form.
size_t texel_format_bytes(TexelFormat format, int width, int height);

// Fills the image, for the formats that are not in blocks.
void texels_decode(const Decoding *file, Coding coding, Span texels, Image *image);

// Rearranges the channels, and keeps no more of them than it needs.
bool texels_swizzle(const Decoding *file, const char swizzle[4], Image *image);

// Offsets in the data format descriptor.
enum {
    DESCRIPTOR_MODEL = 12,
    DESCRIPTOR_PRIMARIES,
    DESCRIPTOR_TRANSFER,
    DESCRIPTOR_FLAGS,
    DESCRIPTOR_SAMPLES = 28,
    DESCRIPTOR_SAMPLE_SIZE = 16
};
