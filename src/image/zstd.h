// Zstandard, through libzstd.
#pragma once

#include "base/span.h"
#include "image/codec.h"

// False unless the data unpacks to exactly `size` bytes. It reports only a missing library.
bool zstd_unpack(const Decoding *file, Span packed, uint8_t *to, size_t size);
