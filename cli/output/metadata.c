#include "output/metadata.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#include "output/outputs.h"

#define ATTRIBUTE "user.irradia"

static bool holds_metadata(const char *path) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".exr"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

// NULL for all but a plain file with some bytes.
static FILE *open_plain(const char *path) {
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    return is_plain ? fopen(path, "rb") : NULL;
}

// Attached metadata.

static char *sidecar_path(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return formatted("%.*s.%s.irradia", (int)(name - path), path, name);
}

static json_t *checksum_of(FILE *stream) {
    Bytef block[1 << 16];
    uLong sum = 0;
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;)
        sum = crc32_z(sum, block, size);
    return required(json_sprintf("%ld-%08lx", ftell(stream), sum));
}

static json_t *read_attached(const char *path) {
    char text[1 << 16];
    ssize_t size = getxattr(path, ATTRIBUTE, text, sizeof text);
    if (size > 0)
        return json_loadb(text, (size_t)size, 0, NULL);
    char *sidecar = sidecar_path(path);
    FILE *stream = open_plain(sidecar);
    free(sidecar);
    if (!stream)
        return NULL;
    json_t *metadata = json_loadf(stream, 0, NULL);
    fclose(stream);
    return metadata;
}

// A NULL `text` leaves none. One that is cut short reads as none, so it needs no temporary name.
static void replace_sidecar(ir_render *render, const char *path, const char *text) {
    char *sidecar = sidecar_path(path);
    if (ir_render_check_output(render, sidecar) == IR_OK) {
        unlink(sidecar);
        FILE *stream = text ? fopen(sidecar, "wx") : NULL;
        if (stream) {
            fputs(text, stream);
            fclose(stream);
        }
    }
    free(sidecar);
}

static void attach(ir_render *render, const char *path, json_t *metadata, bool is_needed) {
    FILE *stream = open_plain(path);
    if (!stream)
        return;
    json_object_set_new(metadata, "checksum", checksum_of(stream));
    fclose(stream);
    char *text = required(json_dumps(metadata, JSON_COMPACT | JSON_REAL_PRECISION(15)));
    if (setxattr(path, ATTRIBUTE, text, strlen(text), 0) != 0)
        replace_sidecar(render, path, is_needed ? text : NULL);
    free(text);
}

json_t *metadata_of_render(ir_render *render) {
    const char *json;
    return ir_render_metadata(render, &json) == IR_OK ? required(json_loads(json, 0, NULL)) : NULL;
}

void metadata_attach(ir_render *render, const char *path, bool is_draft, bool is_needed) {
    json_t *metadata = holds_metadata(path) ? NULL : metadata_of_render(render);
    if (!metadata)
        return;
    json_object_del(metadata, "names"); // An attribute has room for a few kilobytes.
    if (is_draft)
        json_object_set_new(metadata, "interrupted", json_true());
    const json_t *image = json_object_get(json_object_get(metadata, "settings"), "image");
    const char *others = json_string_value(json_object_get(image, "passes"));
    char *list = formatted("%s,color", others && !is_draft && holds_passes(path) ? others : "");
    const char *passes = list;
    for (size_t length; (length = next_pass(&passes)) > 0; passes += length) {
        char *file = pass_path(path, passes, length);
        attach(render, file, metadata, is_needed || is_draft);
        free(file);
    }
    free(list);
    json_decref(metadata);
}

// Reading.

// Each of these tells whether the picture is whole, and sets `*metadata`, which may be NULL even
// so.

// In a context of its own, since --confine is for inputs.
static bool inspect_contents(const char *path, json_t **metadata) {
    ir_context *context = required(ir_context_create());
    const char *json;
    ir_status status = ir_image_metadata(context, path, &json);
    if (status == IR_OUT_OF_MEMORY) // Or else a good picture would be made again.
        exit(stop(FAILED, "%s: %s", path, ir_error(context)));
    *metadata = json ? required(json_loads(json, 0, NULL)) : NULL;
    ir_context_destroy(context);
    return status == IR_OK;
}

static bool inspect(const char *path, json_t **metadata) {
    *metadata = NULL;
    FILE *stream = open_plain(path);
    if (!stream)
        return false;
    bool is_whole = true;
    if (holds_metadata(path)) {
        is_whole = inspect_contents(path, metadata);
    } else if ((*metadata = read_attached(path))) {
        json_t *checksum = checksum_of(stream);
        is_whole = json_equal(checksum, json_object_get(*metadata, "checksum"));
        json_decref(checksum);
    }
    fclose(stream);
    return is_whole;
}

bool picture_is_whole(const char *path) {
    json_t *metadata;
    bool is_whole = inspect(path, &metadata);
    json_decref(metadata);
    return is_whole;
}

json_t *metadata_of(const char *path) {
    json_t *metadata;
    if (inspect(path, &metadata) && json_object_get(metadata, "settings"))
        return metadata;
    json_decref(metadata);
    return NULL;
}

void picture_remove(ir_render *render, const char *path, const char *other_passes) {
    char *list = formatted("%s,color", other_passes);
    const char *passes = list;
    for (size_t length; (length = next_pass(&passes)) > 0; passes += length) {
        char *file = pass_path(path, passes, length);
        unlink(file);
        if (!holds_metadata(file))
            replace_sidecar(render, file, NULL);
        free(file);
    }
    free(list);
}
