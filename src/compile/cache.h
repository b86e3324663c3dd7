// Results that are costly to make, kept from one compile to the next. Each is found by a digest of
// all that it was made from, so it can never be stale. A zeroed Cache is an empty one.
#pragma once

#include "base/digest.h"
#include "base/list.h"
#include "base/map.h"

// Frees what a value owns, but not the value.
typedef void CacheRelease(void *value);

typedef struct CacheEntry CacheEntry;

typedef struct {
    LIST(CacheEntry *) entries;
    Map by_key;
} Cache;

// NULL where there is none. A value never moves.
void *cache_find(Cache *cache, Digest key);

// Takes over `size` bytes of value, and returns their new place. When memory is out, it releases
// them and returns NULL.
void *cache_add(Cache *cache, Digest key, void *value, size_t size, CacheRelease *release);

// Frees the values that have not been found or added since the last sweep.
void cache_sweep(Cache *cache);
void cache_free(Cache *cache);

// For a variable whose every byte counts: it must have no padding.
#define digest_of(seed, variable) digest_bytes(seed, &(variable), sizeof(variable))
