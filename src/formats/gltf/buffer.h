// Binary data: in the .glb, in a data URI or in another file, plain or compressed.
#pragma once

#include "formats/gltf/document.h"

typedef struct {
    Bytes bytes;      // A data URI's contents.
    const char *path; // Or a file, as the URI names it.
} Resource;

// Gives import_note_file the "uri" of each item of one of the document's lists.
bool gltf_note_files(Gltf *gltf, const char *list);

// Where the contents of a data URI go: in the document's arena, or in a shared array.
typedef enum { FOR_THE_DOCUMENT, FOR_THE_SCENE } Lifetime;

// Resolves the owner's "uri".
bool gltf_resolve_uri(Gltf *gltf, const json_t *owner, Lifetime lifetime, Resource *resource);

// The bytes that an object's "buffer", "byteOffset" and "byteLength" mark out.
bool gltf_buffer_range(Gltf *gltf, const json_t *owner, Bytes *bytes);

// The bytes of the owner's "bufferView", unpacked if need be.
bool gltf_view_bytes(Gltf *gltf, const json_t *owner, Bytes *bytes);

// Unpacks what an EXT_meshopt_compression object describes.
bool gltf_unpack_meshopt(Gltf *gltf, const json_t *compression, Bytes *bytes);
