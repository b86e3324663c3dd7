#include "compile/cache.h"

struct CacheEntry {
    Digest key;
    CacheRelease *release;
    bool is_in_use;
    _Alignas(max_align_t) char value[];
};

static bool index_entry(Cache *cache, CacheEntry *entry) {
    MapValue *place = map_insert(&cache->by_key, &entry->key, sizeof entry->key);
    if (place)
        place->pointer = entry;
    return place;
}

static void free_entry(CacheEntry *entry) {
    entry->release(entry->value);
    free(entry);
}

void *cache_find(Cache *cache, Digest key) {
    const MapValue *place = map_find(&cache->by_key, &key, sizeof key);
    CacheEntry *entry = place ? place->pointer : NULL;
    if (!entry)
        return NULL;
    entry->is_in_use = true;
    return entry->value;
}

void *cache_add(Cache *cache, Digest key, void *value, size_t size, CacheRelease *release) {
    CacheEntry *entry = malloc(sizeof *entry + size);
    if (entry) {
        *entry = (CacheEntry){key, release, .is_in_use = true};
        memcpy(entry->value, value, size);
    }
    if (!entry || !list_reserve(&cache->entries, 1) || !index_entry(cache, entry)) {
        release(value);
        free(entry);
        return NULL;
    }
    cache->entries.items[cache->entries.count++] = entry;
    return entry->value;
}

void cache_sweep(Cache *cache) {
    size_t kept = 0;
    for (size_t i = 0; i < cache->entries.count; i++) {
        CacheEntry *entry = cache->entries.items[i];
        if (entry->is_in_use) {
            entry->is_in_use = false;
            cache->entries.items[kept++] = entry;
        } else {
            MapValue *place = map_find(&cache->by_key, &entry->key, sizeof entry->key);
            if (place && place->pointer == entry)
                place->pointer = NULL;
            free_entry(entry);
        }
    }
    cache->entries.count = kept;
    if (cache->by_key.count <= 2 * kept)
        return;
    // A map cannot drop keys. An entry that finds no room in the new one is only made again.
    map_free(&cache->by_key);
    for (size_t i = 0; i < kept; i++)
        index_entry(cache, cache->entries.items[i]);
}

void cache_free(Cache *cache) {
    for (size_t i = 0; i < cache->entries.count; i++)
        free_entry(cache->entries.items[i]);
    list_free(&cache->entries);
    map_free(&cache->by_key);
}
