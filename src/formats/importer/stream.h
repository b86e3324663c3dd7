// Turns an importer's messages into scene objects. _irradia_importers/stream.py writes them, and
// has their layout. They are in the words of the scene's own tables, so nothing here knows a
// format.
//
// A file is written anew for each time or variant, which is a pass. An object that comes again
// under its key is updated, but for what the user has set on it.
#pragma once

#include "formats/import.h"
#include "formats/importer/child.h"

typedef struct {
    Object *object;
    Object *shown;      // The same, or the user's replacement for a material.
    unsigned last_pass; // That had it. They count from 1.
    bool is_listed;     // In one of the scene's sections, by us.
} Known;

// What lasts from pass to pass. It starts zeroed.
typedef struct {
    unsigned pass;
    Map positions; // In `known`, plus 1, by key.
    LIST(Known) known;
    ObjectList objects; // All that it may refer to.
    Map array_digests;  // By object and parameter.
    double seconds;     // Of the animation.
    bool wants_only_description;
} Stream;

// Reads one pass into the import, and answers the child's questions about files. In a later pass
// over a whole scene, the import's lists get only what was not in the one before.
bool stream_read(Stream *stream, Child *child, Import *import);

void stream_free(Stream *stream);
