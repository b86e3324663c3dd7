#include "formats/survey.h"

static double channel_at(const Image *image, size_t pixel, int channel) {
    size_t at = pixel * (size_t)image->channels + (size_t)channel;
    return image->type == PIXEL_U8    ? ((const uint8_t *)image->pixels)[at] / 255.0
           : image->type == PIXEL_U16 ? ((const uint16_t *)image->pixels)[at] / 65535.0
                                      : ((const float *)image->pixels)[at];
}

static void survey_image(const Image *image, ImageFacts *survey) {
    const double normal_blueness = 0.2; // Flat normals have 0.5, and heights, being grey, 0.
    size_t count = (size_t)image->width * (size_t)image->height;
    double blueness = 0;
    for (size_t i = 0; i < count; i++) {
        survey->has_holes |=
            image->channels % 2 == 0 && channel_at(image, i, image->channels - 1) < 1;
        if (image->channels >= 3)
            blueness += channel_at(image, i, 2) - channel_at(image, i, 0);
    }
    survey->holds_normals = blueness > normal_blueness * (double)count;
}

ImageFacts survey_texture(const Object *texture) {
    Scene *scene = texture->scene;
    Array data = object_array(texture, "data");
    const char *path = object_text(texture, "path");
    if (!path && data.count == 0)
        return (ImageFacts){0};
    CachedImage *cached =
        image_cache_find(&scene->image_cache, scene->confinement, path, data.data);
    if (!cached) {
        report_set_no_memory(scene->report);
        return (ImageFacts){0};
    }
    if (cached->facts.is_surveyed)
        return cached->facts;

    Report quiet;
    report_init(&quiet);
    Bytes file = {0};
    Image image = {0};
    if ((!path || file_read_confined(scene->confinement, path, NOWHERE, &file, &quiet)) &&
        image_decode(path ? file : (Bytes){(char *)data.data, data.count}, "", &image, &quiet))
        survey_image(&image, &cached->facts);
    image_free(&image);
    free(file.data);
    cached->facts.is_surveyed = quiet.failure != FAILURE_MEMORY;
    if (!cached->facts.is_surveyed)
        report_set_no_memory(scene->report);
    report_free(&quiet);
    return cached->facts;
}
