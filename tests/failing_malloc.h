// Stands in for the allocator of the whole process, libraries included: it fails one chosen call,
// and counts the blocks and bytes in use. For one thread.
#pragma once

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HAS_SANITIZER
#endif

static volatile long calls_until_failure; // The call that takes it to 0 fails.
static volatile long blocks_in_use;
static volatile size_t bytes_in_use;

// A sanitizer has to be the allocator itself.
#ifdef HAS_SANITIZER
static const bool malloc_can_fail = false;
#else
static const bool malloc_can_fail = true;

#define REAL(name) __asm__("__libc_" #name)
#define EXPORTED __attribute__((visibility("default")))

void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *memory, size_t size) REAL(realloc);
void *real_memalign(size_t alignment, size_t size) REAL(memalign);
void real_free(void *memory) REAL(free);

static bool fails_now(void) {
    if (calls_until_failure == 0 || --calls_until_failure > 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory) {
    blocks_in_use += memory != NULL;
    bytes_in_use += malloc_usable_size(memory);
    return memory;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED void *malloc(size_t size) {
    return fails_now() ? NULL : counted(real_malloc(size));
}

EXPORTED void *calloc(size_t count, size_t size) {
    return fails_now() ? NULL : counted(real_calloc(count, size));
}

EXPORTED void *realloc(void *memory, size_t size) {
    if (!memory)
        return malloc(size);
    size_t before = malloc_usable_size(memory);
    void *moved = fails_now() ? NULL : real_realloc(memory, size);
    bytes_in_use += moved ? malloc_usable_size(moved) - before : 0;
    return moved;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return fails_now() ? NULL : counted(real_memalign(alignment, size));
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size) {
    return (*memory = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

EXPORTED void free(void *memory) {
    blocks_in_use -= memory != NULL;
    size_t size = malloc_usable_size(memory);
    bytes_in_use -= size;
    if (memory) // So that using it now shows.
        memset(memory, 0xdd, size < 4096 ? size : 4096);
    real_free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif
