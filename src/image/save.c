// Picks a file's encoder by its extension.
#include <errno.h>

#include "base/list.h"
#include "image/codec.h"

typedef struct {
    const char *extension;
    ImageFileTraits traits;
    Encoder *encode;
} FileFormat;

static const FileFormat formats[] = {
    {".png", {.has_alpha = true}, encode_png},
    {".jpg", {0}, encode_jpeg},
    {".jpeg", {0}, encode_jpeg},
    {".webp", {.has_alpha = true}, encode_webp},
    {".qoi", {.has_alpha = true}, encode_qoi},
    {".ppm", {.pixel_bytes = 3}, encode_ppm},
    {".exr", {.is_float = true, .has_alpha = true, .has_layers = true}, encode_exr},
    {".pfm", {.is_float = true, .pixel_bytes = 12}, encode_pfm},
    {".hdr", {.is_float = true, .pixel_bytes = 4}, encode_hdr},
    {".flo", {.is_float = true, .is_flow = true, .pixel_bytes = 8}, encode_flo},
};

static const FileFormat *find_format(const char *path, Report *report) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(path, formats[i].extension))
            return &formats[i];
    report_set_error(report, (Location){path, 0},
                     "the name does not give a known picture format; end it in .png, .jpg, .webp, "
                     ".qoi, .ppm, .exr, .pfm or .hdr");
    return NULL;
}

bool image_file_traits(const char *path, ImageFileTraits *traits, Report *report) {
    const FileFormat *format = find_format(path, report);
    if (format)
        *traits = format->traits;
    return format != NULL;
}

bool encoding_failed(FILE *stream, const Encoding *file, const char *why) {
    if (ferror(stream) || errno == ENOMEM)
        return false;
    return report_error(file->report, (Location){file->path, 0}, "cannot write the picture: %s",
                        why);
}

typedef struct {
    Encoder *encode;
    Encoding file;
} Saving;

static bool write_picture(FILE *stream, void *context) {
    const Saving *saving = context;
    return saving->encode(stream, &saving->file);
}

bool image_save(const Image *image, const char *path, ImageFileOptions options, Report *report) {
    const FileFormat *format = find_format(path, report);
    if (!format)
        return false;
    bool channels_fit = image->channels == (format->traits.is_flow ? 2 : 3) ||
                        (image->channels == 4 && format->traits.has_alpha);
    if (!channels_fit || image->type != (format->traits.is_float ? PIXEL_F32 : PIXEL_U8))
        return report_error(report, (Location){path, 0}, "a %s file cannot hold these pixels",
                            format->extension);
    Saving saving = {format->encode,
                     {image, options, path, report, &(Layer){image, NULL, "RGBA"}, 1}};
    return file_write(path, write_picture, &saving, report);
}

bool image_save_layers(const Layer *layers, size_t count, const char *path,
                       ImageFileOptions options, Report *report) {
    Saving saving = {encode_exr, {layers->image, options, path, report, layers, count}};
    return file_write(path, write_picture, &saving, report);
}
