// The container of a render's state, in a file or in memory. It is little-endian, with no padding:
//   "IRRSTATE", and the version as 32 bits
//   any number of chunks: a name in 24 bytes padded with NULs, a size as 64 bits, and that many
//   bytes the CRC-32 of all that
// Readers pass over chunks that they do not know, so the format grows by new names. A name's layout
// never changes. The version rises only if an old reader would misread a new file.
#pragma once

#include <stdint.h>

#include "base/file.h"

typedef struct {
    FILE *stream;
    uint32_t checksum;
} ChunkWriter;

ChunkWriter chunks_start(FILE *stream);
void chunks_finish(ChunkWriter *writer);

// A chunk's bytes may follow its heading in any number of pieces.
void chunk_heading(ChunkWriter *writer, const char *name, uint64_t size);
void chunk_piece(ChunkWriter *writer, const void *bytes, size_t size);
void chunk_write(ChunkWriter *writer, const char *name, const void *bytes, size_t size);

// Bytes that belong to someone else, at any alignment.
typedef struct {
    const char *data;
    size_t size;
} Span;

// Whether the bytes are a whole container that this version can read. `path` may be NULL.
bool chunks_check(Span all, const char *path, Report *report);
bool chunks_report_damage(const char *path, Report *report);

// These two take a container that has been checked. `data` is NULL where there is no such chunk.
Span chunk_find(Span all, const char *name);

// False unless the chunk is there, and of just that size.
bool chunk_read(Span all, const char *name, void *bytes, size_t size);
