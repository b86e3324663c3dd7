// What the files of the codecs share.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"
#include "image/image.h"

bool image_check_size(int64_t width, int64_t height, const char *name, Report *report);

static inline size_t image_values(const Image *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

static inline size_t image_pixel_bytes(const Image *image) {
    return (size_t)image->channels * pixel_value_size(image->type);
}

static inline size_t image_row_bytes(const Image *image) {
    return image_bytes(image) / (size_t)image->height;
}

static inline uint8_t *image_row(const Image *image, int y) {
    return (uint8_t *)image->pixels + (size_t)y * image_row_bytes(image);
}

// One value of an image of any type. Integers run from 0 to 1, and must be set within that.
static inline double image_get(const Image *image, size_t index) {
    return image->type == PIXEL_U8    ? ((const uint8_t *)image->pixels)[index] / 255.0
           : image->type == PIXEL_U16 ? ((const uint16_t *)image->pixels)[index] / 65535.0
                                      : ((const float *)image->pixels)[index];
}

static inline void image_set(Image *image, size_t index, double value) {
    if (image->type == PIXEL_U8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)lrint(value * UINT8_MAX);
    else if (image->type == PIXEL_U16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)lrint(value * UINT16_MAX);
    else
        ((float *)image->pixels)[index] = (float)value;
}

// Takes over the other's pixels and their layout, and keeps what is known of their meaning.
void image_replace_pixels(Image *image, Image other);

typedef struct {
    const uint8_t *data;
    size_t size;
    const char *name;
    const char *format; // For messages: "PNG".
    Report *report;
} Decoding;

// Says that the file is damaged, or that it ends too soon. Both return false.
bool decoding_failed(const Decoding *file, const char *why);
bool decoding_cut_short(const Decoding *file);

// Says that this kind of picture is not supported, and returns false.
bool decoding_refuse_kind(const Decoding *file, const char *kind);

// Says what is approximated or ignored.
void decoding_warning(const Decoding *file, const char *what);

// Checks a header's size against the limit, and against the most pixels that one byte of this
// format can stand for, which may be infinite.
bool decoding_check_size(const Decoding *file, int64_t width, int64_t height,
                         double pixels_per_byte);

// Checks the bytes that the pixels would take against the limit on how far a file may grow.
bool decoding_check_growth(const Decoding *file, double bytes);

// Turns +infinity into `largest`, and NaN and -infinity into 0, with a warning.
void decoding_make_finite(const Decoding *file, Image *image, float largest);

// For a file whose colours are times their alpha. Integers are divided by it, in linear light if
// `through_srgb`, and floats are only marked.
void decoding_note_premultiplied(Image *image, bool through_srgb);

// How a file runs through the upright picture: from which corner, and whether down its columns.
typedef struct {
    bool from_right, from_bottom, in_columns;
} Orientation;

bool decoding_orient(const Decoding *file, Image *image, Orientation stored);

// After a failure the image may hold pixels, which the caller frees.
typedef bool Decoder(const Decoding *file, Image *image);
Decoder decode_png, decode_jpeg, decode_webp, decode_qoi, decode_pnm, decode_pfm, decode_exr;
Decoder decode_hdr, decode_tga_or_bmp, decode_tiff, decode_avif, decode_ktx2;

#define METADATA_KEY "irradia"

// Checks that the file is whole, as cheaply as the library can. After a failure `*text` may be set.
typedef bool MetadataReader(const Decoding *file, char **text);
MetadataReader read_png_metadata, read_jpeg_metadata, read_exr_metadata;

// Whether its header says that its colours are inks, such as CMYK.
bool jpeg_is_for_print(Bytes bytes);

// The name of its kind, if its header says that it is one that is not supported; else NULL.
const char *ktx2_unsupported_kind(Bytes bytes);

typedef struct {
    const Image *image;
    ImageFileOptions options;
    const char *path;
    Report *report;
    const Layer *layers; // What an EXR takes in place of `image`.
    size_t layer_count;
} Encoding;

// Reports a library's complaint, unless the stream or memory has failed: file_write reports those.
bool encoding_failed(FILE *stream, const Encoding *file, const char *why);

typedef bool Encoder(FILE *stream, const Encoding *file);
Encoder encode_png, encode_jpeg, encode_webp, encode_qoi, encode_ppm, encode_pfm, encode_exr;
Encoder encode_hdr, encode_flo;
