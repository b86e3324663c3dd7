// The container of Khronos's KTX 2.0. Only the largest mip level is read, since a pixel's samples
// do the averaging.
#include "image/ktx2/ktx2.h"

#include <string.h>
#include <zlib.h>

#include "image/ktx2/etc1s.h"
#include "image/ktx2/uastc.h"
#include "image/zstd.h"

typedef enum { SCHEME_NONE, SCHEME_BASIS_LZ, SCHEME_ZSTANDARD, SCHEME_ZLIB } Scheme;

enum { TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2, PRIMARIES_BT709 = 1, FLAG_PREMULTIPLIED = 1 };

typedef struct {
    uint32_t vk_format, width, height, depth, layers, faces, scheme;
    Span descriptor, metadata, global_data, level;
    uint64_t unpacked_size; // Of the level.
} Header;

// Where the header has an offset and then a size, of that many bytes each.
static bool read_section(Span file, size_t at, int bytes, Span *section) {
    return span_part(file, span_number(file, at, bytes), span_number(file, at + bytes, bytes),
                     section);
}

// False where the file is too short for it, or for the parts that it points to.
static bool read_header(Span file, Header *header) {
    enum { SIZE_WITH_ONE_LEVEL = 104 };
    *header = (Header){.vk_format = span_number(file, 12, 4),
                       .width = span_number(file, 20, 4),
                       .height = span_number(file, 24, 4),
                       .depth = span_number(file, 28, 4),
                       .layers = span_number(file, 32, 4),
                       .faces = span_number(file, 36, 4),
                       .scheme = span_number(file, 44, 4),
                       .unpacked_size = span_number(file, 96, 8)};
    header->height += header->height == 0; // A texture of one dimension.
    return file.size >= SIZE_WITH_ONE_LEVEL && read_section(file, 48, 4, &header->descriptor) &&
           read_section(file, 56, 4, &header->metadata) &&
           read_section(file, 64, 8, &header->global_data) &&
           read_section(file, 80, 8, &header->level);
}

// NULL where it is supported, and then the format is set.
static const char *unsupported_kind(const Header *header, TexelFormat *format) {
    if (header->faces > 1 || header->depth > 1)
        return "cube-map or 3D KTX2";
    if (header->scheme > SCHEME_ZLIB ||
        !texel_format_find(header->vk_format, header->descriptor, format))
        return "BCn, ETC2, ASTC and other GPU-specific KTX2";
    return NULL;
}

const char *ktx2_unsupported_kind(Bytes bytes) {
    Header header;
    TexelFormat format;
    bool is_whole = read_header((Span){(const uint8_t *)bytes.data, bytes.size}, &header);
    return is_whole ? unsupported_kind(&header, &format) : NULL;
}

// Metadata.

// Empty where there is no such key.
static Span find_value(Span metadata, const char *key) {
    size_t key_size = strlen(key) + 1;
    Span entry;
    for (size_t at = 0; span_part(metadata, at + 4, span_number(metadata, at, 4), &entry);
         at += 4 + (entry.size + 3) / 4 * 4)
        if (entry.size >= key_size && memcmp(entry.data, key, key_size) == 0)
            return (Span){entry.data + key_size, entry.size - key_size};
    return (Span){0};
}

static Orientation read_orientation(Span metadata) {
    Span value = find_value(metadata, "KTXorientation");
    return (Orientation){.from_right = span_number(value, 0, 1) == 'l',
                         .from_bottom = span_number(value, 1, 1) == 'u'};
}

// The file's own swizzle chooses among the channels that the format gives.
static bool apply_swizzle(const Decoding *file, Span metadata, TexelFormat format, Image *image) {
    static const char choices[] = {'r', 'g', 'b', 'a', '0', '1'};
    Span value = find_value(metadata, "KTXswizzle");
    char swizzle[4];
    for (int c = 0; c < 4; c++) {
        const char *choice = value.data
                                 ? memchr(choices, (int)span_number(value, c, 1), sizeof choices)
                                 : &choices[c];
        if (!choice)
            return decoding_failed(file, "its KTXswizzle is not four of r, g, b, a, 0 and 1");
        swizzle[c] = choice - choices < 4 ? format.swizzle[choice - choices] : *choice;
    }
    if (!value.data && swizzle[2] == '0')
        decoding_warning(file,
                         "it has only red and green, so blue is 0; a normal map needs all three");
    return texels_swizzle(file, swizzle, image);
}

