// Large arrays that several owners share, such as a compiler and the renders that it has served.
// The last to release one frees it, on any thread. A zeroed buffer is an empty one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

typedef struct Storage Storage;

#define BUFFER(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        Storage *storage; /* NULL where the items belong to someone else. */                       \
    }

// A buffer of any type.
typedef struct __attribute__((may_alias)) {
    void *items;
    size_t count;
    Storage *storage;
} Buffer;

#define UNTYPED(buffer) ((Buffer *)&(buffer)->items)
#define ITEM_SIZE(buffer) sizeof *(buffer)->items

// These four release what the buffer held, and are false when memory is out.

// Its items are not initialised. They are aligned to a cache line.
#define buffer_allocate(buffer, count) untyped_allocate(UNTYPED(buffer), count, ITEM_SIZE(buffer))
#define buffer_allocate_zeroed(buffer, count)                                                      \
    untyped_allocate_zeroed(UNTYPED(buffer), count, ITEM_SIZE(buffer))
// Takes over memory from malloc, and frees it even on failure.
#define buffer_adopt(buffer, memory, count)                                                        \
    untyped_adopt(UNTYPED(buffer), memory, count, ITEM_SIZE(buffer))
// Takes over the items of a LIST, and leaves it empty.
#define buffer_adopt_list(buffer, list)                                                            \
    ((list)->capacity = 0, buffer_adopt(buffer, (list)->items, (list)->count)                      \
                               ? ((list)->items = NULL, (list)->count = 0, true)                   \
                               : ((list)->items = NULL, (list)->count = 0, false))

// Due before writing to a buffer that may have been shared. It gets a new version, and its own copy
// of the items if another owner has them too. False when memory is out.
#define buffer_edit(buffer) untyped_edit(UNTYPED(buffer), ITEM_SIZE(buffer))

// Changes the count, and keeps the items that remain. New ones are not initialised. It leaves some
// room, which costs no memory until it is written. False when memory is out.
#define buffer_resize(buffer, count) untyped_resize(UNTYPED(buffer), count, ITEM_SIZE(buffer))

// Releases what `buffer` held, and makes it one more owner of the other's items.
#define buffer_share(buffer, other) untyped_share(UNTYPED(buffer), *UNTYPED(other))
#define buffer_release(buffer) untyped_share(UNTYPED(buffer), (Buffer){0})

bool untyped_allocate(Buffer *buffer, size_t count, size_t item_size);
bool untyped_allocate_zeroed(Buffer *buffer, size_t count, size_t item_size);
bool untyped_adopt(Buffer *buffer, void *memory, size_t count, size_t item_size);
bool untyped_edit(Buffer *buffer, size_t item_size);
bool untyped_resize(Buffer *buffer, size_t count, size_t item_size);
void untyped_share(Buffer *buffer, Buffer other);

// For a buffer that was copied by assignment. This and the next three take NULL.
void storage_hold(Storage *storage);
bool storage_is_shared(const Storage *storage);
// The room that it has, which may be more than its buffers' counts need.
size_t storage_bytes(const Storage *storage);
// Buffers with the same version and count have the same contents.
uint64_t storage_version(const Storage *storage);
// Gives it a new version, after a write past the items that its other owners have.
void storage_renew(Storage *storage);
