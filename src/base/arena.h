// Many allocations with one owner and one lifetime. A zeroed Arena is an empty one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room;
    bool shares_no_blocks; // For one that will hold too little to fill a block.
} Arena;

// Zeroed memory for `count` items, aligned for any scalar. NULL on overflow or when memory is out.
void *arena_alloc(Arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

// A copy of `length` bytes with a NUL after them.
char *arena_text(Arena *arena, const char *text, size_t length);

// Takes over memory from malloc. On failure the memory is freed.
bool arena_adopt(Arena *arena, void *memory);

// Takes back all that was allocated since `earlier` was copied from the arena, so that it is used
// again. It does nothing if that took a new block.
void arena_rewind(Arena *arena, const Arena *earlier);

void arena_free(Arena *arena);
