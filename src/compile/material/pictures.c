#include "compile/material/pictures.h"

#include <string.h>

#include "image/color.h"

static bool copy_pixels(const Object *texture, Array pixels, int channels, PixelType type,
                        Picture *picture) {
    Report *report = texture->scene->report;
    size_t width = (size_t)object_number(texture, "width"), height = pixels.count / width;
    if (pixels.count % width != 0 || height > INT32_MAX)
        return report_error(report, texture->location, "%zu pixels do not make rows of width %zu",
                            pixels.count, width);
    if (!image_create(&picture->image, (int)width, (int)height, channels, type, picture->name,
                      report))
        return false;
    memcpy(picture->image.pixels, pixels.data, image_bytes(&picture->image));
    return true;
}

static bool copy_bytes(const Object *texture, Array data, Picture *picture) {
    size_t channels = (size_t)object_number(texture, "channels");
    if (data.count % channels != 0)
        return report_error(texture->scene->report, texture->location,
                            "%zu bytes do not make pixels of %zu channels", data.count, channels);
    data.count /= channels;
    return copy_pixels(texture, data, (int)channels, PIXEL_U8, picture);
}

static void free_encoded(Picture *picture) {
    if (picture->owns_encoded)
        free(picture->encoded.data);
    picture->encoded = (Bytes){0};
}

static bool read_file(const Object *texture, CachedImage *cached, Picture *picture) {
    Scene *scene = texture->scene;
    picture->owns_encoded = true;
    picture->encoded = cached->file;
    cached->file = (Bytes){0};
    if (picture->encoded.data)
        return true;
    if (file_is_missing(scene->confinement, picture->name)) {
        report_warning(scene->report, texture->location,
                       "cannot find the texture %s; a plain value stands in", picture->name);
        return false;
    }
    scene->at = texture->location;
    return scene_read_file(scene, picture->name, &picture->encoded);
}

static bool read_source(const Object *texture, Picture *picture) {
    Scene *scene = texture->scene;
    Array data = object_array(texture, "data"), pixels = object_array(texture, "pixels");
    const char *path = data.count > 0 ? NULL : object_text(texture, "path");
    picture->name = texture->location.file ? texture->location.file : "an image texture";
    if (pixels.count > 0)
        return copy_pixels(texture, pixels, 3, PIXEL_F32, picture);
    if (data.count > 0 && object_has(texture, "channels"))
        return copy_bytes(texture, data, picture);
    if (!path && data.count == 0)
        return report_error(scene->report, texture->location, "the image texture needs a 'path'");
    CachedImage *cached =
        image_cache_find(&scene->image_cache, scene->confinement, path, data.data);
    if (!cached)
        return report_no_memory(scene->report);
    if (!cached->image.pixels) {
        picture->name = path ? path : picture->name;
        picture->encoded = (Bytes){(char *)data.data, data.count};
        if (path && !read_file(texture, cached, picture))
            return false;
        if (image_warn_if_unsupported(picture->encoded, path, texture->location, scene->report)) {
            free_encoded(picture);
            return false;
        }
    }
    picture->cached = cached_image_hold(cached);
    return true;
}

bool pictures_add(Textures *textures, const Object *texture, uint32_t *picture) {
    const char *path = object_text(texture, "path");
    Array pixels = object_array(texture, "pixels"), data = object_array(texture, "data");
    // No path starts with NULs.
    const void *const arrays[] = {NULL, pixels.count > 0 ? pixels.data : data.data};
    MapValue *known = path && pixels.count + data.count == 0
                          ? map_insert(&textures->known_pictures, path, strlen(path))
                          : map_insert(&textures->known_pictures, arrays, sizeof arrays);
    if (!known || !list_reserve(&textures->pictures, 1))
        return report_no_memory(texture->scene->report);
    if (known->number == 0) {
        Picture added = {0};
        if (!read_source(texture, &added))
            return false;
        textures->pictures.items[textures->pictures.count++] = added;
        known->number = textures->pictures.count;
    }
    *picture = (uint32_t)known->number - 1;
    return true;
}

