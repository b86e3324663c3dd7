#include "api/picture.h"

#include <string.h>

#include "api/destination.h"
#include "api/metadata.h"
#include "render/develop/exposure.h"
#include "render/develop/passes.h"
#include "render/develop/preview.h"

#define PASS_MARK "{pass}"

static void free_images(Image images[PASS_COUNT]) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        image_free(&images[pass]);
}

static bool is_light(Pass pass) {
    return LIGHT_PASSES & 1u << pass;
}

// Turns the film's light into what a file or a screen takes.
static bool convert_color(const Developed *picture, const Image *film, bool as_floats,
                          bool may_keep_alpha, Image *shown) {
    Report *report = &picture->context->report;
    Display display = picture->output.display;
    display.keep_alpha &= may_keep_alpha;
    if (as_floats)
        return display_to_floats(film, &display, shown, report);
    if (picture->output.auto_exposure)
        display.exposure = display_auto_exposure(film, picture->output.reflectance);
    return display_to_bytes(film, &display, picture->context->engine.pool, shown, report);
}

// Reading.

static void copy_as_rgba(const Image *shown, void *pixels) {
    size_t count = (size_t)shown->width * shown->height, size = shown->type == PIXEL_U8 ? 1 : 4;
    const uint8_t opaque_byte = UINT8_MAX;
    const float opaque_float = 1;
    for (size_t i = 0; i < count; i++) {
        char *to = (char *)pixels + 4 * size * i;
        memcpy(to + 3 * size, size == 1 ? (const void *)&opaque_byte : &opaque_float, size);
        memcpy(to, (const char *)shown->pixels + shown->channels * size * i,
               shown->channels * size);
    }
}

void picture_read(const Developed *picture, Pass pass, ir_format format, void *pixels) {
    const Image *image = &picture->images[pass];
    Image shown = {0};
    if (is_light(pass)) {
        if (convert_color(picture, image, format == IR_FLOAT32, true, &shown))
            copy_as_rgba(&shown, pixels);
    } else if (format == IR_UINT8) {
        if (pass_preview(pass, image, &shown, &picture->context->report))
            copy_as_rgba(&shown, pixels);
    } else if (format == IR_UINT32) {
        for (size_t i = 0; i < (size_t)image->width * image->height; i++)
            ((uint32_t *)pixels)[i] = (uint32_t)((const float *)image->pixels)[i];
    } else {
        memcpy(pixels, image->pixels, image_bytes(image));
    }
    image_free(&shown);
}

bool picture_check_read(const Developed *picture, const char *name, ir_format format, size_t size,
                        Pass *pass) {
    Report *report = &picture->context->report;
    if (!pass_named(name, strlen(name), NOWHERE, pass, report))
        return false;
    bool is_whole = *pass == PASS_OBJECT || *pass == PASS_MATERIAL || *pass == PASS_SAMPLES;
    size_t needed = (size_t)picture->output.width * picture->output.height * 4 *
                    (format == IR_UINT8 ? 1 : strlen(pass_table[*pass].channels));
    if (format != IR_UINT8 && format != IR_FLOAT32 && !(format == IR_UINT32 && is_whole))
        return report_error(report, NOWHERE, "%s can be read as IR_UINT8%s or IR_FLOAT32", name,
                            is_whole ? ", IR_UINT32" : "");
    return size >= needed ||
           report_error(report, NOWHERE, "the pass needs %zu bytes, not %zu", needed, size);
}

// Saving.

// The files that one path stands for.
typedef struct {
    Arena arena;
    ImageFileTraits traits;
    uint32_t passes;               // All that they hold.
    const char *paths[PASS_COUNT]; // NULL for a pass without a file of its own.
    bool has_layers;               // Colour's file holds them all.
} Files;

static const char *fill_in_pass(Arena *arena, const char *pattern, const char *name) {
    size_t mark = strlen(PASS_MARK), length = strlen(pattern);
    char *path = arena_alloc(arena, length + length / mark * strlen(name) + 1, 1), *end = path;
    if (!path)
        return NULL;
    for (const char *found; (found = strstr(pattern, PASS_MARK)); pattern = found + mark)
        end = stpcpy(mempcpy(end, pattern, (size_t)(found - pattern)), name);
    memcpy(end, pattern, strlen(pattern) + 1);
    return path;
}

// A file of flow has the forward one in the colour's place, unless only the backward one is listed.
static bool choose_flows(const Developed *picture, const char *path, bool is_split, Files *files) {
    Report *report = &picture->context->report;
    uint32_t listed = picture->output.passes & FLOW_PASSES;
    files->passes = is_split || !listed ? listed | 1u << PASS_FLOW : listed;
    if (!is_split && listed == FLOW_PASSES)
        return report_error(report, (Location){path, 0},
                            "a .flo file holds only one flow; put {pass} in its name");
    return (picture->render && !picture->is_draft) || files->passes == listed ||
           report_error(report, (Location){path, 0}, "the %s has no flow to save",
                        picture->is_draft ? "draft" : "frame");
}