// Pixels.

static bool zlib_unpack(const Decoding *file, Span packed, uint8_t *to, size_t size) {
    uLongf unpacked = size;
    return (uncompress(to, &unpacked, packed.data, packed.size) == Z_OK && unpacked == size) ||
           decoding_failed(file, "its zlib data is damaged");
}

static bool decode_level(const Decoding *file, const Header *header, TexelFormat format, Span level,
                         Image *image) {
    if (level.size < texel_format_bytes(format, image->width, image->height))
        return decoding_failed(file, "it has too little data for its size");
    bool is_srgb = span_number(header->descriptor, DESCRIPTOR_TRANSFER, 1) == TRANSFER_SRGB;
    if (format.coding == CODING_UASTC)
        return uastc_decode(file, level.data, is_srgb, image);
    texels_decode(file, format.coding, level, image);
    return true;
}

static bool read_pixels(const Decoding *file, const Header *header, TexelFormat format,
                        Image *image) {
    if ((format.coding == CODING_ETC1S) != (header->scheme == SCHEME_BASIS_LZ))
        return decoding_failed(file, "its header is damaged: ETC1S and BasisLZ must go together");
    if (format.coding == CODING_ETC1S)
        return etc1s_decode(file, header->global_data, header->level, image);
    if (header->scheme == SCHEME_NONE)
        return decode_level(file, header, format, header->level, image);
    size_t size = header->unpacked_size;
    double layer_bytes = (double)texel_format_bytes(format, image->width, image->height);
    if ((double)size > layer_bytes * (header->layers > 1 ? (double)header->layers : 1))
        return decoding_failed(file, "it claims more data than a picture of its size has");
    if (!decoding_check_growth(file, (double)size))
        return false;
    uint8_t *unpacked = malloc(size + 1);
    if (!unpacked)
        return report_no_memory(file->report);
    bool ok = (header->scheme == SCHEME_ZLIB
                   ? zlib_unpack(file, header->level, unpacked, size)
                   : zstd_unpack(file, header->level, unpacked, size) ||
                         decoding_failed(file, "its Zstandard data is damaged")) &&
              decode_level(file, header, format, (Span){unpacked, size}, image);
    free(unpacked);
    return ok;
}

static void apply_descriptor(const Decoding *file, Span descriptor, Image *image) {
    uint64_t transfer = span_number(descriptor, DESCRIPTOR_TRANSFER, 1);
    image->is_linear = transfer == TRANSFER_LINEAR;
    if (transfer > TRANSFER_SRGB ||
        span_number(descriptor, DESCRIPTOR_PRIMARIES, 1) > PRIMARIES_BT709)
        decoding_warning(file, "its colour space is taken as sRGB's; convert it to that");
    if (span_number(descriptor, DESCRIPTOR_FLAGS, 1) & FLAG_PREMULTIPLIED)
        decoding_note_premultiplied(image, transfer == TRANSFER_SRGB);
}

bool decode_ktx2(const Decoding *file, Image *image) {
    Header header;
    TexelFormat format;
    if (!read_header((Span){file->data, file->size}, &header))
        return decoding_cut_short(file);
    const char *unsupported = unsupported_kind(&header, &format);
    if (unsupported)
        return decoding_refuse_kind(file, unsupported);
    double most_pixel_bytes = 4.0 * (double)pixel_value_size(format.type); // After any swizzle.
    if (!image_check_size(header.width, header.height, file->name, file->report) ||
        !decoding_check_growth(file, most_pixel_bytes * header.width * header.height) ||
        !image_create(image, (int)header.width, (int)header.height, format.channels, format.type,
                      file->name, file->report) ||
        !read_pixels(file, &header, format, image) ||
        !apply_swizzle(file, header.metadata, format, image))
        return false;
    apply_descriptor(file, header.descriptor, image);
    if (header.layers > 1)
        decoding_warning(file, "only the first of its layers is read");
    return decoding_orient(file, image, read_orientation(header.metadata));
}
