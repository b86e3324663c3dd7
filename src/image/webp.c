// WebP, through libwebp.
#include <webp/decode.h>
#include <webp/encode.h>

#include "image/codec.h"

enum { LOSSLESS_QUALITY = 100 };

static bool check_status(const Decoding *file, VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return report_no_memory(file->report);
    if (status == VP8_STATUS_NOT_ENOUGH_DATA)
        return decoding_cut_short(file);
    return status == VP8_STATUS_OK || decoding_failed(file, "the file is damaged");
}

bool decode_webp(const Decoding *file, Image *image) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return decoding_failed(
            file, "the installed libwebp does not match this build; build Irradia again");
    if (!check_status(file, WebPGetFeatures(file->data, file->size, &config.input)))
        return false;
    if (config.input.has_animation)
        return decoding_failed(file, "it is an animation; save one frame of it");
    if (!image_create(image, config.input.width, config.input.height,
                      config.input.has_alpha ? 4 : 3, PIXEL_U8, file->name, file->report))
        return false;
    config.output.colorspace = config.input.has_alpha ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = true;
    config.output.u.RGBA =
        (WebPRGBABuffer){image->pixels, (int)image_row_bytes(image), image_bytes(image)};
    return check_status(file, WebPDecode(file->data, file->size, &config));
}

static int should_continue(__attribute__((unused)) int percent, const WebPPicture *picture) {
    return !image_is_hurried(picture->user_data);
}

// Unless it `is_quick`, it gives up if it is hurried. The caller clears the writer.
static bool compress(const Encoding *file, bool is_quick, WebPMemoryWriter *writer) {
    const float lossless_effort = 70;
    const Image *image = file->image;
    bool is_lossless = file->options.quality >= LOSSLESS_QUALITY;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT,
                          is_lossless ? lossless_effort : (float)file->options.quality) ||
        !WebPPictureInit(&picture))
        return false;
    config.lossless = picture.use_argb = is_lossless;
    if (is_quick) {
        config.method = 0;
        config.quality = is_lossless ? 0 : config.quality;
    }
    picture.width = image->width;
    picture.height = image->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = writer;
    picture.progress_hook = is_quick ? NULL : should_continue;
    picture.user_data = (void *)&file->options;
    bool ok = (image->channels == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB)(
                  &picture, image->pixels, (int)image_row_bytes(image)) &&
              WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return ok;
}

bool encode_webp(FILE *stream, const Encoding *file) {
    const Image *image = file->image;
    if (image->width > WEBP_MAX_DIMENSION || image->height > WEBP_MAX_DIMENSION)
        return encoding_failed(stream, file, "WebP holds at most 16383 pixels on a side; use PNG");
    WebPMemoryWriter writer;
    WebPMemoryWriterInit(&writer);
    bool ok = !image_is_hurried(&file->options) && compress(file, false, &writer);
    if (!ok && image_is_hurried(&file->options)) {
        WebPMemoryWriterClear(&writer);
        ok = compress(file, true, &writer);
    }
    if (ok)
        fwrite(writer.mem, 1, writer.size, stream);
    WebPMemoryWriterClear(&writer);
    return ok || encoding_failed(stream, file, "libwebp could not encode it; use PNG");
}