static bool plan_files(const Developed *picture, const char *path, Files *files) {
    const OutputSettings *output = &picture->output;
    Report *report = &picture->context->report;
    if (!image_file_traits(path, &files->traits, report))
        return false;
    bool is_split = strstr(path, PASS_MARK);
    files->has_layers = files->traits.has_layers && !is_split;
    files->passes = is_split || files->has_layers ? output->passes : 1u << PASS_COLOR;
    if (files->traits.is_flow && !choose_flows(picture, path, is_split, files))
        return false;
    uint64_t bytes = (uint64_t)output->width * output->height * files->traits.pixel_bytes;
    for (Pass pass = 0; pass < (files->has_layers ? 1 : PASS_COUNT); pass++) {
        if (!(files->passes & 1u << pass))
            continue;
        if (!(files->paths[pass] = fill_in_pass(&files->arena, path, pass_table[pass].name)))
            return report_no_memory(report);
        if (!destination_check_among(&picture->inputs, files->paths[pass], bytes, report))
            return false;
    }
    return true;
}

// Says what the format will lose.
static bool warn_of_losses(const Developed *picture, const char *path, const Files *files) {
    const uint32_t fit_in_rgbe =
        1u << PASS_COLOR | 1u << PASS_NOISY | 1u << PASS_ALPHA | 1u << PASS_ALBEDO | FINISH_PASSES;
    const uint32_t fit_in_bytes = fit_in_rgbe | 1u << PASS_NORMAL;
    Report *report = &picture->context->report;
    if (picture->output.display.keep_alpha && !files->traits.has_alpha && !files->traits.is_flow)
        report_warning(report, (Location){path, 0},
                       "this format has no alpha, so the background is white");
    if ((!files->traits.is_float && (files->passes & ~fit_in_bytes)) ||
        (path_has_extension(path, ".hdr") && (files->passes & ~fit_in_rgbe)))
        report_warning(report, (Location){path, 0},
                       "this format cannot hold the passes' values, only a likeness; use .exr or "
                       ".pfm to keep them");
    return report_ok(report);
}

// For readers that only know RGB. One channel becomes grey.
static bool spread_to_rgb(const Image *image, Image *shown, Report *report) {
    if (!image_create(shown, image->width, image->height, 3, PIXEL_F32, NULL, report))
        return false;
    const float *from = image->pixels;
    float *to = shown->pixels;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++, from += image->channels)
        for (int c = 0; c < 3; c++)
            *to++ = image->channels == 1 ? from[0] : c < image->channels ? from[c] : 0;
    return true;
}

static bool convert_pass(const Developed *picture, Pass pass, ImageFileTraits traits,
                         Image *shown) {
    const Image *image = &picture->images[pass];
    if (is_light(pass))
        return convert_color(picture, image, traits.is_float, traits.has_alpha, shown);
    return traits.is_float ? spread_to_rgb(image, shown, &picture->context->report)
                           : pass_preview(pass, image, shown, &picture->context->report);
}

// Colour and depth have the plain names that every program looks for.
static bool save_layers(const Developed *picture, uint32_t passes, const char *path,
                        ImageFileOptions options) {
    const Image *images = picture->images;
    Image shown[PASS_COUNT] = {0};
    Layer layers[PASS_COUNT];
    size_t count = 0;
    bool ok = true;
    for (Pass pass = 0; ok && pass < PASS_COUNT; pass++) {
        if (!(passes & 1u << pass))
            continue;
        ok = !is_light(pass) || convert_color(picture, &images[pass], true, true, &shown[pass]);
        const char *name = pass == PASS_COLOR || pass == PASS_DEPTH ? NULL : pass_table[pass].name;
        layers[count++] =
            (Layer){is_light(pass) ? &shown[pass] : &images[pass], name, pass_table[pass].channels};
    }
    ok = ok && image_save_layers(layers, count, path, options, &picture->context->report);
    free_images(shown);
    return ok;
}

