#include "render/state/chunks.h"

#include <string.h>
#include <zlib.h>

#define MAGIC "IRRSTATE"
enum { VERSION = 2 };

typedef struct {
    char magic[8];
    uint32_t version;
} Opening;

typedef struct {
    char name[24];
    uint64_t size;
} ChunkHeading;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Numbers are stored as they lie.");

// Writing.

void chunk_piece(ChunkWriter *writer, const void *bytes, size_t size) {
    writer->checksum = (uint32_t)crc32_z(writer->checksum, bytes, size);
    if (!ferror(writer->stream))
        fwrite(bytes, 1, size, writer->stream);
}

void chunk_heading(ChunkWriter *writer, const char *name, uint64_t size) {
    ChunkHeading heading = {.size = size};
    snprintf(heading.name, sizeof heading.name, "%s", name);
    chunk_piece(writer, &heading, sizeof heading);
}

void chunk_write(ChunkWriter *writer, const char *name, const void *bytes, size_t size) {
    chunk_heading(writer, name, size);
    chunk_piece(writer, bytes, size);
}

ChunkWriter chunks_start(FILE *stream) {
    ChunkWriter writer = {stream};
    Opening opening = {.version = VERSION};
    memcpy(opening.magic, MAGIC, sizeof opening.magic);
    chunk_piece(&writer, &opening, sizeof opening);
    return writer;
}

void chunks_finish(ChunkWriter *writer) {
    chunk_piece(writer, &(uint32_t){writer->checksum}, sizeof writer->checksum);
}

// Reading.

static Span body_of(Span all) {
    return (Span){all.data + sizeof(Opening), all.size - sizeof(Opening) - sizeof(uint32_t)};
}

// Takes a chunk off the front. False, leaving the rest alone, where there is no whole one.
static bool take_chunk(Span *rest, ChunkHeading *heading, Span *contents) {
    if (rest->size < sizeof *heading)
        return false;
    memcpy(heading, rest->data, sizeof *heading);
    size_t room = rest->size - sizeof *heading;
    if (heading->size > room)
        return false;
    *contents = (Span){rest->data + sizeof *heading, heading->size};
    *rest = (Span){contents->data + contents->size, room - contents->size};
    return true;
}

static bool is_whole(Span all) {
    uint32_t checksum;
    if (all.size < sizeof(Opening) + sizeof checksum)
        return false;
    ChunkHeading heading;
    Span rest = body_of(all), contents;
    while (take_chunk(&rest, &heading, &contents))
        continue;
    size_t end = all.size - sizeof checksum;
    memcpy(&checksum, all.data + end, sizeof checksum);
    return rest.size == 0 && checksum == crc32_z(0, (const Bytef *)all.data, end);
}

bool chunks_report_damage(const char *path, Report *report) {
    return report_error(report, (Location){path, 0},
                        "the checkpoint is damaged or cut short; delete it to start again");
}

bool chunks_check(Span all, const char *path, Report *report) {
    Opening opening = {0};
    if (all.size > 0)
        memcpy(&opening, all.data, all.size < sizeof opening ? all.size : sizeof opening);
    if (memcmp(opening.magic, MAGIC, sizeof opening.magic) != 0)
        return report_error(report, (Location){path, 0},
                            "this is not a checkpoint; name another file");
    if (opening.version > VERSION)
        return report_error(report, (Location){path, 0},
                            "the checkpoint is of version %u, and this Irradia reads up to %d; use "
                            "a newer one",
                            opening.version, VERSION);
    return is_whole(all) || chunks_report_damage(path, report);
}

Span chunk_find(Span all, const char *name) {
    ChunkHeading heading;
    for (Span rest = body_of(all), contents; take_chunk(&rest, &heading, &contents);)
        if (strncmp(heading.name, name, sizeof heading.name) == 0)
            return contents;
    return (Span){0};
}

bool chunk_read(Span all, const char *name, void *bytes, size_t size) {
    Span chunk = chunk_find(all, name);
    if (!chunk.data || chunk.size != size)
        return false;
    memcpy(bytes, chunk.data, size);
    return true;
}
