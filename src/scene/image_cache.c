#include "scene/image_cache.h"

#include <string.h>
#include <sys/stat.h>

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

static void cached_image_free(CachedImage *cached) {
    if (cached->shared.storage)
        buffer_release(&cached->shared);
    else
        image_free(&cached->image);
    free(cached->file.data);
    free(cached);
}

static bool read_stamp(const Confinement *confinement, const char *path, int64_t stamp[4]) {
    struct stat status;
    if (!path || confined_stat(confinement, path, &status) != 0)
        return false;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    memcpy(stamp, facts, sizeof facts);
    return true;
}

CachedImage *image_cache_find(ImageCache *image_cache, const Confinement *confinement,
                              const char *path, const void *encoded) {
    const void *const address[] = {NULL, encoded}; // No path starts with NULs.
    MapValue *entry = path ? map_insert(&image_cache->by_source, path, strlen(path))
                           : map_insert(&image_cache->by_source, address, sizeof address);
    if (!entry)
        return NULL;
    CachedImage blank = {.entry = entry}, *cached = entry->pointer;
    bool is_stamped = read_stamp(confinement, path, blank.stamp);
    if (!cached || (is_stamped && memcmp(blank.stamp, cached->stamp, sizeof blank.stamp) != 0)) {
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