// What the metadata of the whole picture says of a file with only those passes.
static char *metadata_of_file(json_t *metadata, uint32_t passes, Report *report) {
    const json_t *names = json_object_get(metadata, "names");
    json_t *objects = passes & 1u << PASS_OBJECT ? json_object_get(names, "objects") : NULL;
    json_t *materials = passes & 1u << PASS_MATERIAL ? json_object_get(names, "materials") : NULL;
    bool is_denoised =
        json_is_true(json_object_get(metadata, "denoised")) && (passes & 1u << PASS_COLOR);
    json_t *own = json_object(); // json_copy would leave out what it has no memory for.
    bool ok =
        json_object_update(own, metadata) == 0 &&
        json_object_update_new(own, json_pack("{sb s{sO* sO*}}", "denoised", is_denoised, "names",
                                              "objects", objects, "materials", materials)) == 0;
    char *text =
        ok ? json_printed(json_incref(own), JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(own);
    if (!text)
        report_set_no_memory(report);
    return text;
}

// A cancellation that comes too late to stop a save still wants it over soon.
static bool is_hurried(const void *user) {
    const Developed *picture = user;
    return picture->is_draft || (picture->render && picture->render->render.is_cancelled);
}

static bool save_file(const Developed *picture, const Files *files, Pass pass) {
    Report *report = &picture->context->report;
    uint32_t held = files->has_layers ? files->passes : 1u << pass;
    char *metadata = metadata_of_file(picture->metadata, held, report);
    if (!metadata)
        return false;
    ImageFileOptions options = picture->output.file_options;
    options.metadata = metadata;
    options.is_hurried = is_hurried;
    options.user = picture;
    Image shown = {0};
    bool ok = files->traits.is_flow
                  ? image_save(&picture->images[pass], files->paths[pass], options, report)
              : files->traits.has_layers && (pass == PASS_COLOR || pass == PASS_DEPTH)
                  ? save_layers(picture, held, files->paths[pass], options)
                  : convert_pass(picture, pass, files->traits, &shown) &&
                        image_save(&shown, files->paths[pass], options, report);
    image_free(&shown);
    free(metadata);
    return ok;
}

void picture_save(Developed *picture, const char *path) {
    Files files = {0};
    bool ok = plan_files(picture, path, &files) && warn_of_losses(picture, path, &files) &&
              (!picture->render || picture_develop(picture, files.passes));
    for (Pass pass = PASS_COUNT; ok && pass-- > 0;)
        ok = !files.paths[pass] || save_file(picture, &files, pass);
    if (ok && picture->output.denoising_error[0])
        report_set_error(&picture->context->report, (Location){files.paths[PASS_COLOR], 0},
                         "%s, so the picture was saved with its noise; try again with more memory, "
                         "or without denoising and with more samples",
                         picture->output.denoising_error);
    arena_free(&files.arena);
}

// A render's own picture.

Developed picture_of_render(ir_render *render) {
    const Settings *settings = &render->render.world.settings;
    context_begin(render->context);
    return (Developed){render->context,
                       render,
                       {settings->width, settings->height, settings->passes,
                        .display = settings->display, .file_options = settings->file_options},
                       .inputs = render->inputs};
}

json_t *picture_metadata(const ir_render *render, bool is_denoised) {
    char *text = metadata_text(render, is_denoised ? UINT32_MAX : ~(1u << PASS_COLOR));
    json_t *metadata =
        text ? json_parsed(text, strlen(text), 0, NULL, &render->context->report) : NULL;
    free(text);
    if (!metadata)
        report_set_no_memory(&render->context->report);
    return metadata;
}

bool picture_develop(Developed *picture, uint32_t passes) {
    Render *render = &picture->render->render;
    bool is_denoised = render->denoises && (passes & 1u << PASS_COLOR) && !picture->is_draft;
    if (!(picture->is_draft ? passes_draft : passes_develop)(render, passes, picture->images))
        return false;
    if (is_denoised && render->denoising_error[0]) {
        memcpy(picture->output.denoising_error, render->denoising_error, DENOISING_ERROR_SIZE);
        is_denoised = false;
    }
    Exposure exposure = exposure_of(render);
    picture->output.auto_exposure = exposure.is_automatic;
    picture->output.display.exposure = exposure.stops;
    picture->output.reflectance = exposure.reflectance;
    picture->output.has_transmitted = render->film.transmitted;
    picture->metadata = picture_metadata(picture->render, is_denoised);
    if (picture->is_draft)
        picture->metadata = json_with_member(picture->metadata, "interrupted", json_true());
    return picture->metadata || report_no_memory(render->report);
}

ir_status picture_finish(Developed *picture) {
    free_images(picture->images);
    json_decref(picture->metadata);
    return context_status(picture->context);
}

ir_status ir_render_read(ir_render *render, const char *name, ir_format format, void *pixels,
                         size_t size) {
    Developed picture = picture_of_render(render);
    Pass pass;
    if (picture_check_read(&picture, name, format, size, &pass) &&
        picture_develop(&picture, 1u << pass))
        picture_read(&picture, pass, format, pixels);
    if (picture.output.denoising_error[0])
        report_set_error(&render->context->report, NOWHERE, "%s, so the pixels have their noise",
                         picture.output.denoising_error);
    return picture_finish(&picture);
}

ir_status ir_render_check_path(ir_render *render, const char *path) {
    Developed picture = picture_of_render(render);
    Files files = {0};
    plan_files(&picture, path, &files);
    arena_free(&files.arena);
    return picture_finish(&picture);
}

ir_status ir_render_save(ir_render *render, const char *path) {
    Developed picture = picture_of_render(render);
    picture_save(&picture, path);
    return picture_finish(&picture);
}

ir_status ir_render_save_draft(ir_render *render, const char *path) {
    Developed picture = picture_of_render(render);
    picture.is_draft = true;
    picture.output.passes &= ~(uint32_t)TRACED_PASSES;
    picture_save(&picture, path);
    return picture_finish(&picture);
}
