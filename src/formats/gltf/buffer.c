#include "formats/gltf/buffer.h"

#include <ctype.h>
#include <resolv.h>
#include <string.h>
#include <strings.h>

#include "base/bad_download.h"

static bool decode_data_uri(Gltf *gltf, const json_t *owner, const char *uri, Lifetime lifetime,
                            Bytes *bytes) {
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text)
        return gltf_error(gltf, owner, "a data URI must be in base64");
    text += strlen(marker);
    size_t room = strlen(text) / 4 * 3 + 3;
    char *data = lifetime == FOR_THE_SCENE ? array_alloc_shared(gltf->scene, room, 1)
                                           : gltf_alloc(gltf, room, 1);
    if (!data)
        return false;
    int size = b64_pton(text, (unsigned char *)data, room);
    if (size < 0)
        return gltf_error(gltf, owner, "the data URI is not valid base64; is it cut short?");
    *bytes = (Bytes){data, (size_t)size};
    return true;
}

// A % that starts no escape stands for itself, as not all exporters encode it.
static char *percent_decode(Gltf *gltf, const char *uri) {
    char *name = gltf_alloc(gltf, strlen(uri) + 1, 1);
    for (char *to = name; to && *uri; to++) {
        bool is_escape =
            uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *to = is_escape ? (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri;
        uri += is_escape ? 3 : 1;
    }
    return name;
}

static bool has_prefix(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static const char *without_file_scheme(const char *uri) {
    return uri + (has_prefix(uri, "file://") ? strlen("file://") : 0);
}

bool gltf_note_files(Gltf *gltf, const char *list) {
    const json_t *items = json_object_get(gltf->root, list);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(items, i), "uri"));
        if (!uri || has_prefix(uri, "data:"))
            continue;
        const char *name = percent_decode(gltf, without_file_scheme(uri));
        if (!name || !import_note_file(gltf->import, gltf->path, name))
            return false;
    }
    return true;
}

bool gltf_resolve_uri(Gltf *gltf, const json_t *owner, Lifetime lifetime, Resource *resource) {
    *resource = (Resource){0};
    const char *uri = gltf_require(gltf, owner, "uri") ? gltf_text(gltf, owner, "uri", NULL) : NULL;
    if (!uri)
        return false;
    if (has_prefix(uri, "data:"))
        return decode_data_uri(gltf, owner, uri, lifetime, &resource->bytes);
    if (!has_prefix(uri, "file://") && (strstr(uri, "://") || has_prefix(uri, "//")))
        return gltf_error(gltf, owner,
                          "'%.200s' is on a network, and is never fetched; download it, and "
                          "name the copy in the file",
                          uri);
    resource->path = percent_decode(gltf, without_file_scheme(uri));
    return gltf_ok(gltf);
}

static bool read_buffer_file(Gltf *gltf, const json_t *buffer, const char *name, Bytes *bytes) {
    Map folders = {0};
    Import later = {gltf->scene, .path = gltf->path, .folders = &folders}; // For another pose.
    const char *path = import_require_file(gltf->import ? gltf->import : &later, gltf->path, name);
    map_free(&folders);
    if (!path)
        return gltf_error(gltf, buffer, "'%.200s' is missing; keep it beside the model",
                          gltf_text(gltf, buffer, "uri", ""));
    if (!scene_read_file(gltf->scene, path, bytes))
        return false;
    if (!arena_adopt(&gltf->arena, bytes->data))
        return report_no_memory(gltf->scene->report);
    gltf->bytes_held += bytes->size;
    return !bad_download_kind(*bytes) ||
           gltf_error(gltf, buffer, "%s is %s", path, bad_download_kind(*bytes));
}

// Read when first used, so that the uncompressed twin of a compressed buffer need not exist.
static const Bytes *buffer_bytes(Gltf *gltf, const json_t *buffer) {
    Bytes *known = gltf_memo(gltf, buffer, sizeof *known);
    if (!known || known->data)
        return known;
    Resource resource = {gltf->binary};
    bool is_chunk = gltf->binary.data && !gltf_get(buffer, "uri") &&
                    buffer == json_array_get(gltf_get(gltf->root, "buffers"), 0);
    if (!is_chunk && !gltf_resolve_uri(gltf, buffer, FOR_THE_DOCUMENT, &resource))
        return NULL;
    if (!resource.bytes.data && !read_buffer_file(gltf, buffer, resource.path, &resource.bytes))
        return NULL;
    *known = resource.bytes;
    return known;
}

bool gltf_buffer_range(Gltf *gltf, const json_t *owner, Bytes *bytes) {
    const Bytes *buffer = buffer_bytes(gltf, gltf_required_link(gltf, owner, "buffer", "buffers"));
    if (!buffer || !gltf_require(gltf, owner, "byteLength"))
        return false;
    size_t start = gltf_size(gltf, owner, "byteOffset", 0);
    size_t size = gltf_size(gltf, owner, "byteLength", 0);
    if (start + size > buffer->size)
        return gltf_error(gltf, owner,
                          "it ends at byte %zu of a buffer of %zu; is the buffer cut short, or "
                          "from another export?",
                          start + size, buffer->size);
    *bytes = (Bytes){buffer->data + start, size};
    return gltf_ok(gltf);
}

bool gltf_view_bytes(Gltf *gltf, const json_t *owner, Bytes *bytes) {
    json_t *view = gltf_required_link(gltf, owner, "bufferView", "bufferViews");
    Bytes *known = gltf_memo(gltf, view, sizeof *known);
    if (!known)
        return false;
    json_t *compression = gltf_extension(gltf, view, "EXT_meshopt_compression");
    if (!known->data && !(compression ? gltf_unpack_meshopt(gltf, compression, known)
                                      : gltf_buffer_range(gltf, view, known)))
        return false;
    *bytes = *known;
    return true;
}
