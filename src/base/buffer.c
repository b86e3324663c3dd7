#include "base/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

struct Storage {
    void *memory;
    size_t bytes;
    uint64_t version;
    atomic_size_t holders;
};

static uint64_t next_version(void) {
    static _Atomic uint64_t last;
    return ++last;
}

bool untyped_adopt(Buffer *buffer, void *memory, size_t count, size_t item_size) {
    untyped_share(buffer, (Buffer){0});
    Storage *storage = malloc(sizeof *storage);
    if (!storage) {
        free(memory);
        return false;
    }
    *storage = (Storage){memory, count * item_size, next_version(), 1};
    *buffer = (Buffer){memory, count, storage};
    return true;
}

bool untyped_allocate(Buffer *buffer, size_t count, size_t item_size) {
    untyped_share(buffer, (Buffer){0});
    void *memory = count <= SIZE_MAX / item_size ? system_alloc_large(count * item_size) : NULL;
    return memory && untyped_adopt(buffer, memory, count, item_size);
}

bool untyped_allocate_zeroed(Buffer *buffer, size_t count, size_t item_size) {
    if (!untyped_allocate(buffer, count, item_size))
        return false;
    memset(buffer->items, 0, count * item_size);
    return true;
}

static bool move_to_new_storage(Buffer *buffer, size_t count, size_t room, size_t item_size) {
    Buffer copy = {0};
    if (!untyped_allocate(&copy, room, item_size))
        return false;
    size_t kept = count < buffer->count ? count : buffer->count;
    if (kept > 0)
        memcpy(copy.items, buffer->items, kept * item_size);
    copy.count = count;
    untyped_share(buffer, (Buffer){0});
    *buffer = copy;
    return true;
}

bool untyped_edit(Buffer *buffer, size_t item_size) {
    if (storage_is_shared(buffer->storage))
        return move_to_new_storage(buffer, buffer->count, buffer->storage->bytes / item_size,
                                   item_size);
    if (buffer->storage)
        storage_renew(buffer->storage);
    return true;
}

bool untyped_resize(Buffer *buffer, size_t count, size_t item_size) {
    size_t room = storage_bytes(buffer->storage) / item_size;
    if (buffer->storage && count == buffer->count)
        return true;
    if (!buffer->storage || storage_is_shared(buffer->storage) || count > room ||
        count < room - room / 4)
        return move_to_new_storage(buffer, count, count + count / 8, item_size);
    buffer->count = count;
    storage_renew(buffer->storage);
    return true;
}

void untyped_share(Buffer *buffer, Buffer other) {
    Storage *old = buffer->storage;
    storage_hold(other.storage);
    buffer->items = other.items;
    buffer->count = other.count;
    buffer->storage = other.storage;
    if (old && --old->holders == 0) {
        free(old->memory);
        free(old);
    }
}

void storage_hold(Storage *storage) {
    if (storage)
        storage->holders++;
}

bool storage_is_shared(const Storage *storage) {
    return storage && storage->holders > 1;
}

size_t storage_bytes(const Storage *storage) {
    return storage ? storage->bytes : 0;
}

uint64_t storage_version(const Storage *storage) {
    return storage ? storage->version : 0;
}

void storage_renew(Storage *storage) {
    storage->version = next_version();
}
