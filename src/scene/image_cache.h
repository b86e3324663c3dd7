// The images that a scene's last compile used, kept decoded for the next. Worlds share their
// pixels.
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "base/list.h"
#include "image/image.h"

// What readers have found out about a picture, so that materials that share it look only once.
typedef struct {
    bool is_supported; // False where that is not known yet.
    bool is_surveyed, has_holes, holds_normals;
    bool is_float, has_hue;
    bool is_all_clear; // Its alpha is 0 everywhere.
    float peak;        // The largest mean of a pixel's colours, as they are stored.
    float aspect;      // Its width over its height.
} ImageFacts;

typedef struct {
    Image image;   // Has no pixels until its first user has decoded it.
    Bytes file;    // Until then, if a reader has looked at it: the file may not stay.
    Buffer shared; // Owns the pixels, once a world has asked for them.
    Digest stamp;  // Tells when its file has been replaced.
    bool is_in_use;
    ImageFacts facts;
    MapValue *entry;
} CachedImage;

typedef struct {
    LIST(CachedImage *) images;
    Map by_source;
} ImageCache;

// The image of a file, or else of encoded bytes, which go by their address. A file that has
// changed gets a blank image; one that has gone keeps its old one. NULL when memory is out.
CachedImage *image_cache_find(ImageCache *image_cache, const Confinement *confinement,
                              const char *path, const void *encoded);

// For encoded bytes that are about to be freed, since others may take their address.
static inline void image_cache_forget(ImageCache *image_cache, const void *encoded) {
    const void *const address[] = {NULL, encoded};
    MapValue *entry = map_find(&image_cache->by_source, address, sizeof address);
    if (entry)
        entry->pointer = NULL;
}

// Lets go of the images that have not been asked for since the last time.
void image_cache_tidy(ImageCache *image_cache);
void image_cache_free(ImageCache *image_cache);

// Makes `bytes` an owner of a decoded image's pixels. False when memory is out.
bool cached_image_share(CachedImage *cached, Buffer *bytes);
// Frees what it owns.
void cached_image_clear(CachedImage *cached);
