// A picture as plain bytes: a Header, each pass's floats in turn, the scene's inputs, and JSON.
#include <stdalign.h>
#include <string.h>
#include <zlib.h>

#include "api/picture.h"
#include "render/develop/passes.h"

typedef struct {
    uint64_t check; // Of the output settings and the library's version.
    OutputSettings output;
    size_t input_bytes;
} Header;

static uint64_t checksum_of(const OutputSettings *output) {
    uLong version = crc32(0, (const Bytef *)ir_version(), (uInt)strlen(ir_version()));
    return crc32(version, (const Bytef *)output, sizeof *output);
}

// Gives each pass its place in a frame, if there is one, and returns where the inputs start.
static size_t lay_out(const OutputSettings *output, const void *frame, Image images[PASS_COUNT]) {
    size_t offset = sizeof(Header);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!(output->passes & 1u << pass))
            continue;
        images[pass] =
            (Image){output->width, output->height, pass_channels(pass, output->has_transmitted),
                    PIXEL_F32, frame ? (char *)frame + offset : NULL};
        offset += image_bytes(&images[pass]);
    }
    return offset;
}

// Takes over the metadata.
static char *print_description(const ir_render *render, json_t *metadata) {
    Report *report = &render->context->report;
    json_t *json = json_pack("{so}", "metadata", metadata);
    char *text = json_printed(json, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!text)
        report_set_no_memory(report);
    return text;
}

static void write_frame(Developed *picture, char *frame, size_t size) {
    char *text = picture_develop(picture, picture->output.passes)
                     ? print_description(picture->render, json_incref(picture->metadata))
                     : NULL;
    if (!text)
        return;
    const OutputSettings *output = &picture->output;
    Header header = {.output = *output, .input_bytes = picture->inputs.count};
    header.check = checksum_of(&header.output);
    memcpy(frame, &header, sizeof header);
    Image places[PASS_COUNT] = {0};
    size_t text_offset = lay_out(output, frame, places) + header.input_bytes;
    if (header.input_bytes > 0)
        memcpy(frame + text_offset - header.input_bytes, picture->inputs.items, header.input_bytes);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (places[pass].pixels)
            memcpy(places[pass].pixels, picture->images[pass].pixels, image_bytes(&places[pass]));
    strncpy(frame + text_offset, text, size - text_offset);
    free(text);
    if (output->denoising_error[0])
        report_warning(&picture->context->report, NOWHERE, "%s, so the picture has its noise",
                       output->denoising_error);
}

ir_status ir_render_frame(ir_render *render, void *frame, size_t *size) {
    Developed picture = picture_of_render(render);
    // Denoising may yet fail, and "false" is the longer word.
    char *text = render_prepare(&render->render)
                     ? print_description(render, picture_metadata(render, false))
                     : NULL;
    if (!text)
        return picture_finish(&picture);
    picture.output.has_transmitted = render->render.film.transmitted;
    size_t needed = lay_out(&picture.output, NULL, (Image[PASS_COUNT]){0}) + render->inputs.count +
                    strlen(text) + 1;
    if (!frame)
        *size = needed;
    else if (*size < needed)
        report_set_error(&render->context->report, NOWHERE, "the frame needs %zu bytes, not %zu",
                         needed, *size);
    else
        write_frame(&picture, frame, needed);
    free(text);
    return picture_finish(&picture);
}

// Begins a public call. The picture points into the frame and into the result, which close_frame
// releases. NULL after a report.
static json_t *open_frame(ir_context *context, const void *frame, size_t size, Developed *picture) {
    Report *report = context_begin(context);
    const Header *header = frame;
    json_t *json = NULL;
    *picture = (Developed){context};
    if (frame && (uintptr_t)frame % alignof(Header) == 0 && size > sizeof *header &&
        header->check == checksum_of(&header->output)) {
        picture->output = header->output;
        size_t offset = lay_out(&picture->output, frame, picture->images);
        if (offset < size && header->input_bytes < size - offset) {
            picture->inputs = (PathList){(char *)frame + offset, header->input_bytes};
            const char *text = picture->inputs.items + picture->inputs.count;
            if (header->input_bytes == 0 || text[-1] == '\0')
                json = json_parsed(text, size - offset - header->input_bytes,
                                   JSON_DISABLE_EOF_CHECK, NULL, report);
        }
    }
    if (!(picture->metadata = json_object_get(json, "metadata")))
        report_set_error(
            report, NOWHERE,
            "the frame is damaged or misaligned, or another version of Irradia made it");
    if (report_ok(report))
        return json;
    json_decref(json);
    return NULL;
}

static ir_status close_frame(Developed *picture, json_t *json) {
    json_decref(json);
    return context_status(picture->context);
}

ir_status ir_frame_read(ir_context *context, const void *frame, size_t frame_size, const char *name,
                        ir_format format, void *pixels, size_t size) {
    Developed picture;
    Pass pass;
    json_t *json = open_frame(context, frame, frame_size, &picture);
    if (!json || !picture_check_read(&picture, name, format, size, &pass))
        return close_frame(&picture, json);
    if (picture.images[pass].pixels)
        picture_read(&picture, pass, format, pixels);
    else
        report_set_error(&context->report, NOWHERE,
                         "the frame has no %s; list it in 'passes' before rendering", name);
    return close_frame(&picture, json);
}

ir_status ir_frame_save(ir_context *context, const void *frame, size_t frame_size,
                        const char *path) {
    Developed picture;
    json_t *json = open_frame(context, frame, frame_size, &picture);
    if (json)
        picture_save(&picture, path);
    return close_frame(&picture, json);
}

ir_status ir_frame_describe(ir_context *context, const void *frame, size_t frame_size,
                            const char **text) {
    Developed picture;
    json_t *json = open_frame(context, frame, frame_size, &picture);
    *text = NULL;
    if (json) {
        json_t *passes = json_object();
        for (Pass pass = 0; pass < PASS_COUNT; pass++)
            if (picture.images[pass].pixels)
                passes = json_with_member(passes, pass_table[pass].name,
                                          json_integer(pass_channels(pass, false)));
        context_give_json(
            context, json_pack("{so sO}", "passes", passes, "metadata", picture.metadata), text);
    }
    return close_frame(&picture, json);
}
