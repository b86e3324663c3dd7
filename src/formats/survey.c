#include "formats/survey.h"

#include <string.h>

static double channel_at(const Image *image, size_t pixel, int channel) {
    size_t at = pixel * (size_t)image->channels + (size_t)channel;
    return image->type == PIXEL_U8    ? ((const uint8_t *)image->pixels)[at] / 255.0
           : image->type == PIXEL_U16 ? ((const uint16_t *)image->pixels)[at] / 65535.0
                                      : ((const float *)image->pixels)[at];
}

static void survey_image(const Image *image, ImageFacts *survey) {
    const double normal_blueness = 0.2; // Flat normals have 0.5, and heights, being grey, 0.
    size_t count = (size_t)image->width * (size_t)image->height;
    bool has_alpha = image->channels % 2 == 0, has_color = image->channels >= 3;
    double blueness = 0, peak = 0;
    survey->is_all_clear = has_alpha;
    for (size_t i = 0; i < count; i++) {
        double alpha = has_alpha ? channel_at(image, i, image->channels - 1) : 1;
        double level = channel_at(image, i, 0);
        survey->has_holes |= alpha < 1;
        survey->is_all_clear &= alpha <= 0;
        if (has_color) {
            double green = channel_at(image, i, 1), blue = channel_at(image, i, 2);
            survey->has_hue |= green != level || blue != level;
            blueness += blue - level;
            level = (level + green + blue) / 3;
        }
        peak = level > peak ? level : peak;
    }
    survey->holds_normals = blueness > normal_blueness * (double)count;
    survey->is_float = image->type == PIXEL_F32;
    survey->aspect = (float)image->width / (float)image->height;
    survey->peak = (float)peak;
}

// NULL for a texture that has no encoded picture, or after a report.
static CachedImage *find_cached(const Object *texture) {
    Scene *scene = texture->scene;
    Array data = object_array(texture, "data");
    const char *path = object_text(texture, "path");
    if (!path && data.count == 0)
        return NULL;
    CachedImage *cached =
        image_cache_find(&scene->image_cache, scene->confinement, path, data.data);
    if (!cached)
        report_set_no_memory(scene->report);
    return cached;
}

// The picture's file, if it is in memory.
static Bytes bytes_at_hand(const Object *texture, const CachedImage *cached) {
    Array data = object_array(texture, "data");
    return object_text(texture, "path") ? cached->file : (Bytes){(char *)data.data, data.count};
}

// The pixels stay in the cache, unless the compiler has yet to read the file or to warn of it.
// False when memory is out.
static bool decode_and_survey(const Object *texture, CachedImage *cached) {
    Report quiet;
    report_init(&quiet);
    Bytes held = bytes_at_hand(texture, cached), file = {0};
    Image image = {0};
    if ((held.data || file_read_confined(texture->scene->confinement, object_text(texture, "path"),
                                         NOWHERE, &file, &quiet)) &&
        image_decode(held.data ? held : file, "", &image, &quiet))
        survey_image(&image, &cached->facts);
    if (image.pixels && held.data && quiet.warned.count == 0) {
        cached->image = image;
        free(cached->file.data);
        cached->file = (Bytes){0};
    } else {
        image_free(&image);
    }
    free(file.data);
    bool ok = quiet.failure != FAILURE_MEMORY;
    report_free(&quiet);
    return ok;
}

ImageFacts survey_texture(const Object *texture) {
    CachedImage *cached = find_cached(texture);
    if (!cached)
        return (ImageFacts){0};
    if (cached->facts.is_surveyed)
        return cached->facts;
    if (cached->image.pixels)
        survey_image(&cached->image, &cached->facts);
    cached->facts.is_surveyed = cached->image.pixels || decode_and_survey(texture, cached) ||
                                report_no_memory(texture->scene->report);
    return cached->facts;
}

// A PNG has alpha by its colour type, or by a tRNS chunk before its pixels.
static bool is_opaque_png(Bytes file) {
    enum { FIRST_CHUNK = 8, COLOR_TYPE = 25, WITH_ALPHA = 4, CHUNK_FRAME = 12 };
    if (file.size <= COLOR_TYPE || memcmp(file.data, "\x89PNG", 4) != 0 ||
        file.data[COLOR_TYPE] & WITH_ALPHA)
        return false;
    for (size_t at = FIRST_CHUNK; at + CHUNK_FRAME <= file.size;) {
        const uint8_t *chunk = (const uint8_t *)file.data + at;
        if (memcmp(chunk + 4, "tRNS", 4) == 0 || memcmp(chunk + 4, "IDAT", 4) == 0)
            return chunk[4] == 'I';
        at += CHUNK_FRAME + ((size_t)chunk[0] << 24 | chunk[1] << 16 | chunk[2] << 8 | chunk[3]);
    }
    return false;
}

static bool is_jpeg(Bytes file) {
    return file.size >= 3 && memcmp(file.data, "\xff\xd8\xff", 3) == 0;
}

// Pictures that are left encoded here are decoded later on all threads.
bool survey_is_cut_out(const Object *texture) {
    const CachedImage *cached = find_cached(texture);
    if (!cached || is_jpeg(bytes_at_hand(texture, cached)) ||
        is_opaque_png(bytes_at_hand(texture, cached)))
        return false;
    ImageFacts facts = survey_texture(texture);
    return facts.has_holes && !facts.is_all_clear;
}
