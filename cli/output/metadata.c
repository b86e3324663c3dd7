#include "output/metadata.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#include "output/outputs.h"

#define ATTRIBUTE "user.irradia"

static const char key[] = "irradia";

static bool take(FILE *stream, void *data, size_t size) {
    return fread(data, 1, size, stream) == size;
}

// Each of these moves the stream to the start of the text, or is false.

static bool find_in_png(FILE *stream) {
    enum { SIGNATURE_SIZE = 8, CHECKSUM_SIZE = 4 };
    struct {
        uint32_t size;
        char type[4], keyword[sizeof key];
    } chunk;
    for (long at = SIGNATURE_SIZE;
         fseek(stream, at, SEEK_SET) == 0 && take(stream, &chunk, sizeof chunk) &&
         memcmp(chunk.type, "IDAT", 4) != 0;
         at += (long)(sizeof chunk - sizeof key + be32toh(chunk.size) + CHECKSUM_SIZE))
        if (memcmp(chunk.type, "tEXt", 4) == 0 && memcmp(chunk.keyword, key, sizeof key) == 0)
            return true;
    return false;
}

static bool find_in_jpeg(FILE *stream) {
    enum { MARK = 0xff, COMMENT = 0xfe, START_OF_SCAN = 0xda };
    uint8_t head[4];
    for (long at = 2; fseek(stream, at, SEEK_SET) == 0 && take(stream, head, sizeof head) &&
                      head[0] == MARK && head[1] != START_OF_SCAN;
         at += 2 + (head[2] << 8 | head[3]))
        if (head[1] == COMMENT)
            return true;
    return false;
}

static bool take_name(FILE *stream, char *name, size_t size) {
    for (size_t i = 0; i < size && take(stream, &name[i], 1); i++)
        if (name[i] == '\0')
            return i > 0;
    return false;
}

// Where there is no such attribute, the stream is left after the header.
static bool find_exr_attribute(FILE *stream, const char *wanted) {
    enum { SIGNATURE_SIZE = 8 };
    char name[256], type[256];
    uint32_t size = SIGNATURE_SIZE;
    rewind(stream);
    while (fseek(stream, le32toh(size), SEEK_CUR) == 0 && take_name(stream, name, sizeof name) &&
           take_name(stream, type, sizeof type) && take(stream, &size, sizeof size))
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static bool find_in_exr(FILE *stream) {
    return find_exr_attribute(stream, key);
}

// Each of these tells whether the file's end is there.

static bool ends_with(FILE *stream, const char *ending) {
    char last[8];
    size_t size = strlen(ending);
    return fseek(stream, -(long)size, SEEK_END) == 0 && take(stream, last, size) &&
           memcmp(last, ending, size) == 0;
}

static bool png_ends(FILE *stream) {
    return ends_with(stream, "IEND\xae\x42\x60\x82");
}

static bool jpeg_ends(FILE *stream) {
    return ends_with(stream, "\xff\xd9");
}

// The header is followed by the offsets of the blocks of rows, and those by the blocks.
static bool exr_ends(FILE *stream) {
    find_exr_attribute(stream, "");
    uint64_t first = UINT64_MAX, last = 0, offset;
    while ((uint64_t)ftell(stream) < first) {
        if (!take(stream, &offset, sizeof offset) || (offset = le64toh(offset)) == 0)
            return false;
        first = offset < first ? offset : first;
        last = offset > last ? offset : last;
    }
    struct {
        uint32_t row, size;
    } block;
    return fseek(stream, (long)last, SEEK_SET) == 0 && take(stream, &block, sizeof block) &&
           fseek(stream, (long)le32toh(block.size) - 1, SEEK_CUR) == 0 && fgetc(stream) != EOF;
}

typedef struct {
    const char *extension;
    bool (*find)(FILE *stream), (*ends)(FILE *stream);
} Holder;

// NULL for a format that holds no metadata.
static const Holder *holder_of(const char *path) {
    static const Holder holders[] = {{".png", find_in_png, png_ends},
                                     {".jpg", find_in_jpeg, jpeg_ends},
                                     {".jpeg", find_in_jpeg, jpeg_ends},
                                     {".exr", find_in_exr, exr_ends}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof holders / sizeof *holders; i++)
        if (strcasecmp(extension, holders[i].extension) == 0)
            return &holders[i];
    return NULL;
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
    json_t *metadata = holder_of(path) ? NULL : metadata_of_render(render);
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

// Sets `*metadata`, which may be NULL even for a whole picture.
static bool inspect(const char *path, json_t **metadata) {
    *metadata = NULL;
    FILE *stream = open_plain(path);
    if (!stream)
        return false;
    const Holder *holder = holder_of(path);
    bool is_whole = true;
    if (holder) {
        is_whole = holder->ends(stream);
        *metadata = holder->find(stream) ? json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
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
        if (!holder_of(file))
            replace_sidecar(render, file, NULL);
        free(file);
    }
    free(list);
}
