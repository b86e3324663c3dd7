#include "voxels/blosc.h"

#include <blosc.h>

#include "image/library.h"

#define FUNCTIONS(X) X(blosc_cbuffer_validate) X(blosc_decompress_ctx)

bool blosc_unpack(const VolumeFile *file, Bytes chunk, Bytes to) {
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } blosc;
    Decoding decoding = {.name = file->where.file, .format = "NanoVDB", .report = file->report};
    if (!library_load(&decoding, "blosc", LIBRARY_VERSION,
                      (const char *[]){FUNCTIONS(LIBRARY_NAME) NULL}, &blosc))
        return false;
    size_t size;
    return blosc.blosc_cbuffer_validate(chunk.data, chunk.size, &size) == 0 && size == to.size &&
           blosc.blosc_decompress_ctx(chunk.data, to.data, to.size, 1) == (int)to.size;
}
