#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct ArenaBlock {
    ArenaBlock *next;
    void *memory;
};

enum { BLOCK_SIZE = 1 << 16, ALIGNMENT = alignof(max_align_t) };

bool arena_adopt(Arena *arena, void *memory) {
    ArenaBlock *block = malloc(sizeof *block);
    if (!block) {
        free(memory);
        return false;
    }
    *block = (ArenaBlock){arena->blocks, memory};
    arena->blocks = block;
    return true;
}

static void *new_block(Arena *arena, size_t size) {
    void *memory = calloc(1, size);
    return memory && arena_adopt(arena, memory) ? memory : NULL;
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX - ALIGNMENT)
        return NULL;
#ifdef ARENA_SHARES_NO_BLOCKS // For fuzzing: AddressSanitizer sees only the ends of a block.
    return new_block(arena, size ? size : 1);
#endif
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (size > BLOCK_SIZE / 4 || arena->shares_no_blocks)
        return new_block(arena, size);
    if (size > arena->room) {
        char *block = new_block(arena, BLOCK_SIZE);
        if (!block)
            return NULL;
        arena->next = block;
        arena->room = BLOCK_SIZE;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

void arena_rewind(Arena *arena, const Arena *earlier) {
    if (arena->blocks == earlier->blocks && arena->room < earlier->room) {
        memset(earlier->next, 0, earlier->room - arena->room);
        *arena = *earlier;
    }
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block->memory);
        free(block);
    }
    *arena = (Arena){0};
}