typedef struct {
    Picture *pictures;
    Report *report;
} Decoding;

static void decode_one(void *context, size_t item, int worker) {
    (void)worker;
    const Decoding *decoding = context;
    Picture *picture = &decoding->pictures[item];
    if (picture->encoded.data && report_ok(decoding->report))
        image_decode(picture->encoded, picture->name, &picture->cached->image, decoding->report);
    if (picture->cached)
        picture->image = picture->cached->image;
    free_encoded(picture);
}

// Integer images stay as they are in memory, and a table makes each value linear.
static const float *decoding_table(Textures *textures, PixelType type, bool is_srgb) {
    float **table = &textures->decode[type][is_srgb];
    size_t largest = type == PIXEL_U8 ? UINT8_MAX : UINT16_MAX;
    if (!*table && (*table = malloc((largest + 1) * sizeof(float)))) {
        for (size_t i = 0; i <= largest; i++) {
            double value = (double)i / (double)largest;
            (*table)[i] = (float)(is_srgb ? srgb_to_linear(value) : value);
        }
    }
    return *table;
}

static bool find_texels(Textures *textures, Texture *node) {
    static const float opaque = 1;
    const Image *image = &textures->pictures.items[node->picture].image;
    node->width = (float)image->width;
    node->height = (float)image->height;
    if (node->channel == CHANNEL_A && image->channels % 2 == 1) {
        node->texels = (Texels){.first = &opaque, .type = PIXEL_F32};
        return true;
    }
    bool has_color = image->channels >= 3;
    bool reads_color = node->channel == CHANNEL_RGB || node->channel == CHANNEL_MEAN;
    int first = node->channel == CHANNEL_A  ? image->channels - 1
                : has_color && !reads_color ? node->channel - CHANNEL_R
                                            : 0;
    node->texels = (Texels){
        .first = (const char *)image->pixels + first * pixel_value_size(image->type),
        .type = image->type,
        .pixel_step = (uint32_t)image->channels,
        .channel_step = has_color && reads_color,
        .row_step = (size_t)image->width * image->channels,
    };
    if (image->type == PIXEL_F32)
        return true;
    node->texels.decode =
        decoding_table(textures, image->type, node->is_srgb && node->channel != CHANNEL_A);
    return node->texels.decode;
}

bool pictures_decode(Textures *textures, Pool *pool, Report *report) {
    pool_for(pool, textures->pictures.count, decode_one,
             &(Decoding){textures->pictures.items, report});
    for (size_t i = 0; i < textures->nodes.count && report_ok(report); i++) {
        Texture *node = &textures->nodes.items[i];
        if (node->type == TEXTURE_IMAGE && !find_texels(textures, node))
            return report_no_memory(report);
    }
    return report_ok(report);
}

static size_t repeat(double coordinate, float size) {
    return (size_t)fmin(fmax((coordinate - floor(coordinate)) * size, 0), size - 1);
}

Vec3 picture_texel(const Texture *node, double u, double v) {
    const Texels *texels = &node->texels;
    size_t at =
        repeat(-v, node->height) * texels->row_step + repeat(u, node->width) * texels->pixel_step;
    return vec3(texel_value(texels, texels->type, at),
                texel_value(texels, texels->type, at + texels->channel_step),
                texel_value(texels, texels->type, at + 2 * texels->channel_step));
}

void pictures_free(Textures *textures) {
    for (size_t i = 0; i < textures->pictures.count; i++) {
        Picture *picture = &textures->pictures.items[i];
        free_encoded(picture);
        if (picture->cached)
            cached_image_release(picture->cached);
        else
            image_free(&picture->image);
    }
    list_free(&textures->pictures);
    for (int i = 0; i < 4; i++)
        free(textures->decode[i / 2][i % 2]);
}
