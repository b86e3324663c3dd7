// JPEG, through libjpeg-turbo, which leaves a failed call by longjmp.
#include <math.h>
#include <setjmp.h>
#include <string.h>

#include "image/codec.h"

#include <jerror.h>
#include <jpeglib.h>

// Huffman coding spends at least one bit on each block of 8 x 8 pixels.
enum { MOST_PIXELS_PER_BYTE = 64 * 8 };

enum { LONGEST_COMMENT = 65533 };

// From here up, colour keeps its full resolution: halving it smears coloured edges.
enum { FULL_CHROMA_QUALITY = 90 };

typedef struct {
    struct jpeg_error_mgr manager;
    struct jpeg_progress_mgr progress;
    jmp_buf exit;
    char message[JMSG_LENGTH_MAX];
} Errors;

static void stop(j_common_ptr jpeg) {
    Errors *errors = (Errors *)jpeg->err;
    errors->manager.format_message(jpeg, errors->message);
    longjmp(errors->exit, 1);
}

// The library only warns where data is missing, and makes up grey pixels.
static void stop_at_lost_pixels(j_common_ptr jpeg, int level) {
    (void)level;
    int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        stop(jpeg);
}

static void stop_at_endless_scans(j_common_ptr jpeg) {
    Errors *errors = (Errors *)jpeg->err;
    if (((j_decompress_ptr)jpeg)->input_scan_number <= MOST_JPEG_SCANS)
        return;
    snprintf(errors->message, sizeof errors->message, "it has more than %d scans", MOST_JPEG_SCANS);
    longjmp(errors->exit, 1);
}

static struct jpeg_error_mgr *catch_errors(Errors *errors) {
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = stop;
    errors->manager.emit_message = stop_at_lost_pixels;
    errors->progress = (struct jpeg_progress_mgr){stop_at_endless_scans};
    return &errors->manager;
}

static bool has_inks(j_decompress_ptr jpeg) {
    return jpeg->out_color_space != JCS_RGB && jpeg->out_color_space != JCS_GRAYSCALE;
}

static bool header_has_inks(j_decompress_ptr jpeg, Bytes bytes) {
    if (setjmp(((Errors *)jpeg->err)->exit))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, (const uint8_t *)bytes.data, bytes.size);
    jpeg_read_header(jpeg, TRUE);
    return has_inks(jpeg);
}

bool jpeg_is_for_print(Bytes bytes) {
    Errors errors;
    struct jpeg_decompress_struct jpeg = {.err = catch_errors(&errors)};
    bool is_for_print = header_has_inks(&jpeg, bytes);
    jpeg_destroy_decompress(&jpeg);
    return is_for_print;
}

static bool report_failure(j_decompress_ptr jpeg, const Decoding *file) {
    const Errors *errors = (const Errors *)jpeg->err;
    return errors->manager.msg_code == JWRN_JPEG_EOF ? decoding_cut_short(file)
                                                     : decoding_failed(file, errors->message);
}

// Keeps that much of each comment.
static bool read_header(j_decompress_ptr jpeg, const Decoding *file, unsigned comment_size) {
    jpeg_create_decompress(jpeg);
    jpeg->progress = &((Errors *)jpeg->err)->progress;
    jpeg_mem_src(jpeg, file->data, file->size);
    jpeg_save_markers(jpeg, JPEG_COM, comment_size);
    jpeg_read_header(jpeg, TRUE);
    if (has_inks(jpeg))
        return decoding_failed(file, "its colours are inks, such as CMYK; save it as RGB");
    return decoding_check_size(file, jpeg->image_width, jpeg->image_height,
                               jpeg->arith_code ? INFINITY : MOST_PIXELS_PER_BYTE) &&
           decoding_check_growth(file, (double)jpeg->image_width * jpeg->image_height *
                                           jpeg->num_components);
}

static bool read_picture(j_decompress_ptr jpeg, const Decoding *file, Image *image) {
    if (setjmp(((Errors *)jpeg->err)->exit))
        return report_failure(jpeg, file);
    if (!read_header(jpeg, file, 0))
        return false;
    jpeg_start_decompress(jpeg);
    if (!image_create(image, (int)jpeg->output_width, (int)jpeg->output_height,
                      jpeg->output_components, PIXEL_U8, file->name, file->report))
        return false;
    for (int y = 0; y < image->height; y++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){image_row(image, y)}, 1);
    return true;
}

bool decode_jpeg(const Decoding *file, Image *image) {
    Errors errors;
    struct jpeg_decompress_struct jpeg = {.err = catch_errors(&errors)};
    bool ok = read_picture(&jpeg, file, image);
    jpeg_destroy_decompress(&jpeg);
    return ok;
}

static bool read_comment(j_decompress_ptr jpeg, const Decoding *file, char **text) {
    if (setjmp(((Errors *)jpeg->err)->exit))
        return report_failure(jpeg, file);
    if (!read_header(jpeg, file, LONGEST_COMMENT))
        return false;
    // libjpeg finds the end only by reading the pixels, which is quickest small and grey.
    jpeg->scale_denom = 8;
    jpeg->out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width, 1);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, row, 1);
    jpeg_saved_marker_ptr comment = jpeg->marker_list;
    if (comment && !(*text = strndup((const char *)comment->data, comment->data_length)))
        return report_no_memory(file->report);
    jpeg_finish_decompress(jpeg);
    return true;
}

bool read_jpeg_metadata(const Decoding *file, char **text) {
    Errors errors;
    struct jpeg_decompress_struct jpeg = {.err = catch_errors(&errors)};
    bool ok = read_comment(&jpeg, file, text);
    jpeg_destroy_decompress(&jpeg);
    return ok;
}

static bool write_picture(j_compress_ptr jpeg, FILE *stream, const Encoding *file) {
    Errors *errors = (Errors *)jpeg->err;
    if (setjmp(errors->exit))
        return encoding_failed(stream, file, errors->message);
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = file->image->width;
    jpeg->image_height = file->image->height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, file->options.quality, TRUE);
    jpeg->optimize_coding = TRUE;
    if (file->options.quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;

    jpeg_start_compress(jpeg, TRUE);
    const char *comment = file->options.metadata;
    if (comment && strlen(comment) <= LONGEST_COMMENT)
        jpeg_write_marker(jpeg, JPEG_COM, (const JOCTET *)comment, (unsigned)strlen(comment));
    for (int y = 0; y < file->image->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){image_row(file->image, y)}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

bool encode_jpeg(FILE *stream, const Encoding *file) {
    Errors errors;
    struct jpeg_compress_struct jpeg = {.err = catch_errors(&errors)};
    bool ok = write_picture(&jpeg, stream, file);
    jpeg_destroy_compress(&jpeg);
    return ok;
}
