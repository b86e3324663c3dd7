// PNG, through libpng, which leaves a failed call by longjmp.
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "image/codec.h"

// Deflate shrinks by at most 1032 to 1, and a pixel can be one bit.
enum { MOST_PIXELS_PER_BYTE = 1032 * 8 };

typedef struct {
    const Decoding *file;
    size_t position;
} Source;

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static void stop_decoding(png_structp png, png_const_charp message) {
    const Source *source = png_get_error_ptr(png);
    decoding_failed(source->file, message);
    png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep to, size_t count) {
    Source *source = png_get_io_ptr(png);
    if (count > source->file->size - source->position) {
        decoding_cut_short(source->file);
        png_longjmp(png, 1);
    }
    memcpy(to, source->file->data + source->position, count);
    source->position += count;
}

// NULL when memory is out, which libpng's other functions pass on.
static png_structp start_reading(Source *source) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, source, stop_decoding, ignore_warning);
    png_set_read_fn(png, source, read_bytes);
    return png;
}

static bool read_picture(png_structp png, png_infop info, const Decoding *file, Image *image) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    // Skip every optional chunk but tRNS: a texture's use says how it is encoded, as in glTF.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    int width = (int)png_get_image_width(png, info), height = (int)png_get_image_height(png, info);
    if (!decoding_check_size(file, width, height, MOST_PIXELS_PER_BYTE))
        return false;

    png_set_expand(png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    PixelType type = png_get_bit_depth(png, info) == 16 ? PIXEL_U16 : PIXEL_U8;
    if (!decoding_check_growth(file, (double)png_get_rowbytes(png, info) * height) ||
        !image_create(image, width, height, png_get_channels(png, info), type, file->name,
                      file->report))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < height; y++)
            png_read_row(png, image_row(image, y), NULL);
    return true;
}

bool decode_png(const Decoding *file, Image *image) {
    Source source = {file, 0};
    png_structp png = start_reading(&source);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? read_picture(png, info, file, image) : report_no_memory(file->report);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static int pass_over_chunk(png_structp png, png_unknown_chunkp chunk) {
    (void)png, (void)chunk;
    return 1;
}

static bool read_text(png_structp png, png_infop info, const Decoding *file, char **text) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    // Only text is wanted. The pixels' checksums are tested, but they are not unpacked.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, (png_const_bytep) "IDAT", 1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "tEXt", 1);
    png_set_read_user_chunk_fn(png, NULL, pass_over_chunk);
    png_set_chunk_malloc_max(png, file->size);
    png_read_info(png, info);
    png_read_end(png, info);
    png_textp texts;
    for (int i = 0, count = png_get_text(png, info, &texts, NULL); i < count; i++)
        if (strcmp(texts[i].key, METADATA_KEY) == 0)
            return (*text = strdup(texts[i].text)) || report_no_memory(file->report);
    return true;
}

bool read_png_metadata(const Decoding *file, char **text) {
    Source source = {file, 0};
    png_structp png = start_reading(&source);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? read_text(png, info, file, text) : report_no_memory(file->report);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void stop_encoding(png_structp png, png_const_charp message) {
    encoding_failed(png_get_io_ptr(png), png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static bool write_picture(png_structp png, png_infop info, const Encoding *file) {
    const Image *image = file->image;
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_IHDR(png, info, image->width, image->height, 8,
                 image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (file->options.metadata)
        png_set_text(png, info,
                     &(png_text){PNG_TEXT_COMPRESSION_NONE, (char[]){METADATA_KEY},
                                 (char *)file->options.metadata},
                     1);
    // Dither and noise leave few long matches, so deflate's search for them is wasted time.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < image->height; y++)
        png_write_row(png, image_row(image, y));
    png_write_end(png, info);
    return true;
}

bool encode_png(FILE *stream, const Encoding *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_error_fn(png, (void *)file, stop_encoding, ignore_warning);
    bool ok = info ? write_picture(png, info, file) : report_no_memory(file->report);
    png_destroy_write_struct(&png, &info);
    return ok;
}
