// Pictures in memory, and their files.
#pragma once

#include <stdint.h>

#include "base/file.h"
#include "image/types.h"

// Rows run from the top and are packed. Integer values are as the file has them, not decoded from
// sRGB, with straight alpha. Floats are linear, and finite once decoded.
typedef struct {
    int width, height;
    int channels; // 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA
    PixelType type;
    void *pixels;
    bool is_linear;        // Its file says that its integers are not sRGB.
    bool is_premultiplied; // It has floats, whose colours are times an alpha that is not all 1.
} Image;

// Uninitialised pixels. Refuses a size past the limit; `name` is for that message.
bool image_create(Image *image, int width, int height, int channels, PixelType type,
                  const char *name, Report *report);
void image_free(Image *image);
size_t image_bytes(const Image *image);

// A float RGBA copy of any image. Integer colours are decoded from sRGB if `srgb` and the image
// is not linear, else only scaled.
bool image_to_linear(const Image *image, bool srgb, Image *linear, Report *report);

// Divides premultiplied colours by their alpha, where that is between 0 and 1.
void image_unpremultiply(Image *image);

// Decodes a file's bytes, whatever its name says they are. Safe on several threads at once.
bool image_decode(Bytes bytes, const char *name, Image *image, Report *report);

// The text that ImageFileOptions gave a PNG, JPEG or EXR, which the caller frees; NULL for none,
// and for other formats. One of those three that is cut short is an error.
bool image_read_metadata(Bytes bytes, const char *name, char **text, Report *report);

// Whether the bytes are a texture in a format that is known but not supported, such as DDS. A
// warning then says so. `path` is NULL for a picture that is embedded.
bool image_warn_if_unsupported(Bytes bytes, const char *path, Location where, Report *report);

// What the file format that a path's extension names can hold.
typedef struct {
    bool is_float; // Takes PIXEL_F32 with premultiplied alpha; the others take PIXEL_U8.
    bool has_alpha, has_layers;
    bool is_flow;    // Takes two channels of optical flow, and no picture.
    int pixel_bytes; // The least that a pixel takes; 0 where pictures are compressed.
} ImageFileTraits;

// An unknown extension is an error that lists the known ones.
bool image_file_traits(const char *path, ImageFileTraits *traits, Report *report);

static inline bool image_is_hurried(const ImageFileOptions *options) {
    return options->is_hurried && options->is_hurried(options->user);
}

// Writes an image of 3 channels, or of 4 where the format has alpha, in the format's pixel type.
// A flow has 2.
bool image_save(const Image *image, const char *path, ImageFileOptions options, Report *report);

// A float image's channels are named NAME.LETTER in an EXR, or LETTER alone where `name` is NULL.
typedef struct {
    const Image *image;
    const char *name, *letters;
} Layer;

// Writes layers of one size as an EXR.
bool image_save_layers(const Layer *layers, size_t count, const char *path,
                       ImageFileOptions options, Report *report);
