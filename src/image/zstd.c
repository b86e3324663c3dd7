#include "image/zstd.h"

#include <zstd.h>

#include "image/library.h"

#define FUNCTIONS(X) X(ZSTD_decompress)

bool zstd_unpack(const Decoding *file, Span packed, uint8_t *to, size_t size) {
    static const char *const names[] = {FUNCTIONS(LIBRARY_NAME) NULL};
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } call;
    return library_load(file, "zstd", LIBRARY_VERSION, names, &call) &&
           call.ZSTD_decompress(to, size, packed.data, packed.size) == size;
}
