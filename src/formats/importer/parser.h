// What the parts of stream.h's parser share.
#pragma once

#include "formats/importer/stream.h"

// A file's contents, which several objects may share.
typedef struct {
    Array array;
    Digest digest;
} Embedded;

typedef struct {
    Stream *stream;
    Child *child;
    Import *import;
    Scene *scene;
    const char *next; // In the message.
    size_t left;
    LIST(size_t) written; // Positions in `known` of this pass's members, which links count.
    LIST(Embedded) embedded;
} Parser;

// After a failure, which they report, these give NULL or 0.

const void *parser_bytes(Parser *parser, uint64_t count, size_t item_size);
uint8_t parser_byte(Parser *parser);
uint64_t parser_count(Parser *parser);
double parser_double(Parser *parser);
// It lasts as long as the message, and is also NULL where there is none.
const char *parser_text(Parser *parser);

bool parser_refuse(Parser *parser);

// Makes or updates an object, and gives its position in `known`.
bool parser_object(Parser *parser, Kind kind, int depth, size_t *position);

// Sets those that the user has not.
bool parser_settings(Parser *parser, Object *settings);
