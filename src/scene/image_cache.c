#include "scene/image_cache.h"

#include <string.h>

bool cached_image_share(CachedImage *cached, Buffer *bytes) {
    Image *image = &cached->image;
    if (!cached->shared.storage &&
        !untyped_adopt(&cached->shared, image->pixels, image_bytes(image), 1)) {
        *image = (Image){0};
        return false;
    }
    buffer_share(bytes, &cached->shared);
    return true;
}

void cached_image_clear(CachedImage *cached) {
    if (cached->shared.storage)
        buffer_release(&cached->shared);
    else
        image_free(&cached->image);
    free(cached->file.data);
}

static void cached_image_free(CachedImage *cached) {
    cached_image_clear(cached);
    free(cached);
}

CachedImage *image_cache_find(ImageCache *image_cache, const Confinement *confinement,
                              const char *path, const void *encoded) {
    const void *const address[] = {NULL, encoded}; // No path starts with NULs.
    MapValue *entry = path ? map_insert(&image_cache->by_source, path, strlen(path))
                           : map_insert(&image_cache->by_source, address, sizeof address);
    if (!entry)
        return NULL;
    CachedImage blank = {.entry = entry}, *cached = entry->pointer;
    blank.stamp = path ? confined_stamp(confinement, path) : 0;
    if (!cached || (blank.stamp != 0 && blank.stamp != cached->stamp)) {
        if (!list_reserve(&image_cache->images, 1) || !(cached = malloc(sizeof *cached)))
            return NULL;
        *cached = blank;
        entry->pointer = image_cache->images.items[image_cache->images.count++] = cached;
    }
    cached->is_in_use = true;
    return cached;
}

void image_cache_tidy(ImageCache *image_cache) {
    size_t kept = 0;
    for (size_t i = 0; i < image_cache->images.count; i++) {
        CachedImage *cached = image_cache->images.items[i];
        if (cached->is_in_use) {
            cached->is_in_use = false;
            image_cache->images.items[kept++] = cached;
            continue;
        }
        if (cached->entry->pointer == cached)
            cached->entry->pointer = NULL;
        cached_image_free(cached);
    }
    image_cache->images.count = kept;
}

void image_cache_free(ImageCache *image_cache) {
    for (size_t i = 0; i < image_cache->images.count; i++)
        cached_image_free(image_cache->images.items[i]);
    list_free(&image_cache->images);
    map_free(&image_cache->by_source);
}
