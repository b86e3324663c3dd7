#include "base/slab.h"

#include <stdlib.h>
#include <string.h>

// AddressSanitizer can only watch the blocks that come from malloc.
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_PAGES false
#elif defined(__has_feature)
#define SHARES_PAGES !__has_feature(address_sanitizer)
#else
#define SHARES_PAGES true
#endif

struct SlabBlock {
    SlabBlock *next;
};

enum { PAGE_BYTES = 1 << 15 };

static bool lives_in_a_page(size_t size) {
    return SHARES_PAGES && size <= SLAB_LARGEST;
}

static size_t size_class(size_t size) {
    return (size + SLAB_ALIGNMENT - 1) / SLAB_ALIGNMENT;
}

static void *take_from_page(Slab *slab, size_t size) {
    SlabBlock **freed = &slab->freed[size_class(size)], *reused = *freed;
    size = size_class(size) * SLAB_ALIGNMENT;
    if (reused) {
        *freed = reused->next;
        return memset(reused, 0, size);
    }
    if (size > slab->room) {
        char *page = arena_alloc(&slab->pages, 1, PAGE_BYTES);
        if (!page)
            return NULL;
        slab->next = page;
        slab->room = PAGE_BYTES;
    }
    slab->next += size;
    slab->room -= size;
    return slab->next - size;
}

void *slab_alloc(Slab *slab, size_t size) {
    void *block = lives_in_a_page(size) ? take_from_page(slab, size) : calloc(1, size);
    slab->bytes_in_use += block ? size : 0;
    return block;
}

void slab_release(Slab *slab, void *block, size_t size) {
    slab->bytes_in_use -= size;
    if (!lives_in_a_page(size)) {
        free(block);
        return;
    }
    SlabBlock **freed = &slab->freed[size_class(size)];
    *(SlabBlock *)block = (SlabBlock){*freed};
    *freed = block;
}

void slab_free(Slab *slab) {
    arena_free(&slab->pages);
    *slab = (Slab){0};
}
